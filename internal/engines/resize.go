package engines

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/cluster"
	"snug.dev/snug/internal/sizing"
	"snug.dev/snug/internal/workflow/pods"
)

// ResizePolicy returns the policy under which a running pod is resized, or nil if its rule sets do not allow that.
// own is its application's rule set, and covering the one that covers another engine's pod. Either is empty if it does not exist.
func ResizePolicy(pod *corev1.Pod, note pods.Note, own, covering *v1alpha1.EstimationRuleSet) *sizing.Policy {
	allowed := pods.OwnedByWorkflow(pod)
	if note.Engine != nil {
		allowed = covering.Spec.Pods != nil && slices.Contains(covering.Spec.Pods.Allow, v1alpha1.StepResize) && covering.Spec.Mode != v1alpha1.ModeRecommend
		if own.Name == "" {
			own = covering
		}
	}
	if policy := cluster.PolicyOf(&own.Spec); allowed && note.Resize != nil && !policy.RecommendOnly && !policy.NoResize {
		return policy
	}
	return nil
}
