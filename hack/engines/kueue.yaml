resources: [upstream.yaml]
patches:
# The local API server has no aggregation layer, and no namespace can be deleted while an APIService is unavailable.
- target: {kind: APIService}
  patch: '{kind: APIService, metadata: {name: any}, $patch: delete}'
- patch: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: kueue-controller-manager, namespace: kueue-system}
    spec:
      template:
        spec:
          securityContext: {runAsUser: 65532}
          containers: [{name: manager, image: "kueue:dev", imagePullPolicy: IfNotPresent}]
