// Package savings works out what snug has saved in a cluster, and lays that out as a page.
package savings

import (
	"cmp"
	"maps"
	"slices"

	"snug.dev/snug/api/v1alpha1"
)

// Report is the savings of a run, an application, a namespace or a cluster.
type Report struct {
	// Subject says in words what is covered.
	Subject string `json:"subject"`
	// Since is the first day that is covered, if earlier ones were left out.
	Since  string  `json:"since,omitempty"`
	Prices *Prices `json:"prices,omitempty"`
	Sums
	// MoneySaved is in the currency of Prices.
	MoneySaved   *float64      `json:"moneySaved,omitempty"`
	Days         []Day         `json:"days,omitempty"`
	Applications []Application `json:"applications"`
	// TaskTypes begin with those that reserved or used the most memory.
	TaskTypes []TaskType `json:"taskTypes"`
	Run       *Run       `json:"run,omitempty"`
	// Notes say where the figures are incomplete.
	Notes []string `json:"notes,omitempty"`

	spansNamespaces bool
}

// Prices turn savings into money.
type Prices struct {
	Currency    string  `json:"currency"`
	PerGiBHour  float64 `json:"perGiBHour"`
	PerCoreHour float64 `json:"perCoreHour"`
}

// Sums adds up attempts.
type Sums struct {
	Attempts       int64   `json:"attempts"`
	FailuresCaused int64   `json:"failuresCaused"`
	Memory         Account `json:"memoryMiBSeconds"`
	CPU            Account `json:"cpuMillicoreSeconds"`
}

// Account is size × time for one resource. Task types that declared none of
// it are kept apart, since there is nothing to compare their sizes with.
type Account struct {
	// Saved is what was declared less what was reserved. It is negative if snug reserved more.
	Saved      int64           `json:"saved"`
	Declaring  v1alpha1.Totals `json:"declaring"`
	Undeclared v1alpha1.Totals `json:"undeclared"`
}

// Day is the attempts that ended on one day in UTC.
type Day struct {
	Date string `json:"date"`
	Sums
}

// Application is the sums of one application's task types.
type Application struct {
	Namespace string        `json:"namespace"`
	Name      string        `json:"name"`
	Mode      v1alpha1.Mode `json:"mode"`
	Sums
}

// TaskType is the sums of one task type.
type TaskType struct {
	Namespace   string `json:"namespace"`
	Application string `json:"application"`
	Name        string `json:"name"`
	Sums
	// Obtainable is the memory, in MiB × seconds, that snug's sizes would have
	// saved on top, and NextStep what stands in their way.
	Obtainable int64  `json:"obtainableMiBSeconds"`
	NextStep   string `json:"nextStep,omitempty"`
}

func accountOf(totals v1alpha1.Totals, declares bool) Account {
	if !declares {
		return Account{Undeclared: totals}
	}
	return Account{Saved: totals.Declared - totals.Reserved, Declaring: totals}
}

// sumsOf files some of a task type's usage by whether the whole of it has anything declared.
// So an attempt that failed under a size of snug's, which declares nothing, counts against the saving.
func sumsOf(part v1alpha1.DailyUsage, whole v1alpha1.Usage) Sums {
	return Sums{
		Attempts: part.Attempts, FailuresCaused: part.FailuresCaused,
		Memory: accountOf(part.MemoryMiBSeconds, whole.MemoryMiBSeconds.Declared > 0),
		CPU:    accountOf(part.CPUMillicoreSeconds, whole.CPUMillicoreSeconds.Declared > 0),
	}
}

func (s *Sums) add(other Sums) {
	s.Attempts += other.Attempts
	s.FailuresCaused += other.FailuresCaused
	s.Memory.add(other.Memory)
	s.CPU.add(other.CPU)
}

func (a *Account) add(other Account) {
	*a = Account{a.Saved + other.Saved, plus(a.Declaring, other.Declaring, 1), plus(a.Undeclared, other.Undeclared, 1)}
}

// all covers every task type, whether it declared the resource or not.
func (a Account) all() v1alpha1.Totals { return plus(a.Declaring, a.Undeclared, 1) }

// comparable covers the task types that declared the resource or, if none did, the others.
func (a Account) comparable() v1alpha1.Totals { return cmp.Or(a.Declaring, a.Undeclared) }

// plus returns a + times × b.
func plus(a, b v1alpha1.Totals, times int64) v1alpha1.Totals {
	return v1alpha1.Totals{
		Declared: a.Declared + times*b.Declared, Recommended: a.Recommended + times*b.Recommended,
		Reserved: a.Reserved + times*b.Reserved, Used: a.Used + times*b.Used,
	}
}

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
		ruleSet.Spec.Mode, covered != nil && !slices.Contains(covered.Allow, v1alpha1.StepRequests),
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
	const keptDays = 62
	if len(days) == keptDays && days[0].Date != t.report.Since && len(t.report.Notes) == 0 {
		t.report.Notes = []string{"A task type keeps its last 62 days of usage, so earlier days may be incomplete."}
	}
	t.addTaskType(taskType, tp.Spec.Engine)
}

func (t *Tally) addTaskType(taskType TaskType, history *v1alpha1.EngineHistory) {
	key := applicationKey{taskType.Namespace, taskType.Application}
	memory := taskType.Memory.Declaring
	if step := t.policies[key].obstacle(history); step != "" && memory.Reserved > memory.Recommended {
		taskType.Obtainable, taskType.NextStep = memory.Reserved-memory.Recommended, step
	} else if history != nil && taskType.Attempts > 0 && taskType.Memory.all().Used == 0 {
		taskType.NextStep = "measure it: allow Probe, and see snug explain"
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
		return "requests are withheld: see snug explain"
	}
	return ""
}

// Report ends the tally. Prices may be nil.
func (t *Tally) Report(prices *Prices) Report {
	r := t.report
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
	if prices != nil {
		r.Prices, r.MoneySaved = prices, new(prices.of(r.Memory.Saved, r.CPU.Saved))
	}
	return r
}

func (p *Prices) of(mibSeconds, millicoreSeconds int64) float64 {
	return p.PerGiBHour*float64(mibSeconds)/gibHour + p.PerCoreHour*float64(millicoreSeconds)/coreHour
}
