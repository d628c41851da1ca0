apiVersion: snug.dev/v1alpha1
kind: EstimationRuleSet
metadata:
  name: wordcount               # the application that this policy is for
spec:
  mode: Enforce                 # or Recommend: learn and report, change nothing
  memory:
    floor: 32Mi
    ceiling: 4Gi
    limit: Headroom
  pinnedRules:
  - {taskType: merge, resource: cpu, base: 100m}
