apiVersion: batch/v1
kind: Job
metadata: {generateName: generate-}
spec:
  completionMode: Indexed
  completions: 5
  parallelism: 5
  backoffLimitPerIndex: @RETRIES@
  template:
    spec:
      restartPolicy: Never
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
      containers:
      - name: generate
        image: busybox
        imagePullPolicy: IfNotPresent
        command: [sh, -eo, pipefail, -c, 'seq $(LINES) | rev | sed "s/\$/ of part $JOB_COMPLETION_INDEX, in a pipeline that sorts synthetic records/" > $JOB_COMPLETION_INDEX.txt']
        env: [{name: LINES, value: "@LINES@"}]
        workingDir: /data
        volumeMounts: [{name: data, mountPath: /data}]
        resources: {requests: {memory: 512Mi}, limits: {memory: 1Gi}}
---
apiVersion: batch/v1
kind: Job
metadata: {generateName: sort-}
spec:
  completionMode: Indexed
  completions: 5
  parallelism: 5
  backoffLimitPerIndex: @RETRIES@
  template:
    spec:
      restartPolicy: Never
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
      containers:
      - name: sort
        image: busybox
        imagePullPolicy: IfNotPresent
        command: [sh, -eo, pipefail, -c, 'sort -o $JOB_COMPLETION_INDEX.sorted $JOB_COMPLETION_INDEX.txt']
        workingDir: /data
        volumeMounts: [{name: data, mountPath: /data}]
        resources: {requests: {memory: 512Mi}, limits: {memory: 1Gi}}
---
apiVersion: batch/v1
kind: Job
metadata: {generateName: merge-}
spec:
  completionMode: Indexed
  completions: 1
  parallelism: 1
  backoffLimitPerIndex: @RETRIES@
  template:
    spec:
      restartPolicy: Never
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
      containers:
      - name: merge
        image: busybox
        imagePullPolicy: IfNotPresent
        command: [sh, -eo, pipefail, -c, 'cat *.sorted | md5sum | cut -c-32 > digest']
        workingDir: /data
        volumeMounts: [{name: data, mountPath: /data}]
        resources: {requests: {memory: 512Mi}, limits: {memory: 1Gi}}
