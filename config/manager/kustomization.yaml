apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- deployment.yaml
- live_service.yaml
- metrics_service.yaml
components:
- ../image
