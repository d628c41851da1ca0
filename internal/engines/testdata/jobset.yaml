# Synthetic, in the shape that JobSet 0.12 gives a worker whose restartPolicy is Never.
apiVersion: v1
kind: Pod
metadata:
  generateName: train-workers-0-0-
  labels:
    batch.kubernetes.io/job-name: train-workers-0
    jobset.sigs.k8s.io/jobset-name: train
    jobset.sigs.k8s.io/jobset-uid: 9a41c2d7-66e0-4b1f-b3a5-0e8d7f2c1a90
    jobset.sigs.k8s.io/replicatedjob-name: workers
    jobset.sigs.k8s.io/job-index: "0"
    jobset.sigs.k8s.io/restart-attempt: "0"
  annotations: {batch.kubernetes.io/job-completion-index: "0"}
spec:
  restartPolicy: Never
  subdomain: train
  containers:
  - name: trainer
    image: tools:1
    command: [python, train.py]
    resources: {requests: {memory: 2Gi}, limits: {memory: 4Gi}}
