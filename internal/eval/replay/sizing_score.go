package replay

import (
	"fmt"
	"slices"

	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/eval/baseline"
	"snug.dev/snug/internal/trace"
)

// scoreGrants charges an attempt that fits for what it left unused, and one that was killed
// for its whole grant, each for the task's whole runtime.
func scoreGrants(method string, target estimator.Target, predictions []Prediction, rules []TypeRules) Score {
	sizing := &SizingScore{}
	score := Score{Method: method, Target: target.String(), Sizing: sizing, Predictions: predictions, Rules: rules}
	unit := 1e9
	if target == estimator.CPU {
		unit = 1
	}
	for _, p := range predictions {
		if !p.Scored {
			continue
		}
		weight := p.Record.Measures[estimator.Runtime].Value / secondsPerHour / unit
		failed, held := attempts(p, target)
		for _, grant := range failed {
			sizing.Wasted += grant * weight
		}
		sizing.Wasted += max(0, held-p.Actual) * weight
		sizing.Used += p.Actual * weight
		score.Tasks++
		if len(p.Grants) > 1 {
			sizing.Failed++
		}
	}
	sizing.FailureShare = float64(sizing.Failed) / float64(max(score.Tasks, 1))
	return score
}

// OnSharedTasks scores a method's memory grants again on just the tasks that another
// was scored on. Declared sizes, for one, cover only the tasks that declare any.
func OnSharedTasks(score, other Score) Score {
	scored := map[*trace.Record]bool{}
	for _, p := range other.Predictions {
		scored[p.Record] = p.Scored
	}
	var shared []Prediction
	for _, p := range score.Predictions {
		if scored[p.Record] {
			shared = append(shared, p)
		}
	}
	return scoreGrants(score.Method, estimator.Memory, shared, score.Rules)
}

func sizingTables(result Result) []Table {
	tables := []Table{}
	for _, target := range sizingTargets {
		scores := slices.DeleteFunc(slices.Clone(result.Scores), func(s Score) bool { return s.Target != target.String() })
		if len(scores) > 0 {
			tables = append(tables, sizingTable(target, scores))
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
