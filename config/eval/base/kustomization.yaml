apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
- includeTemplates: true
  pairs:
    app.kubernetes.io/name: snug
    app.kubernetes.io/component: eval
resources:
- job.yaml
- report_claim.yaml
