apiVersion: snug.dev/v1alpha1
kind: Workflow
metadata:
  annotations:
    snug.dev/started: "2026-12-29T17:27:44Z"
  creationTimestamp: "2026-12-29T17:27:44Z"
  generation: 1
  name: run
  namespace: test-4wbp7
  resourceVersion: "265"
  uid: 5cc4bf1b-b812-4fe4-be7b-ec39ca118ea4
spec:
  application: app
  failurePolicy: Stop
  parallelism: 1
  tasks:
  - name: split
    template: other
  - forEach:
      outputOf: split
    name: work
    template: work
  - dependsOn:
    - work
    name: merge
    template: other
  templates:
  - container:
      command:
      - other
      image: busybox
    name: other
  - container:
      command:
      - work
      image: busybox
      resources:
        limits:
          memory: 4Gi
    name: work
    retries: 1
  workspace:
    size: 1Gi
status:
  conditions:
  - lastTransitionTime: "2026-12-29T17:27:44Z"
    message: Running on one node, as the workspace is not ReadWriteMany
    observedGeneration: 1
    reason: Running
    status: Unknown
    type: Succeeded
  forecast:
    finishTime: "2026-12-29T17:28:22Z"
    latestFinishTime: "2026-12-29T17:28:42Z"
  interventions:
    fallbacks: 2
    memoryKills: 1
  observedGeneration: 1
  phase: Running
  progress: 4/7
  startTime: "2026-12-29T17:27:44Z"
  tasks:
  - entries:
      count: 5
      sizes:
      - 482344960
      - 440401920
      - 398458880
      - 356515840
      - 314572800
    finishTime: "2026-12-29T17:27:45Z"
    measured:
      memory: 241Mi
      output: 1Mi
      runtimeMilliseconds: 10000
    name: split
    phase: Succeeded
    startTime: "2026-12-29T17:27:44Z"
    succeeded: 1
    succeededIndexes: "0"
    sums:
      memoryBytes: 252706816
      outputBytes: 1048576
      runtimeMilliseconds: 10000
    total: 1
  - active: 1
    estimated:
      input: 380Mi
    measured:
      input: 420Mi
      memory: 889Mi
      output: 1Mi
      runtimeMilliseconds: 10000
    name: work
    phase: Running
    retried:
    - asDeclared: true
      ended: "0"
      index: 3
      tooSmall:
        memoryBytes: 8589934592
    startTime: "2026-12-29T17:27:45Z"
    succeeded: 3
    succeededIndexes: 0-2
    sums:
      inputBytes: 1321205760
      memoryBytes: 2796552192
      outputBytes: 3145728
      runtimeMilliseconds: 30000
    total: 5
    winners: AAIA/f8CAgEAAP//
  - estimated:
      input: 5Mi
      memory: 241Mi
      output: 1Mi
      runtimeMilliseconds: 10000
    name: merge
    phase: Pending
    total: 1
  usage:
    cpuMillicoreSeconds:
      recommended: 17500
      reserved: 17500
      used: 20000
    memoryMiBSeconds:
      declared: 122880
      recommended: 206080
      reserved: 206080
      used: 29080
  workspace:
    claimName: run-kunpv45s
    path: snug/run-kunpv45s
    singleNode: true
