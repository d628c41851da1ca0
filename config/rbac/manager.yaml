apiVersion: v1
kind: ServiceAccount
metadata:
  name: snug-manager
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: snug-manager
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: snug-manager
subjects:
- kind: ServiceAccount
  name: snug-manager
