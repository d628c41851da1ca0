# Replays the traces that are built into snug, in the current namespace. It needs no operator.
#
#   kubectl create -k config/eval
#   kubectl wait --for condition=Complete --timeout 5m job/snug-eval
#   kubectl logs job/snug-eval
#
# print-report.yaml fetches the HTML report, and own-traces replays your own history.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- base
