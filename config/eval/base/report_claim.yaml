apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: snug-eval-report
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 1Gi
