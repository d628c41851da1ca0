# `make dist` adds the version, and writes the other templates from the manifests in config.
apiVersion: v2
name: snug
description: Sizes each pod of a workflow from what earlier tasks used
type: application
kubeVersion: ">=1.33.0-0"
