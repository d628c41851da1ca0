apiVersion: snug.dev/v1alpha1
kind: TaskProfile
metadata:
  creationTimestamp: "2026-12-29T17:27:45Z"
  generation: 5
  labels:
    snug.dev/application: app
  name: app.work
  namespace: test-4wbp7
  resourceVersion: "269"
  uid: 6373bf55-69a5-4be8-b896-c93cc0315bff
spec:
  application: app
  counted:
  - rjmxuof7243u5
  - dbfqbx3uz2r3i
  - fbhjzw4fb4dwg
  - rywidk4one2ov
  - txpthfgdklely
  days:
  - attempts: 5
    cpuMillicoreSeconds:
      recommended: 15000
      reserved: 15000
      used: 15000
    date: "2020-01-01"
    memoryMiBSeconds:
      declared: 122880
      recommended: 206080
      reserved: 206080
      used: 26670
  observations: 5
  read:
    count: 3
    meanBytes: 0
    stdDevBytes: 0
  store:
    data: c251Z3YxCgWAgID0igEEBQAAAAR3b3JrAQhrdW5wdjQ1cwIHZGVmYXVsdAMNNGJ4Nnd4eGJuamozMwQABAAAAACAgICAIAAAAAAA1aoBgITf4AuAgIDMAxSAgIABgICAygcBAAAAAAAA4D8AABQAAICAgIAgAAAAAAAAAIEg+ITf4AuAgICkAwAAAICAgJQPAQAAAAAAAOA/AAAAAAAAlasB+ITf4AuAgICkAxSAgIABgICAlA8BAAAAAAAA4D8AABQAAICAgIAgAAAAAAAAANWqAfCF3+ALgICA/AIUgICAAYCAgKgGAQAAAAAAAOA/AAAUAACAgIC8LQEAAAAAAADgPwAAAAAAAIEh6Ibf4AuAgIDUAoCAgIBAAAAAgICAsCQBAAAAAAAA4D8AAAAAAAAAAAADAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAICAgICAgICAR6n6Egu//8/AAFzaJHtfP8zQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAIBHqfoSC7//z8AAXNoke18/zNAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAADAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAICAgICAgICAR6n6Egu//8/AAEep+hILv8/QQAAAAAAAAAAAAAAAAAAAAAAAAAAAAIBHqfoSC7//z8AAR6n6Egu/z9BAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAACAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAEBAQEBAQEBAoCAgKIBgICAqAYAAAAAAAAAAAAAAAAAAAAAAAAAAAABAoCAgKIBgICAqAYAAAAAAAAAAAAAAAAAAAAAAAAAAAABAAAAAAAA4D8BAAAAAAAA4D+AgID8AgAAAwAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAACAgICAgICAgEep+hILv//PwABHqfoSC7/7z8AAAAAAAAAAAAAAAAAAAAAAAAAAAACAR6n6Egu//8/AAEep+hILv/vPwAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAwAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAACAgICAgICAgEep+hILv//PwAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAgEep+hILv//PwAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAFAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAQEBAQEBAQEAd49M/CK/Q9AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAEAd49M/CK/Q9AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAMAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAgICAgICAgIBHqfoSC7//z8AAXNoke18/zNAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAgEep+hILv//PwABc2iR7Xz/M0AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAABA2tot
    format: v1
  taskType: work
  written:
    count: 3
    meanBytes: 0
    stdDevBytes: 0
status:
  conditions:
  - lastTransitionTime: "2026-12-29T17:27:47Z"
    message: 'Observations so far: 5'
    observedGeneration: 5
    reason: Learned
    status: "True"
    type: Ready
  cpu:
    count: 3
    mean: 500m
    stdDev: "0"
  disk:
    count: 3
    mean: "0"
    stdDev: "0"
  input:
    count: 3
    mean: 420Mi
    stdDev: 33Mi
  meanRuntime: 10s
  memory:
    count: 2
    mean: 889Mi
    stdDev: 81Mi
  observedGeneration: 5
  output:
    count: 3
    mean: 1Mi
    stdDev: "0"
  read:
    count: 3
    mean: "0"
    stdDev: "0"
  runtimeSeconds:
    count: 3
    mean: "10"
    stdDev: "0"
  written:
    count: 3
    mean: "0"
    stdDev: "0"
