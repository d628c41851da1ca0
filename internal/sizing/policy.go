package sizing

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/estimator"
)

// The defaults that the API documents.
const (
	defaultMemoryFloor    = 32 * MiB
	defaultCPUFloor       = 10
	defaultMinimumSeconds = 300
	defaultStartupSeconds = 300
	defaultScaleUpSeconds = 60
)

// Policy is a rule set's spec. The zero value is the default policy.
type Policy v1alpha1.EstimationRuleSetSpec

// Enforces reports whether pods are to be changed.
func (p *Policy) Enforces() bool { return p.Mode != v1alpha1.ModeRecommend }

// ScaleUpWait is how long a size that fits no node waits for a larger one.
func (p *Policy) ScaleUpWait() time.Duration {
	return time.Duration(ptr.Deref(p.ScaleUpWaitSeconds, defaultScaleUpSeconds)) * time.Second
}

// Startup is the least time that is allowed for image pulls and init containers.
func (p *Policy) Startup() time.Duration {
	return time.Duration(cmp.Or(p.Deadline.StartupSeconds, defaultStartupSeconds)) * time.Second
}

// pinned returns the first pinned rule that matches, and its value in bytes, cores or seconds.
func (p *Policy) pinned(task estimator.Task, of v1alpha1.Resource) (*v1alpha1.PinnedRule, float64) {
	for i := range p.PinnedRules {
		rule := &p.PinnedRules[i]
		if rule.TaskType == task.Type && rule.Resource == of && matchesInput(rule, task) {
			return rule, float(rule.Base) + float(rule.PerInputByte)*task.InputBytes
		}
	}
	return nil, 0
}

func matchesInput(rule *v1alpha1.PinnedRule, task estimator.Task) bool {
	if !task.InputKnown {
		return rule.PerInputByte == nil && rule.InputAbove == nil && rule.InputUpTo == nil
	}
	return (rule.InputAbove == nil || task.InputBytes > float(rule.InputAbove)) &&
		(rule.InputUpTo == nil || task.InputBytes <= float(rule.InputUpTo))
}

// DescribePinned puts a pinned rule into words.
func DescribePinned(rule *v1alpha1.PinnedRule) string {
	// Printing a Quantity writes to it, and the rule may be shared.
	rule = rule.DeepCopy()
	var where, formula string
	switch above, upTo := rule.InputAbove, rule.InputUpTo; {
	case above != nil && upTo != nil:
		where = above.String() + " < input ≤ " + upTo.String() + ": "
	case above != nil:
		where = "input > " + above.String() + ": "
	case upTo != nil:
		where = "input ≤ " + upTo.String() + ": "
	}
	if rule.Base != nil {
		formula = rule.Base.String()
	}
	if rule.PerInputByte != nil {
		if formula != "" {
			formula += " + "
		}
		formula += rule.PerInputByte.AsDec().String() + " × input"
	}
	return where + string(rule.Resource) + " = " + formula
}

func float(q *resource.Quantity) float64 {
	if q == nil {
		return 0
	}
	return q.AsApproximateFloat64()
}
