# The chart's policy, and the entrypoints that the webhook would otherwise look up in a registry.
apiVersion: snug.dev/v1alpha1
kind: ClusterEstimationRuleSet
metadata: {name: cluster}
spec:
  namespaceSelector: {}
  defaults:
    pods:
      selector: {}
      allow: [Probe, Requests, Resize]
      entrypoints:
      - {image: "airflow:dev", command: [/opt/entrypoint]}
      - {image: "spark:dev", command: [/opt/entrypoint]}
      - {image: "dagster:dev"}
      - {image: "prefect:dev"}
