apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: snug-system
labels:
- pairs:
    app.kubernetes.io/name: snug
resources:
- namespace.yaml
- ../crd
- ../rbac
- ../manager
