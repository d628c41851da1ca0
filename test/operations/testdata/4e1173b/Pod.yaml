apiVersion: v1
kind: Pod
metadata:
  annotations:
    snug.dev/order: '{"runDir":"snug/run-kunpv45s","attempt":{"task":"work","index":3,"number":1},"item":{"entryOf":{"task":"split"},"entry":3},"inputs":[{"task":"split","count":1}],"prune":[0]}'
    snug.dev/reason: 'as declared: an earlier attempt did not succeed with snug''s
      size'
    snug.dev/sizing: '{"application":"app","taskType":"work","run":"kunpv45s","inputBytes":356515840,"inputRough":true,"user":"default","variant":"4bx6wxxbnjj33","declared":{"memory":{"request":4294967296,"limit":4294967296}},"granted":{"memory":{"request":4294967296,"limit":4294967296}},"recommended":{"memory":{"request":4294967296,"limit":4294967296}},"fallback":true,"released":"2026-12-29T17:27:46Z","revision":"n2a42uwuoxtxp"}'
  creationTimestamp: "2026-12-29T17:27:46Z"
  finalizers:
  - snug.dev/outcome
  generation: 1
  labels:
    snug.dev/application: app
    snug.dev/attempt: "1"
    snug.dev/index: "3"
    snug.dev/run: kunpv45s
    snug.dev/task: work
    snug.dev/tracked: "true"
    snug.dev/workflow: run
  name: run-work-3-1-yiclg4g
  namespace: test-4wbp7
  ownerReferences:
  - apiVersion: snug.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Workflow
    name: run
    uid: 5cc4bf1b-b812-4fe4-be7b-ec39ca118ea4
  resourceVersion: "267"
  uid: 12033b7c-7394-41fb-b370-120ef4391685
spec:
  affinity:
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector:
          matchLabels:
            snug.dev/run: kunpv45s
        topologyKey: kubernetes.io/hostname
  containers:
  - command:
    - /snug/tools/snug-probe
    - run
    - --
    - work
    env:
    - name: SNUG_ORDER
      valueFrom:
        fieldRef:
          apiVersion: v1
          fieldPath: metadata.annotations['snug.dev/order']
    - name: SNUG_IN
      value: /snug/in
    - name: SNUG_OUT
      value: /snug/attempt/out
    - name: SNUG_MEMORY_MB
      valueFrom:
        resourceFieldRef:
          divisor: 1Mi
          resource: requests.memory
    - name: SNUG_CPUS
      valueFrom:
        resourceFieldRef:
          divisor: "1"
          resource: requests.cpu
    - name: SNUG_WORKSPACE
      value: /snug/workspace
    image: busybox
    imagePullPolicy: IfNotPresent
    name: main
    resources:
      limits:
        memory: 4Gi
      requests:
        memory: 4Gi
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
    volumeMounts:
    - mountPath: /snug/tools
      name: snug-tools
      readOnly: true
    - mountPath: /snug/in
      name: snug-in
      readOnly: true
    - mountPath: /snug/workspace
      name: snug-data
      readOnly: true
    - mountPath: /snug/attempt
      name: snug-data
      subPath: snug/run-kunpv45s/work/3/1
  dnsPolicy: ClusterFirst
  enableServiceLinks: true
  initContainers:
  - command:
    - /snug-probe
    - stage
    env:
    - name: SNUG_ORDER
      valueFrom:
        fieldRef:
          apiVersion: v1
          fieldPath: metadata.annotations['snug.dev/order']
    image: snug:test
    imagePullPolicy: IfNotPresent
    name: snug-stage
    resources:
      limits:
        memory: 64Mi
      requests:
        cpu: 10m
        memory: 16Mi
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
        - ALL
      readOnlyRootFilesystem: true
      runAsNonRoot: true
      seccompProfile:
        type: RuntimeDefault
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
    volumeMounts:
    - mountPath: /snug/tools
      name: snug-tools
    - mountPath: /snug/in
      name: snug-in
    - mountPath: /snug/workspace
      name: snug-data
  preemptionPolicy: PreemptLowerPriority
  priority: 0
  restartPolicy: Never
  schedulerName: default-scheduler
  securityContext:
    fsGroup: 65532
    fsGroupChangePolicy: OnRootMismatch
  terminationGracePeriodSeconds: 30
  tolerations:
  - effect: NoExecute
    key: node.kubernetes.io/not-ready
    operator: Exists
    tolerationSeconds: 300
  - effect: NoExecute
    key: node.kubernetes.io/unreachable
    operator: Exists
    tolerationSeconds: 300
  volumes:
  - emptyDir: {}
    name: snug-tools
  - emptyDir: {}
    name: snug-in
  - name: snug-data
    persistentVolumeClaim:
      claimName: run-kunpv45s
status:
  phase: Pending
  qosClass: Burstable
