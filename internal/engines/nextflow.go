package engines

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"snug.dev/snug/api/v1alpha1"
)

func nextflow(pod *corev1.Pod) (Task, bool) {
	process := pod.Labels["nextflow.io/processName"]
	if process == "" {
		return Task{}, false
	}
	task := Task{
		Engine: v1alpha1.EngineNextflow, Type: process,
		Run: pod.Labels["nextflow.io/runName"], ID: pod.Labels["nextflow.io/taskName"],
		// The launcher pipes the task through tee.
		HidesFailure: true,
	}
	for i := range pod.Spec.Containers {
		if name := pod.Spec.Containers[i].Name; strings.HasPrefix(name, "nf-") {
			task.Containers = []string{name}
			break
		}
	}
	return task, true
}
