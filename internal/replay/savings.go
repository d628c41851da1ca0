package replay

import (
	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/trace"
)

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
