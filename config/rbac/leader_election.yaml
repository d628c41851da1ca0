apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: snug-leader-election
rules:
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [snug-manager]
  verbs: [get, update]
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: snug-leader-election
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: snug-leader-election
subjects:
- kind: ServiceAccount
  name: snug-manager
