package engines

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/profiles"
	"snug.dev/snug/internal/sizing"
)

// Objects is what a namespace holds that bears on the size of its pods.
type Objects struct {
	RuleSets    []v1alpha1.EstimationRuleSet
	Profiles    []v1alpha1.TaskProfile
	LimitRanges []corev1.LimitRange
	Quotas      []corev1.ResourceQuota
}

// Namespace is a namespace's Objects, made ready for quick decisions. Any number of goroutines may use it.
type Namespace struct {
	// covers has the narrowest selectors first.
	covers []cover
	// policies holds the rule sets that follow no other, by name.
	policies   map[string]*sizing.Policy
	types      map[typeKey]*taskType
	typicalUse map[string]float64
	ranges     []corev1.LimitRange
	quotas     []corev1.ResourceQuota
	limits     sizing.Limits
}

type cover struct {
	*v1alpha1.Coverage
	ruleSet  string
	selector labels.Selector
}

type typeKey struct{ application, taskType string }

// NewNamespace decodes only the profiles that have changed since previous, which may be nil.
// It keeps the objects, so they must not change.
func NewNamespace(objects Objects, previous *Namespace) *Namespace {
	n := &Namespace{
		policies: map[string]*sizing.Policy{}, types: map[typeKey]*taskType{}, typicalUse: map[string]float64{},
		ranges: objects.LimitRanges, quotas: objects.Quotas, limits: sizing.LimitsOf(objects.LimitRanges, objects.Quotas),
	}
	for i := range objects.RuleSets {
		n.addRuleSet(&objects.RuleSets[i])
	}
	slices.SortFunc(n.covers, func(a, b cover) int { return cmp.Or(b.terms()-a.terms(), cmp.Compare(a.ruleSet, b.ruleSet)) })

	applications := map[string][]profiles.Opened{}
	for i := range objects.Profiles {
		tp := &objects.Profiles[i]
		key := typeKey{tp.Spec.Application, tp.Spec.TaskType}
		if t := previous.reopen(key, tp); t.Err == nil {
			n.types[key] = t
			n.prepare(key.application, t)
			applications[key.application] = append(applications[key.application], t.Opened)
		}
	}
	for name, opened := range applications {
		n.typicalUse[name] = estimator.TypicalUse(maps.Values(profiles.Learned(opened)))
	}
	return n
}

// addRuleSet passes over a selector that cannot be read. The rule set's status reports it.
func (n *Namespace) addRuleSet(ruleSet *v1alpha1.EstimationRuleSet) {
	if Follows(ruleSet) == "" {
		n.policies[ruleSet.Name] = (*sizing.Policy)(&ruleSet.Spec)
	}
	if coverage := ruleSet.Spec.Pods; coverage != nil {
		if selector, err := metav1.LabelSelectorAsSelector(&coverage.Selector); err == nil {
			n.covers = append(n.covers, cover{coverage, ruleSet.Name, selector})
		}
	}
}

func (n *Namespace) reopen(key typeKey, tp *v1alpha1.TaskProfile) *taskType {
	if n != nil {
		if t := n.types[key]; t != nil && t.Object.UID == tp.UID && t.Object.Generation == tp.Generation {
			return t
		}
	}
	return openTaskType(tp)
}

// prepare readies a task type for each policy that could apply to it.
func (n *Namespace) prepare(application string, t *taskType) {
	if own := n.policies[application]; own != nil {
		t.prepare(own)
		return
	}
	for _, c := range n.covers {
		t.prepare(n.policies[c.ruleSet])
	}
}

// TypicalUse is estimator.TypicalUse for an application. It is zero in a nil Namespace.
func (n *Namespace) TypicalUse(application string) float64 {
	if n == nil {
		return 0
	}
	return n.typicalUse[application]
}

func (c cover) terms() int {
	return len(c.Selector.MatchLabels) + len(c.Selector.MatchExpressions) + min(len(c.Engines), 1)
}

// coverOf prefers the rule set that is named after the pod's application.
func (n *Namespace) coverOf(pod *corev1.Pod, engine v1alpha1.Engine, application string) *cover {
	var found *cover
	for i := range n.covers {
		c := &n.covers[i]
		better := found == nil || c.ruleSet == application
		if better && (len(c.Engines) == 0 || slices.Contains(c.Engines, engine)) && c.selector.Matches(labels.Set(pod.Labels)) {
			found = c
		}
	}
	return found
}

// policyOf returns the application's own policy, or else the covering one. Either can say Recommend.
func (n *Namespace) policyOf(application string, c *cover) sizing.Policy {
	covering := n.policies[c.ruleSet]
	policy := *cmp.Or(n.policies[application], covering)
	if !covering.Enforces() {
		policy.Mode = v1alpha1.ModeRecommend
	}
	return policy
}
