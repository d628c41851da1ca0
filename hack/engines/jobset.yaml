resources: [upstream.yaml]
patches:
- patch: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: jobset-controller-manager, namespace: jobset-system}
    spec:
      template:
        spec:
          securityContext: {runAsUser: 65532}
          containers: [{name: manager, image: "jobset:dev", imagePullPolicy: IfNotPresent}]
