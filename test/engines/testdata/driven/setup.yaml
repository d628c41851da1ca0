apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteMany]
  resources: {requests: {storage: 2Gi}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: driver}
rules: [{apiGroups: ["", batch], resources: ["*"], verbs: ["*"]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: driver}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: driver}
subjects: [{kind: ServiceAccount, name: default, namespace: "@NAMESPACE@"}]
---
apiVersion: v1
kind: Service
metadata: {name: driver}
spec:
  selector: {role: driver}
  ports: [{name: api, port: 8080}, {name: blocks, port: 8081}]
