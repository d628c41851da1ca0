# An ordinary Argo pipeline. It writes five files of synthetic records, sorts each in memory, and merges them.
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: records
spec:
  entrypoint: records
  serviceAccountName: records
  arguments:
    parameters:
    - {name: lines, value: "100000"}
    - {name: retries, value: "2"}
  volumes:
  - {name: data, persistentVolumeClaim: {claimName: data}}
  templates:
  - name: records
    dag:
      tasks:
      - name: generate
        template: generate
        arguments: &each {parameters: [{name: part, value: "{{item}}"}]}
        withItems: &parts [a, b, c, d, e]
      - {name: sort, template: sort, depends: generate, arguments: *each, withItems: *parts}
      - {name: merge, template: merge, depends: sort}
  - name: generate
    inputs: &part {parameters: [{name: part}]}
    retryStrategy: &retry {limit: "{{workflow.parameters.retries}}"}
    container:
      <<: &shell
        image: busybox
        imagePullPolicy: IfNotPresent
        command: [sh, -eo, pipefail, -c]
        workingDir: /data
        volumeMounts: [{name: data, mountPath: /data}]
        resources: # what a careful person would declare
          requests: {memory: 512Mi}
          limits: {memory: 1Gi}
      args: ["seq {{workflow.parameters.lines}} | rev | sed 's/$/ of part {{inputs.parameters.part}}, in a pipeline that sorts synthetic records/' > {{inputs.parameters.part}}.txt"]
  - name: sort
    inputs: *part
    retryStrategy: *retry
    container:
      <<: *shell
      args: ["sort -o {{inputs.parameters.part}}.sorted {{inputs.parameters.part}}.txt"]
  - name: merge
    retryStrategy: *retry
    container:
      <<: *shell
      args: ["cat *.sorted | md5sum | cut -c-32 > digest"]
    outputs:
      parameters: [{name: digest, globalName: digest, valueFrom: {path: /data/digest}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 2Gi}}
---
# Argo's executor reports each task's result.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: records
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: executor
rules:
- {apiGroups: [argoproj.io], resources: [workflowtaskresults], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: executor
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: executor}
subjects: [{kind: ServiceAccount, name: records}]
