# Replays every file on the claim named in traces.yaml, instead of the built-in traces.
#
#   kubectl create -k config/eval/own-traces
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../base
patches:
- path: traces.yaml
