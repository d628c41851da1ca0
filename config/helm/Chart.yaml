# `make dist` adds the version, and the manifests in files/.
apiVersion: v2
name: snug
description: Sizes each pod of a workflow from what earlier tasks used
type: application
kubeVersion: ">=1.33.0-0"
