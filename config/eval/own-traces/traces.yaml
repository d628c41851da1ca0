apiVersion: batch/v1
kind: Job
metadata:
  name: snug-eval
spec:
  template:
    spec:
      containers:
      - name: eval
        # Any flag of snug eval fits here, such as --column, type=step.
        args: [eval, --report, /report/report.html, /traces]
        resources:
          requests:
            memory: 1Gi
          limits:
            memory: 4Gi
        volumeMounts:
        - name: traces
          mountPath: /traces
          readOnly: true
      volumes:
      # User 65532 must be able to read the files. For up to 1 MiB, a ConfigMap will do.
      - name: traces
        persistentVolumeClaim:
          claimName: traces
          readOnly: true
