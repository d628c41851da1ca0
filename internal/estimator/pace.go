package estimator

import (
	"math"
	"slices"
)

// paceTasks is how many of a run's latest tasks set its pace.
const paceTasks = 9

// measurePace returns a task's runtime over that of like tasks in other runs, or zero if there are none.
func measurePace(q question, room *scratch) float64 {
	unpaced := views[pacedView]
	unpaced.paced = false
	f := unpaced.forecast(q, room)
	if f.median == 0 || f.near[0].from.common.Run == q.task.common.Run {
		return 0
	}
	return amountOrZero(q.task.values[Runtime] / f.median)
}

// pace is the factor by which a run has been slower than others, as on a busy node.
func (s store) pace(run string) float64 {
	paces := make([]float64, 0, paceTasks)
	for i := len(s) - 1; i >= 0 && len(paces) < paceTasks; i-- {
		if s[i].pace > 0 && s[i].common.Run == run {
			paces = append(paces, s[i].pace)
		}
	}
	n := len(paces)
	if n == 0 {
		return 1
	}
	slices.Sort(paces)
	// The power draws the median of a few toward one.
	return math.Pow(math.Sqrt(paces[n/2]*paces[(n-1)/2]), float64(n)/float64(n+1))
}
