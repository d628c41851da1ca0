apiVersion: apps/v1
kind: Deployment
metadata:
  name: snug-manager
  labels:
    app.kubernetes.io/component: manager
spec:
  replicas: 1
  revisionHistoryLimit: 3
  selector:
    matchLabels:
      app.kubernetes.io/name: snug
      app.kubernetes.io/component: manager
  template:
    metadata:
      labels:
        app.kubernetes.io/name: snug
        app.kubernetes.io/component: manager
    spec:
      serviceAccountName: snug-manager
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
      - name: manager
        image: snug:dev
        imagePullPolicy: IfNotPresent
        args: [manager, --leader-elect, "--live-service=$(POD_NAMESPACE)/snug-live"]
        env:
        # Each task's pod copies the probe from this image.
        - name: SNUG_IMAGE
          value: snug:dev
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef: {fieldPath: metadata.namespace}
        ports:
        - name: health
          containerPort: 8081
        - name: live
          containerPort: 8082
        - name: metrics
          containerPort: 8443
        livenessProbe:
          httpGet:
            path: /healthz
            port: health
          periodSeconds: 20
          timeoutSeconds: 5
        readinessProbe:
          httpGet:
            path: /readyz
            port: health
          periodSeconds: 5
          timeoutSeconds: 5
        resources:
          requests:
            cpu: 100m
            memory: 256Mi
          limits:
            memory: 1Gi
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
        terminationMessagePolicy: FallbackToLogsOnError
