package engines

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"snug.dev/snug/api/v1alpha1"
)

// Nextflow cuts a name to 63 characters, and then drops some punctuation. So these may have been cut.
const cutProcessName, cutTaskName = 62, 60

// nextflowFolder finds the task's own folder, which holds links to its inputs.
var nextflowFolder = regexp.MustCompile(`(/\S+)/\.command\.run`)

func nextflow(pod *corev1.Pod) (Task, bool) {
	process := pod.Labels["nextflow.io/processName"]
	if process == "" {
		return Task{}, false
	}
	task := Task{
		Engine: v1alpha1.EngineNextflow, Type: process,
		Run: pod.Labels["nextflow.io/runName"], ID: pod.Labels["nextflow.io/taskName"],
	}
	task.Work, task.SharedID = task.ID, len(task.ID) >= cutTaskName
	if i := slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool { return strings.HasPrefix(c.Name, "nf-") }); i >= 0 {
		container := &pod.Spec.Containers[i]
		task.Containers = []string{container.Name}
		// Newer launchers pipe the task through tee. Only since 26.01.1-edge does that pass a failure on.
		launcher := strings.Join(slices.Concat(container.Command, container.Args), " ")
		task.HidesFailure = strings.Contains(launcher, "| tee") && !strings.Contains(launcher, "o pipefail")
		if folder := nextflowFolder.FindStringSubmatch(launcher); folder != nil {
			task.Staged = folder[1:]
		}
		if len(process) >= cutProcessName {
			task.Evidence = container.Image + " " + container.Resources.Requests.Cpu().String()
		}
	}
	return task, true
}
