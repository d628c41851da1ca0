package engines

import (
	"cmp"
	"regexp"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"snug.dev/snug/api/v1alpha1"
)

// A CronJob names each Job for the minute since 1970 at which it was due.
var cronJobSuffix = regexp.MustCompile(`-[0-9]{8}$`)

func job(pod *corev1.Pod) (Task, bool) {
	name := pod.Labels[batchv1.JobNameLabel]
	if name == "" {
		return Task{}, false
	}
	task := Task{
		Engine: v1alpha1.EngineJob, Run: name,
		ID:         pod.Labels[batchv1.ControllerUidLabel] + "/" + pod.Annotations[batchv1.JobCompletionIndexAnnotation],
		Attempt:    attemptFrom(pod.Annotations[batchv1.JobIndexFailureCountAnnotation], 0),
		SharedID:   pod.Annotations[batchv1.JobCompletionIndexAnnotation] == "",
		Containers: defaultContainer(pod),
	}
	task.Type, _ = stem(name)
	switch label := cmp.Or(pod.Labels["app.kubernetes.io/name"], pod.Labels["app"]); {
	case cronJobSuffix.MatchString(name):
		task.Pipeline = task.Type
	case label != "":
		task.Type = label
	case stemIsDoubtful(name):
		task.Evidence = programOf(pod, task.Containers)
	}
	return task, true
}
