package savings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/engines"
	"snug.dev/snug/internal/profiles"
	"snug.dev/snug/internal/savings/money"
)

type applicationKey struct{ namespace, name string }

// Tally gathers a Report one object at a time, and keeps none of them. Rule sets come first.
type Tally struct {
	report       Report
	policies     map[applicationKey]policy
	applications map[applicationKey]Sums
	days         map[string]Sums
}

// policy is what a rule set says about whether snug's sizes are applied.
type policy struct {
	mode            v1alpha1.Mode
	withoutRequests bool
	// parent covers the pods of a pipeline that has a rule set of its own.
	parent string
}

// NewTally covers the days from since, which is a date as YYYY-MM-DD or empty.
func NewTally(subject, since string) *Tally {
	return &Tally{
		report:   Report{Subject: subject, Since: since, Applications: []Application{}, TaskTypes: []TaskType{}},
		policies: map[applicationKey]policy{}, applications: map[applicationKey]Sums{}, days: map[string]Sums{},
	}
}

// AddRuleSet notes an application's policy.
func (t *Tally) AddRuleSet(ruleSet *v1alpha1.EstimationRuleSet) {
	covered := ruleSet.Spec.Pods
	t.policies[applicationKey{ruleSet.Namespace, ruleSet.Name}] = policy{
		ruleSet.Spec.Mode, covered != nil && !slices.Contains(covered.Allow, v1alpha1.StepRequests), engines.ParentOf(ruleSet),
	}
}

// AddProfile adds a task type's days.
func (t *Tally) AddProfile(tp *v1alpha1.TaskProfile) {
	days := slices.DeleteFunc(slices.Clone(tp.Spec.Days), func(day v1alpha1.DailyUsage) bool { return day.Date < t.report.Since })
	var whole v1alpha1.Usage
	for _, day := range days {
		whole.Add(day.Usage)
	}
	taskType := TaskType{Namespace: tp.Namespace, Application: tp.Spec.Application, Name: tp.Spec.TaskType}
	for _, day := range days {
		sums, total := sumsOf(day, whole), t.days[day.Date]
		total.add(sums)
		t.days[day.Date] = total
		taskType.add(sums)
	}
	if len(days) == profiles.MaxDays && days[0].Date != t.report.Since && len(t.report.Notes) == 0 {
		t.report.Notes = []string{fmt.Sprintf("A task type keeps its last %d days of usage, so earlier days may be incomplete.", profiles.MaxDays)}
	}
	t.addTaskType(taskType, tp.Spec.Engine)
}

func (t *Tally) addTaskType(taskType TaskType, history *v1alpha1.EngineHistory) {
	key := applicationKey{taskType.Namespace, taskType.Application}
	if taskType.PotentialSaving = taskType.potential(); taskType.Memory.CouldSave > 0 {
		own := t.policies[key]
		taskType.NextStep = cmp.Or(t.policies[applicationKey{key.namespace, own.parent}].obstacle(history), own.obstacle(history))
	}
	if taskType.NextStep == "" && history != nil && taskType.Attempts > 0 && taskType.Memory.all().Used == 0 {
		taskType.NextStep = "measure it: allow Probe, and see snug doctor"
	}
	total := t.applications[key]
	total.add(taskType.Sums)
	t.applications[key] = total
	t.report.add(taskType.Sums)
	t.report.TaskTypes = append(t.report.TaskTypes, taskType)
}

// obstacle says how to have snug's sizes applied. It is empty if they are already.
func (p policy) obstacle(history *v1alpha1.EngineHistory) string {
	switch {
	case p.mode == v1alpha1.ModeRecommend:
		return "set mode: Enforce"
	case history == nil:
		return ""
	case p.withoutRequests:
		return "allow Requests"
	case history.Fallback.Active():
		return "wait: it runs as declared after a failure"
	case slices.ContainsFunc(history.Withheld, func(w v1alpha1.Withheld) bool { return w.Step == v1alpha1.StepRequests }):
		return "requests are withheld: see snug doctor"
	}
	return ""
}

// Report ends the tally. Prices may be nil.
func (t *Tally) Report(prices *money.Prices) Report {
	r := t.report
	r.PotentialSaving = r.potential()
	for _, date := range slices.Sorted(maps.Keys(t.days)) {
		r.Days = append(r.Days, Day{date, t.days[date]})
	}
	for key, sums := range t.applications {
		r.Applications = append(r.Applications, Application{key.namespace, key.name, cmp.Or(t.policies[key].mode, v1alpha1.ModeEnforce), sums})
		r.spansNamespaces = r.spansNamespaces || key.namespace != r.Applications[0].Namespace
	}
	slices.SortFunc(r.Applications, func(a, b Application) int {
		return cmp.Or(cmp.Compare(b.Memory.Saved, a.Memory.Saved), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	weight := func(t TaskType) int64 { return max(t.Memory.all().Reserved, t.Memory.all().Used) }
	slices.SortStableFunc(r.TaskTypes, func(a, b TaskType) int { return cmp.Compare(weight(b), weight(a)) })
	if prices != nil && r.declares() {
		r.Prices, r.MoneySaved = prices, new(worth(prices, r.Memory.Saved, r.CPU.Saved))
	}
	return r
}
