apiVersion: v1
kind: Service
metadata:
  name: snug-metrics
  labels:
    app.kubernetes.io/component: manager
spec:
  selector:
    app.kubernetes.io/name: snug
    app.kubernetes.io/component: manager
  ports:
  - name: metrics
    port: 8443
    targetPort: metrics
    appProtocol: https
