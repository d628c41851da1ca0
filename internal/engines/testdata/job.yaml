# Synthetic, in the shape that the Job controller gives the pod of a CronJob's Job.
apiVersion: v1
kind: Pod
metadata:
  generateName: report-29451720-
  labels: {batch.kubernetes.io/job-name: report-29451720, batch.kubernetes.io/controller-uid: 5d0e7c3a-1b52-4f0c-9d0b-3c1f8a6e2b74}
  annotations: {snug.dev/retries: "6"}
  finalizers: [batch.kubernetes.io/job-tracking]
spec:
  restartPolicy: Never
  containers:
  - name: report
    image: tools:1
    command: [report, --daily]
    resources: {requests: {memory: 2Gi, cpu: "1"}, limits: {memory: 4Gi, example.com/gpu: "1"}}
