# Probes report their tasks' use here while they run.
apiVersion: v1
kind: Service
metadata:
  name: snug-live
  labels:
    app.kubernetes.io/component: manager
spec:
  selector:
    app.kubernetes.io/name: snug
    app.kubernetes.io/component: manager
  ports:
  - name: live
    port: 8082
    targetPort: live
    appProtocol: tcp
