package engines

import (
	"strconv"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"snug.dev/snug/api/v1alpha1"
)

// ParentOf names the rule set whose policy a pipeline's rule set inherits, or else is "".
func ParentOf(ruleSet *v1alpha1.EstimationRuleSet) string {
	return ruleSet.Annotations[v1alpha1.AnnotationParent]
}

// NewChild returns a pipeline's rule set, with the policy of the one that covers its pods.
func NewChild(application string, parent *v1alpha1.EstimationRuleSet) *v1alpha1.EstimationRuleSet {
	child := &v1alpha1.EstimationRuleSet{ObjectMeta: metav1.ObjectMeta{Namespace: parent.Namespace, Name: application}, Spec: policyOf(parent)}
	child.Annotations = map[string]string{v1alpha1.AnnotationParent: parent.Name, v1alpha1.AnnotationInherited: "1"}
	return child
}

// Inherit returns a child with its parent's present policy. A child that has been edited keeps its own, and loses its parent.
func Inherit(child, parent *v1alpha1.EstimationRuleSet) *v1alpha1.EstimationRuleSet {
	child = child.DeepCopy()
	policy, generation := policyOf(parent), child.Generation
	// A restored object starts again from the first generation, which is no edit.
	inherited, _ := strconv.ParseInt(child.Annotations[v1alpha1.AnnotationInherited], 10, 64)
	switch {
	case equality.Semantic.DeepEqual(child.Spec, policy):
	case generation > inherited:
		delete(child.Annotations, v1alpha1.AnnotationParent)
		delete(child.Annotations, v1alpha1.AnnotationInherited)
		return child
	default:
		child.Spec, generation = policy, generation+1
	}
	child.Annotations[v1alpha1.AnnotationInherited] = strconv.FormatInt(generation, 10)
	return child
}

func policyOf(parent *v1alpha1.EstimationRuleSet) v1alpha1.EstimationRuleSetSpec {
	policy := *parent.Spec.DeepCopy()
	policy.Pods = nil
	return policy
}
