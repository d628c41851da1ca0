// Package conformance checks that a cluster's nodes treat pods as Kubernetes documents,
// using nothing but the API. It holds the stand-in to the kubelet's behaviour, and runs
// when SNUG_E2E_KUBECONFIG names a cluster that has the busybox image.
package conformance
