# Lets `images:` in any overlay change SNUG_IMAGE along with the container's own image.
images:
- kind: Deployment
  path: spec/template/spec/containers[]/env[]/value
