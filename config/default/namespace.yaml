apiVersion: v1
kind: Namespace
metadata:
  name: snug-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
