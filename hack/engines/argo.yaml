resources: [upstream.yaml]
patches:
- patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: argo-server, namespace: argo}, $patch: delete}'
- patch: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: workflow-controller, namespace: argo}
    spec:
      template:
        spec:
          securityContext: {runAsUser: 8737}
          containers:
          - name: workflow-controller
            image: argo-controller:dev
            args: [--executor-image, "argoexec:dev"]
            env:
            - {name: DEFAULT_REQUEUE_TIME, value: 1s} # or each step of a DAG waits ten seconds
            - {name: LEADER_ELECTION_DISABLE, value: "true"}
