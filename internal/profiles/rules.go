package profiles

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/cluster"
	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/sizing"
)

// Bounds on a rule set's lists.
const (
	maxTaskTypes = 100
	maxRules     = 48
)

var (
	ruleTargets  = []estimator.Target{estimator.Memory, estimator.CPU, estimator.Disk, estimator.Runtime, estimator.Output}
	delayTargets = []estimator.Target{estimator.Distribution, estimator.Progress, estimator.Validation}
)

// RuleSetStatus sums up an application's profiles under its rule set's policy.
func RuleSetStatus(ruleSet *v1alpha1.EstimationRuleSet, opened []Opened) v1alpha1.EstimationRuleSetStatus {
	status := v1alpha1.EstimationRuleSetStatus{
		ObservedGeneration: ruleSet.Generation, Conditions: ruleSet.Status.DeepCopy().Conditions, TaskTypeCount: int32(len(opened)),
	}
	var unreadable error
	var days []v1alpha1.DailyUsage
	for _, o := range opened {
		days = append(days, o.Object.Spec.Days...)
		if o.Err != nil {
			unreadable = cmp.Or(unreadable, fmt.Errorf("TaskProfile %s: %w", o.Object.Name, o.Err))
			continue
		}
		spec := &o.Object.Spec
		taskType := v1alpha1.TaskTypeStatus{
			Name: spec.TaskType, Profile: o.Object.Name, Observations: spec.Observations, FailuresCaused: spec.FailuresCaused,
		}
		if engine := spec.Engine.DeepCopy(); engine != nil {
			taskType.Engine, taskType.Withheld = engine.Name, engine.Withheld
			if engine.Fallback.Active() {
				taskType.Fallback = engine.Fallback
			}
		}
		for _, day := range spec.Days {
			status.Days = addDay(status.Days, day)
			taskType.Usage.Add(day.Usage)
		}
		status.Observations += spec.Observations
		status.FailuresCaused += spec.FailuresCaused
		status.TaskTypes = append(status.TaskTypes, taskType)
	}
	noteSaving(&status, days)
	noteFallbacks(&status)
	status.TaskTypes = largestByName(status.TaskTypes)
	sizerOf := Learned(opened).Sizers(cluster.PolicyOf(&ruleSet.Spec), sizing.Limits{})
	for i := range status.TaskTypes {
		status.TaskTypes[i].Rules = pinnedRules(ruleSet, status.TaskTypes[i].Name)
		Explain(&status.TaskTypes[i], sizerOf(status.TaskTypes[i].Name))
	}
	ready := readiness(ruleSet.Generation, status.Observations, unreadable)
	if coverage := ruleSet.Spec.Pods; coverage != nil {
		if _, err := metav1.LabelSelectorAsSelector(&coverage.Selector); err != nil {
			ready.Status, ready.Reason = metav1.ConditionFalse, v1alpha1.ReasonInvalidSelector
			ready.Message = fmt.Sprintf("No pod is covered until spec.pods.selector is corrected: %.500s", err)
		}
	}
	meta.SetStatusCondition(&status.Conditions, ready)
	return status
}

// noteFallbacks tells of the latest fallback, which may belong to a task type that is not shown.
func noteFallbacks(status *v1alpha1.EstimationRuleSetStatus) {
	fallen := slices.DeleteFunc(slices.Clone(status.TaskTypes), func(t v1alpha1.TaskTypeStatus) bool { return t.Fallback == nil })
	if len(fallen) == 0 {
		meta.RemoveStatusCondition(&status.Conditions, v1alpha1.ConditionFallenBack)
		return
	}
	latest := slices.MaxFunc(fallen, func(a, b v1alpha1.TaskTypeStatus) int { return a.Fallback.Time.Compare(b.Fallback.Time.Time) })
	meta.SetStatusCondition(&status.Conditions, metav1.Condition{
		Type: v1alpha1.ConditionFallenBack, Status: metav1.ConditionTrue, ObservedGeneration: status.ObservedGeneration,
		Reason: v1alpha1.ReasonSuspectFailure,
		Message: fmt.Sprintf("Task types that run as declared for now: %d. The latest is %s, after %s",
			len(fallen), latest.Name, latest.Fallback.Reason),
	})
}

func largestByName(types []v1alpha1.TaskTypeStatus) []v1alpha1.TaskTypeStatus {
	slices.SortFunc(types, func(a, b v1alpha1.TaskTypeStatus) int {
		return cmp.Or(cmp.Compare(b.Usage.MemoryMiBSeconds.Reserved, a.Usage.MemoryMiBSeconds.Reserved), cmp.Compare(a.Name, b.Name))
	})
	types = types[:min(len(types), maxTaskTypes)]
	slices.SortFunc(types, func(a, b v1alpha1.TaskTypeStatus) int { return cmp.Compare(a.Name, b.Name) })
	return types
}

func pinnedRules(ruleSet *v1alpha1.EstimationRuleSet, taskType string) (rules []v1alpha1.Rule) {
	for _, pinned := range ruleSet.Spec.PinnedRules {
		if pinned.TaskType == taskType {
			rules = append(rules, v1alpha1.Rule{
				Target: string(pinned.Resource), Description: cluster.DescribePinned(&pinned), Kind: "pinned",
				InputAbove: pinned.InputAbove, InputUpTo: pinned.InputUpTo, Base: pinned.Base, PerInputByte: pinned.PerInputByte,
			})
		}
	}
	return rules
}

// Explain fills in a task type's learned rules, accuracy, template weights and delay bounds.
func Explain(status *v1alpha1.TaskTypeStatus, sizer *sizing.Sizer) {
	for _, target := range ruleTargets {
		for _, rule := range sizer.Profile.Rules(target, sizer.Settings()) {
			status.Rules = append(status.Rules, ruleOf(rule, target))
		}
		if a := sizer.Profile.Accuracy(target, sizer.Settings()); a.Scored > 0 {
			status.Accuracy = append(status.Accuracy, v1alpha1.Accuracy{
				Target: target.String(), Scored: int64(a.Scored), Error: v1alpha1.PercentOf(a.Error), Covered: v1alpha1.PercentOf(a.Covered),
			})
		}
	}
	status.Rules = status.Rules[:min(len(status.Rules), maxRules)]
	for _, weight := range sizer.Profile.TemplateWeights(estimator.Memory) {
		status.TemplateWeights = append(status.TemplateWeights, v1alpha1.TemplateWeight{Template: weight.Template.String(), Weight: int64(weight.Level)})
	}
	observations := sizer.Profile.Observations()
	for _, target := range delayTargets {
		if bound, ok := delayBound(sizer, observations, target); ok {
			status.Delays = append(status.Delays, bound)
		}
	}
}

func ruleOf(rule estimator.Rule, target estimator.Target) v1alpha1.Rule {
	unlessZero := func(value float64) *resource.Quantity {
		if value == 0 {
			return nil
		}
		return decimal(value)
	}
	unlessInfinite := func(bytes float64) *resource.Quantity {
		if math.IsInf(bytes, 0) {
			return nil
		}
		return size(bytes)
	}
	return v1alpha1.Rule{
		Target: target.String(), Description: rule.Describe(target), Kind: rule.Kind, Samples: int32(rule.Samples),
		InputAbove: unlessInfinite(rule.From), InputUpTo: unlessInfinite(rule.To),
		Base: unlessZero(rule.Intercept), PerInputByte: unlessZero(rule.Slope),
	}
}

// delayBound gives the bound for the task of median input, and checks each stored delay against its own bound.
func delayBound(sizer *sizing.Sizer, observations []estimator.Observation, target estimator.Target) (v1alpha1.DelayBound, bool) {
	var tasks []estimator.Task
	within := 0
	for _, o := range observations {
		measure := o.Measures[target]
		if measure.Certainty == estimator.Missing {
			continue
		}
		tasks = append(tasks, o.Task)
		if delay, _ := sizer.Delay(o.Task, target); measure.Certainty == estimator.Exact && sizing.Seconds(measure.Value) <= delay.Bound {
			within++
		}
	}
	if len(tasks) == 0 {
		return v1alpha1.DelayBound{}, false
	}
	slices.SortStableFunc(tasks, func(a, b estimator.Task) int { return cmp.Compare(a.InputBytes, b.InputBytes) })
	delay, ok := sizer.Delay(tasks[len(tasks)/2], target)
	return v1alpha1.DelayBound{
		Delay: target.String(), Quantile: v1alpha1.Percent(fmt.Sprintf("%.4g%%", 100*delay.Quantile)),
		BoundMilliseconds: delay.Bound.Milliseconds(), Fit: delay.Fit, Samples: int32(delay.Samples),
		Within: v1alpha1.PercentOf(float64(within) / float64(len(tasks))),
	}, ok
}
