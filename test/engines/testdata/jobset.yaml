apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata: {generateName: records-}
spec:
  failurePolicy: {maxRestarts: @RETRIES@}
  replicatedJobs:
  - name: generate
    template:
      spec:
        <<: &job {completions: 5, parallelism: 5, backoffLimit: 0}
        template:
          spec:
            <<: &pod
              restartPolicy: Never
              volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
            containers:
            - <<: &shell
                name: work
                image: busybox
                imagePullPolicy: IfNotPresent
                command: [sh, -eo, pipefail, -c]
                workingDir: /data
                volumeMounts: [{name: data, mountPath: /data}]
                resources: {requests: {memory: 512Mi}, limits: {memory: 1Gi}}
              args: ['seq $(LINES) | rev | sed "s/\$/ of part $JOB_COMPLETION_INDEX, in a pipeline that sorts synthetic records/" > $JOB_COMPLETION_INDEX.txt']
              env: [{name: LINES, value: "@LINES@"}]
  - name: sort
    dependsOn: [{name: generate, status: Complete}]
    template:
      spec:
        <<: *job
        template:
          spec:
            <<: *pod
            containers: [{<<: *shell, args: ['sort -o $JOB_COMPLETION_INDEX.sorted $JOB_COMPLETION_INDEX.txt']}]
  - name: merge
    dependsOn: [{name: sort, status: Complete}]
    template:
      spec:
        backoffLimit: 0
        template:
          spec:
            <<: *pod
            containers: [{<<: *shell, args: ['cat *.sorted | md5sum | cut -c-32 > digest']}]
