# Synthetic, in the shape that Tekton Pipelines 1.15 gives a task of two steps.
apiVersion: v1
kind: Pod
metadata:
  name: ci-9fq4d-test-pod
  labels: {tekton.dev/pipeline: ci, tekton.dev/pipelineRun: ci-9fq4d, tekton.dev/pipelineTask: test, tekton.dev/taskRun: ci-9fq4d-test}
  annotations: {tekton.dev/ready: READY}
spec:
  restartPolicy: Never
  activeDeadlineSeconds: 5400
  volumes: [{name: tekton-internal-bin, emptyDir: {}}]
  initContainers:
  - name: prepare
    image: ghcr.io/tektoncd/pipeline/entrypoint:v1.15.0
    command: [/ko-app/entrypoint, init, /ko-app/entrypoint, /tekton/bin/entrypoint, step-unit, step-build]
    volumeMounts: [{name: tekton-internal-bin, mountPath: /tekton/bin}]
  containers:
  - name: step-unit
    image: tools:1
    command: [/tekton/bin/entrypoint]
    args: [-post_file, /tekton/run/0/out, -termination_path, /tekton/termination, -entrypoint, go, --, test]
    terminationMessagePath: /tekton/termination
    resources: {requests: {memory: 1Gi}, limits: {memory: 4Gi}}
    volumeMounts: [{name: tekton-internal-bin, mountPath: /tekton/bin, readOnly: true}]
  - name: step-build
    image: tools:1
    command: [/tekton/bin/entrypoint]
    args: [-wait_file, /tekton/run/0/out, -termination_path, /tekton/termination, -entrypoint, go, --, build]
    terminationMessagePath: /tekton/termination
    resources: {requests: {memory: 1Gi}, limits: {memory: 4Gi}}
    volumeMounts: [{name: tekton-internal-bin, mountPath: /tekton/bin, readOnly: true}]
  - name: sidecar-db
    image: postgres:17
    resources: {requests: {memory: 256Mi}}
