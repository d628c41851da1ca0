apiVersion: v1
kind: Service
metadata:
  name: snug-webhook
spec:
  selector:
    app.kubernetes.io/name: snug
    app.kubernetes.io/component: webhook
  ports:
  - name: webhook
    port: 443
    targetPort: webhook
    appProtocol: https
  - name: metrics
    port: 8443
    targetPort: metrics
    appProtocol: https
