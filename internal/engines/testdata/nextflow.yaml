# Synthetic, in the shape that the k8s executor of Nextflow 25.10 gives a task.
apiVersion: v1
kind: Pod
metadata:
  name: nf-3fa85f6457174562b3fc2c963f66afa6-1b2c3
  labels:
    nextflow.io/app: nextflow
    nextflow.io/runName: calm_otter
    nextflow.io/processName: RNA_ALIGN_STAR
    nextflow.io/taskName: RNA_ALIGN_STAR_s4
spec:
  restartPolicy: Never
  activeDeadlineSeconds: 28800
  volumes: [{name: vol-1, persistentVolumeClaim: {claimName: work}}]
  containers:
  - name: nf-3fa85f6457174562b3fc2c963f66afa6-1b2c3
    image: tools:1
    args: [/bin/bash, -ue, -c, bash /work/3f/a85f64/.command.run 2>&1 | tee /work/3f/a85f64/.command.log]
    resources: {requests: {memory: 4Gi, cpu: "2"}, limits: {memory: 4Gi}}
    volumeMounts: [{name: vol-1, mountPath: /work}]
