# Lets `images:` in any overlay change SNUG_IMAGE along with the container's own image.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configurations:
- fields.yaml
