# Prints the report of the Job snug-eval, whose own image has no shell for kubectl cp.
#
#   kubectl create -f config/eval/print-report.yaml
#   kubectl wait --for jsonpath=status.phase=Succeeded --timeout 2m pod/snug-eval-report
#   kubectl logs snug-eval-report > report.html
#   kubectl delete -f config/eval/print-report.yaml
apiVersion: v1
kind: Pod
metadata:
  name: snug-eval-report
  labels:
    app.kubernetes.io/name: snug
    app.kubernetes.io/component: eval
spec:
  restartPolicy: Never
  automountServiceAccountToken: false
  nodeSelector:
    kubernetes.io/os: linux
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    seccompProfile:
      type: RuntimeDefault
  containers:
  - name: print
    image: busybox
    imagePullPolicy: IfNotPresent
    command: [cat, /report/report.html]
    resources:
      requests:
        cpu: 10m
        memory: 16Mi
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities:
        drop: [ALL]
    volumeMounts:
    - name: report
      mountPath: /report
      readOnly: true
  volumes:
  - name: report
    persistentVolumeClaim:
      claimName: snug-eval-report
      readOnly: true
