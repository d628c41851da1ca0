# The webhook for other engines' pods. Install ../default first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: snug-system
labels:
- pairs:
    app.kubernetes.io/name: snug
    app.kubernetes.io/component: webhook
resources:
- rbac.yaml
- deployment.yaml
- service.yaml
- configuration.yaml
components:
- ../image
