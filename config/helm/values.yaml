# Every task's pod also runs this image, to get the probe, so every namespace must be able to pull it.
image:
  # Where these are empty, the chart uses the image that it was built with.
  repository: ""
  tag: ""

# These apply to snug's own pods.
imagePullSecrets: []
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
priorityClassName: ""

priorityClass:
  # Makes the PriorityClass snug, above ordinary pods, and uses it unless priorityClassName names another.
  enabled: false

podDisruptionBudget:
  # Lets a drain take only one replica at a time.
  enabled: false

manager:
  # One leads, and any others stand by.
  replicas: 1
  resources:
    requests:
      cpu: 100m
      memory: 256Mi
    limits:
      memory: 1Gi

workflows:
  # With false, snug runs no Workflows, and may not create or delete pods.
  enabled: true

webhook:
  # Sizes other engines' pods, in namespaces that opt in. policy.enabled installs it too.
  enabled: false
  replicas: 2
  resources:
    requests:
      cpu: 100m
      memory: 256Mi
    limits:
      memory: 1Gi
  # To put the probe in a container that has no command, the webhook looks up its image's entrypoint.
  # It does so for digests, and for these tags, which must never move. A * matches any ending.
  immutableTags: []
  # It asks only these registries. public means any on port 443 of a public address.
  registries: [public]
  # Lets it log in with a pod's pull secrets. That gives it the right to read any Secret.
  readPullSecrets: false

policy:
  # Installs the cluster's rule set, and the webhook.
  enabled: false
  # A ClusterEstimationRuleSet's spec, without paused. Unless it has a namespaceSelector, every namespace is covered.
  spec: {}

# These two need the Prometheus Operator. Give them the labels that your Prometheus selects by.
serviceMonitor:
  enabled: false
  labels: {}
prometheusRule:
  enabled: false
  labels: {}
