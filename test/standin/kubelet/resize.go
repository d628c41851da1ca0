package kubelet

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"snug.dev/snug/test/standin/resolve"
)

// resize gives running containers the resources that their specs now ask for, and keeps
// in resizing the condition that explains why it could not.
func (w *worker) resize() {
	w.resizing = nil
	requests := resourcehelper.PodRequests(w.pod, resourcehelper.PodResourcesOptions{})
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		if asked, most := requests[name], allocatable[name]; asked.Cmp(most) > 0 {
			w.resizing = &corev1.PodCondition{
				Type: corev1.PodResizePending, Status: corev1.ConditionTrue, Reason: corev1.PodReasonInfeasible,
				Message: fmt.Sprintf("Node didn't have enough capacity: %s, requested: %s, capacity: %s", name, &asked, &most),
			}
			return
		}
	}
	for _, c := range w.containers {
		if !c.running() || c.current.process == nil {
			continue
		}
		wanted := resolve.Container(w.pod, c.name).Resources
		limit := wanted.Limits.Memory()
		if limit.Equal(*c.current.resources.Limits.Memory()) || c.current.process.SetMemoryLimit(limit.Value()) {
			c.current.resources = wanted
			continue
		}
		w.resizing = &corev1.PodCondition{
			Type: corev1.PodResizeInProgress, Status: corev1.ConditionTrue, Reason: corev1.PodReasonError,
			Message: fmt.Sprintf("cannot decrease the memory limit of container %s below its current usage", c.name),
		}
		w.passAgainSoon()
	}
}
