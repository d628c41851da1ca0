apiVersion: snug.dev/v1alpha1
kind: EstimationRuleSet
metadata:
  creationTimestamp: "2026-12-29T17:27:44Z"
  generation: 1
  name: app
  namespace: test-4wbp7
  resourceVersion: "271"
  uid: d2bfac27-f53e-454e-bcd5-ccdb347f8eea
spec:
  memory:
    ceiling: 8Gi
    failureShare: 2%
    floor: 64Mi
  method: Auto
  mode: Enforce
  pinnedRules:
  - base: 250m
    resource: cpu
    taskType: other
status:
  conditions:
  - lastTransitionTime: "2026-12-29T17:27:44Z"
    message: 'Observations so far: 6'
    observedGeneration: 1
    reason: Learned
    status: "True"
    type: Ready
  days:
  - attempts: 6
    cpuMillicoreSeconds:
      recommended: 17500
      reserved: 17500
      used: 20000
    date: "2020-01-01"
    memoryMiBSeconds:
      declared: 122880
      recommended: 206080
      reserved: 206080
      used: 29080
  failuresCaused: 0
  memorySaving: -67.7%
  observations: 6
  observedGeneration: 1
  taskTypeCount: 2
  taskTypes:
  - delays:
    - boundMilliseconds: 0
      delay: distribution
      fit: distribution = 0
      quantile: 98%
      samples: 1
      within: 100.0%
    - boundMilliseconds: 20000
      delay: progress
      fit: progress = 10s
      quantile: 90%
      samples: 1
      within: 100.0%
    name: other
    observations: 1
    profile: app.other
    rules:
    - base: 250m
      description: cpu = 250m
      kind: pinned
      target: cpu
    - base: 505400k
      description: memory = 482Mi
      kind: line
      samples: 1
      target: memory
    - base: 500m
      description: cpu = 0.5 cores
      kind: line
      samples: 1
      target: cpu
    - description: disk = 0
      kind: line
      samples: 1
      target: disk
    - base: "10"
      description: runtime = 10s
      kind: line
      samples: 1
      target: runtime
    - base: 1049k
      description: output = 1Mi
      kind: line
      samples: 1
      target: output
    usage:
      cpuMillicoreSeconds:
        recommended: 2500
        reserved: 2500
        used: 5000
      memoryMiBSeconds:
        used: 2410
  - accuracy:
    - covered: 100.0%
      error: 20.0%
      scored: 1
      target: memory
    - covered: 100.0%
      error: 0.0%
      scored: 2
      target: cpu
    - covered: 100.0%
      error: 0.0%
      scored: 2
      target: disk
    - covered: 100.0%
      error: 0.0%
      scored: 2
      target: runtime
    - covered: 100.0%
      error: 0.0%
      scored: 2
      target: output
    delays:
    - boundMilliseconds: 0
      delay: distribution
      fit: distribution = 0
      quantile: 98%
      samples: 5
      within: 100.0%
    - boundMilliseconds: 14000
      delay: progress
      fit: progress = 10s
      quantile: 90%
      samples: 3
      within: 100.0%
    name: work
    observations: 5
    profile: app.work
    rules:
    - base: 20620M
      description: memory = 19.2Gi
      kind: line
      samples: 4
      target: memory
    - base: 500m
      description: cpu = 0.5 cores
      kind: line
      samples: 3
      target: cpu
    - description: disk = 0
      kind: line
      samples: 3
      target: disk
    - base: "10"
      description: runtime = 10s
      kind: line
      samples: 3
      target: runtime
    - base: 1049k
      description: output = 1Mi
      kind: line
      samples: 3
      target: output
    templateWeights:
    - template: type
      weight: 1
    - template: user
      weight: 1
    - template: type+user
      weight: 1
    - template: parameters
      weight: 1
    - template: type+parameters
      weight: 1
    - template: user+parameters
      weight: 1
    - template: type+user+parameters
      weight: 1
    usage:
      cpuMillicoreSeconds:
        recommended: 15000
        reserved: 15000
        used: 15000
      memoryMiBSeconds:
        declared: 122880
        recommended: 206080
        reserved: 206080
        used: 26670
