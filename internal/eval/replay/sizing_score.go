package replay

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/eval/baseline"
)

// ScoreGrants charges an attempt that fits for what it left unused, and one that was killed
// for its whole grant, each for the task's whole runtime.
func ScoreGrants(method string, target estimator.Target, predictions []Prediction, rules []TypeRules) Score {
	score := Score{Method: method, Target: target.String(), Sizing: &SizingScore{}, Predictions: predictions, Rules: rules}
	for _, p := range predictions {
		score.addGrants(p, target)
	}
	return score
}

func (s *Score) addGrants(p Prediction, target estimator.Target) {
	if len(p.Grants) == 0 || p.Record.Measures[estimator.Runtime].Certainty == estimator.Missing {
		return
	}
	one := Score{Sizing: &SizingScore{AllTasks: totalsOf(p, p.Grants, target)}}
	if p.WithHeadroom != nil {
		one.Sizing.WithHeadroom = new(totalsOf(p, p.WithHeadroom, target))
	}
	if p.Scored {
		_, weight := hoursOf(p, target)
		failed, held := attempts(p.Grants, target)
		one.Sizing.Wasted, one.Sizing.Used = (floats.Sum(failed)+max(0, held-p.Actual))*weight, p.Actual*weight
		one.Tasks, one.Sizing.Failed = 1, min(len(p.Grants)-1, 1)
	}
	s.addGrantScore(one)
}

func (s *Score) addGrantScore(more Score) {
	sum := s.Sizing
	sum.AllTasks.Add(more.Sizing.AllTasks)
	if more.Sizing.WithHeadroom != nil {
		if sum.WithHeadroom == nil {
			sum.WithHeadroom = &Totals{}
		}
		sum.WithHeadroom.Add(*more.Sizing.WithHeadroom)
	}
	sum.Wasted, sum.Used, sum.Failed = sum.Wasted+more.Sizing.Wasted, sum.Used+more.Sizing.Used, sum.Failed+more.Sizing.Failed
	s.Tasks, s.Rules = s.Tasks+more.Tasks, append(s.Rules, more.Rules...)
	sum.FailureShare = float64(sum.Failed) / float64(max(s.Tasks, 1))
}

// hoursOf returns a task's runtime, and the factor that turns an amount into gigabyte-hours or core-hours.
func hoursOf(p Prediction, target estimator.Target) (hours, weight float64) {
	hours = p.Record.Measures[estimator.Runtime].Value / secondsPerHour
	if target == estimator.CPU {
		return hours, hours
	}
	return hours, hours / 1e9
}

func totalsOf(p Prediction, requests []float64, target estimator.Target) Totals {
	hours, weight := hoursOf(p, target)
	reserved := func(requests []float64) float64 {
		failed, held := attempts(requests, target)
		return (floats.Sum(failed) + held) * weight
	}
	failed, held := attempts(requests, target)
	t := Totals{
		Tasks: 1, Used: p.Actual * weight, Reserved: reserved(requests), AboveRequest: max(0, p.Actual-held) * weight,
		Retried: min(len(failed), 1), Hours: hours, RetryHours: float64(len(failed)) * hours,
	}
	if declared := (declaredSizer{}).size(p.Record.Task, target, p.Actual, 0); declared.Known {
		t.Declared = reserved(declared.Grants)
		t.Saved = t.Declared - t.Reserved
	}
	return t
}

// Add counts more tasks.
func (t *Totals) Add(more Totals) {
	t.Tasks, t.Used, t.Reserved = t.Tasks+more.Tasks, t.Used+more.Used, t.Reserved+more.Reserved
	t.AboveRequest, t.Declared, t.Saved = t.AboveRequest+more.AboveRequest, t.Declared+more.Declared, t.Saved+more.Saved
	t.Retried, t.Hours, t.RetryHours = t.Retried+more.Retried, t.Hours+more.Hours, t.RetryHours+more.RetryHours
}

func totalsTable(scores []Score) Table {
	table := Table{
		Title:   "Memory over all tasks, the first of each type included",
		Columns: []string{"method", "limit", "tasks", "reserved GB-h", "saved on declared", "GB-h above request", "retried", "time lost"},
	}
	share := func(part, whole float64) Cell {
		if whole == 0 {
			return Absent()
		}
		return Percent(part / whole)
	}
	add := func(method, limit string, t Totals) {
		table.Add(Text(method), Text(limit), Count(t.Tasks), Number(t.Reserved), share(t.Saved, t.Declared),
			Number(t.AboveRequest), share(float64(t.Retried), float64(t.Tasks)), share(t.RetryHours, t.Hours))
	}
	for _, score := range scores {
		if totals := score.Sizing.WithHeadroom; totals != nil {
			add(score.Method, "Headroom", *totals)
			table.Note = "Headroom is the operator's default: a task may use more than its request, up to a higher limit."
		}
		add(score.Method, "Request", score.Sizing.AllTasks)
	}
	return table
}

func sizingTables(result Result) []Table {
	tables := []Table{}
	for _, target := range sizingTargets {
		scores := slices.DeleteFunc(slices.Clone(result.Scores), func(s Score) bool { return s.Target != target.String() })
		if len(scores) > 0 {
			tables = append(tables, sizingTable(target, scores))
			if target == estimator.Memory {
				tables = append(tables, totalsTable(scores))
			}
		}
	}
	return tables
}

func sizingTable(target estimator.Target, scores []Score) Table {
	table := Table{
		Title:   "Memory",
		Columns: []string{"method", "tasks", "used GB-h", "wasted GB-h", "used of reserved", "failed once"},
	}
	switch {
	case target == estimator.CPU:
		table.Title = "CPU"
		table.Columns = []string{"method", "tasks", "used core-h", "wasted core-h", "used of reserved", "short of CPU"}
	case target == estimator.Disk:
		table.Title = "Scratch disk"
	case slices.ContainsFunc(scores, func(s Score) bool { return slices.Contains(baseline.Names(), s.Method) }):
		table.Note = "The baselines are snug's own renderings of published rules, not those projects' code."
	}
	for _, score := range scores {
		if s := score.Sizing; score.Tasks > 0 {
			table.Add(Text(score.Method), Count(score.Tasks), Number(s.Used), Number(s.Wasted),
				Percent(s.Used/(s.Used+s.Wasted)), Percent(s.FailureShare))
		} else {
			table.Add(Text(score.Method), Count(0), Absent(), Absent(), Absent(), Absent())
			table.Note = fmt.Sprintf("A task is scored once %d of its type have ended.", sizingWarmUp)
		}
	}
	return table
}
