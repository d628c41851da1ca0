package engines

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/workflow/pods"
)

// Follow gives the rule set of one pipeline the policy of the rule set that covers it.
func Follow(follower, covering *v1alpha1.EstimationRuleSet) {
	follower.Spec = *covering.Spec.DeepCopy()
	follower.Spec.Pods = nil
	metav1.SetMetaDataAnnotation(&follower.ObjectMeta, v1alpha1.AnnotationFollows, covering.Name)
	metav1.SetMetaDataAnnotation(&follower.ObjectMeta, v1alpha1.AnnotationCopied, pods.Digest(follower.Spec))
}

// Follows returns the name of the rule set that this one follows. It is empty once the copy has been edited.
func Follows(ruleSet *v1alpha1.EstimationRuleSet) string {
	name := ruleSet.Annotations[v1alpha1.AnnotationFollows]
	if name == "" || ruleSet.Spec.Pods != nil || ruleSet.Annotations[v1alpha1.AnnotationCopied] != pods.Digest(ruleSet.Spec) {
		return ""
	}
	return name
}
