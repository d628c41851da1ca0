apiVersion: v1
kind: ServiceAccount
metadata:
  name: snug-webhook
---
# The webhook reads no Secret, and writes no pod.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: snug-webhook
rules:
- apiGroups: [""]
  resources: [pods, limitranges, resourcequotas, nodes]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [services]
  resourceNames: [snug-live]
  verbs: [get]
- apiGroups: [metrics.k8s.io]
  resources: [pods]
  verbs: [list]
- apiGroups: [snug.dev]
  resources: [estimationrulesets, taskprofiles]
  verbs: [list, watch, create, update]
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create, patch]
# Each replica publishes the authority of its certificate.
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations]
  resourceNames: [snug-webhook]
  verbs: [list, watch, update]
# It asks the API server who scrapes its metrics, and whether they may.
- apiGroups: [authentication.k8s.io]
  resources: [tokenreviews]
  verbs: [create]
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: snug-webhook
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: snug-webhook
subjects:
- kind: ServiceAccount
  name: snug-webhook
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: snug-webhook-leader-election
rules:
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [snug-webhook]
  verbs: [get, update]
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: snug-webhook-leader-election
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: snug-webhook-leader-election
subjects:
- kind: ServiceAccount
  name: snug-webhook
