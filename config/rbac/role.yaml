---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: snug-manager
rules:
- apiGroups:
  - ""
  resources:
  - limitranges
  - nodes
  - resourcequotas
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - persistentvolumeclaims
  verbs:
  - create
  - get
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - ""
  resources:
  - pods/resize
  verbs:
  - patch
- apiGroups:
  - ""
  resourceNames:
  - snug-live
  resources:
  - services
  verbs:
  - get
- apiGroups:
  - authentication.k8s.io
  resources:
  - tokenreviews
  verbs:
  - create
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - metrics.k8s.io
  resources:
  - pods
  verbs:
  - list
- apiGroups:
  - snug.dev
  resources:
  - estimationrulesets
  verbs:
  - create
  - get
  - list
  - watch
- apiGroups:
  - snug.dev
  resources:
  - estimationrulesets/status
  - taskprofiles/status
  - workflows/finalizers
  - workflows/status
  verbs:
  - update
- apiGroups:
  - snug.dev
  resources:
  - taskprofiles
  verbs:
  - create
  - get
  - list
  - update
  - watch
- apiGroups:
  - snug.dev
  resources:
  - workflows
  verbs:
  - delete
  - get
  - list
  - patch
  - watch
