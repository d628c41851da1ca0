package engines

import (
	"encoding/json"
	"errors"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// checkQuota compares Kueue's own accounts with the pods, so that a saving on them is one of quota too.
func checkQuota(p *pipeline) {
	p.T.Helper()
	list := &unstructured.UnstructuredList{}
	list.SetAPIVersion("kueue.x-k8s.io/v1beta2")
	list.SetKind("WorkloadList")
	p.Must(p.Client.List(p.T.Context(), list))
	var workloads struct {
		Items []struct {
			Status struct {
				Admission struct {
					PodSetAssignments []struct{ ResourceUsage corev1.ResourceList }
				}
			}
		}
	}
	text, err := list.MarshalJSON()
	p.Must(errors.Join(err, json.Unmarshal(text, &workloads)))
	var charged int64
	for _, workload := range workloads.Items {
		for _, podSet := range workload.Status.Admission.PodSetAssignments {
			charged += podSet.ResourceUsage.Memory().Value()
		}
	}
	var reserved reservation
	for _, pod := range p.Pods(nil) {
		reserved = reserved.plus(requestsOf(&pod), 1)
	}
	if charged>>20 != int64(reserved.mebibytes) {
		p.T.Errorf("Kueue charged %dMi for pods that reserved %.0fMi", charged>>20, reserved.mebibytes)
	}
}
