resources: [upstream.yaml]
patches:
- patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: tekton-events-controller, namespace: tekton-pipelines}, $patch: delete}'
- patch: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: tekton-pipelines-webhook, namespace: tekton-pipelines}
    spec:
      template:
        spec:
          containers: [{name: webhook, image: "tekton-webhook:dev", command: [/ko-app/webhook]}]
- patch: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: tekton-pipelines-controller, namespace: tekton-pipelines}
    spec:
      template:
        spec:
          containers:
          - name: tekton-pipelines-controller
            image: tekton-controller:dev
            command: [/ko-app/controller]
            args: # The controller wants every image named, but the tests' pods use only the first two.
            - -entrypoint-image=tekton-entrypoint:dev
            - -shell-image=tekton-entrypoint:dev
            - -nop-image=unused
            - -sidecarlogresults-image=unused
            - -workingdirinit-image=unused
            - -shell-image-win=unused
