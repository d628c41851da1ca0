# Runs the engine itself, which makes the pods of the tasks. They find the pipeline's files on the volume.
apiVersion: v1
kind: Pod
metadata: {generateName: driver-, labels: {role: driver}}
spec:
  restartPolicy: Never
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}, {name: pipeline, configMap: {name: pipeline}}]
  containers:
  - name: driver
    image: "@IMAGE@"
    imagePullPolicy: IfNotPresent
    command: [sh, -ec, "mkdir -p /data/pipeline; cd /data/pipeline; cp -L /pipeline/* .; . ./@SCRIPT@"]
    env:
    - {name: RECORDS, value: "@LINES@"}
    - {name: NAMESPACE, value: "@NAMESPACE@"}
    - {name: DRIVER_IP, value: "@DRIVER_IP@"}
    volumeMounts: [{name: data, mountPath: /data}, {name: pipeline, mountPath: /pipeline}]
    terminationMessagePolicy: FallbackToLogsOnError
