apiVersion: snug.dev/v1alpha1
kind: EstimationRuleSet
metadata:
  name: pipelines
spec:
  pods:
    selector: {}
    allow: [Probe, Requests, Limits, Deadlines, Resize]
