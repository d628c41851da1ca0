apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: "@NAMESPACE@"}
---
# There is room for one Job as it is declared, and no more.
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: "@NAMESPACE@"}
spec:
  namespaceSelector: {}
  resourceGroups:
  - coveredResources: [memory]
    flavors: [{name: "@NAMESPACE@", resources: [{name: memory, nominalQuota: 2560Mi}]}]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: records}
spec: {clusterQueue: "@NAMESPACE@"}
