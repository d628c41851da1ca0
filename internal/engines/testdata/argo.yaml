# Synthetic, in the shape that Argo Workflows 3.6 to 4.1 gives the first try of a loop's item.
apiVersion: v1
kind: Pod
metadata:
  name: etl-x7k2p-align-40213377
  labels: {workflows.argoproj.io/workflow: etl-x7k2p, workflows.argoproj.io/completed: "false"}
  annotations:
    workflows.argoproj.io/node-name: "etl-x7k2p[1].align(3:s4)(0)"
    kubectl.kubernetes.io/default-container: main
  finalizers: [workflows.argoproj.io/status]
spec:
  restartPolicy: Never
  volumes: [{name: var-run-argo, emptyDir: {}}]
  initContainers:
  - name: init
    image: quay.io/argoproj/argoexec:v4.1.2
    command: [argoexec, init]
    env: [{name: ARGO_TEMPLATE, value: '{"name":"align","container":{"name":"","image":"tools:1"},"retryStrategy":{"limit":"2"}}'}]
    volumeMounts: [{name: var-run-argo, mountPath: /var/run/argo}]
  containers:
  - name: wait
    image: quay.io/argoproj/argoexec:v4.1.2
    command: [argoexec, wait]
    resources: {requests: {memory: 64Mi}}
    volumeMounts: [{name: var-run-argo, mountPath: /var/run/argo}]
  - name: main
    image: tools:1
    command: [/var/run/argo/argoexec, emissary, --loglevel, info, --, sh, -c]
    args: [align -- $(SAMPLE)]
    env: [{name: SAMPLE, value: s4}]
    resources: {requests: {memory: 2Gi, cpu: "1"}, limits: {memory: 4Gi}}
    volumeMounts: [{name: var-run-argo, mountPath: /var/run/argo}]
