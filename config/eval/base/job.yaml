apiVersion: batch/v1
kind: Job
metadata:
  name: snug-eval
spec:
  # A replay is deterministic, so only a lost pod is worth another try.
  backoffLimit: 0
  podFailurePolicy:
    rules:
    - action: Ignore
      onPodConditions:
      - type: DisruptionTarget
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
      - name: eval
        image: snug:dev
        imagePullPolicy: IfNotPresent
        args: [eval, --report, /report/report.html]
        resources:
          requests:
            cpu: 500m
            memory: 256Mi
          limits:
            memory: 1Gi
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - name: report
          mountPath: /report
      volumes:
      - name: report
        persistentVolumeClaim:
          claimName: snug-eval-report
