package recommend

import (
	"math"
	"slices"

	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/sizing"
)

// margin keeps a size clear of the measurement that it has to fit.
const margin = 1.1

// history is every known attempt of a task type. The estimator weighs recent and similar tasks, and
// changes its answer as they change. A setting cannot, so it is checked against all of them.
type history []*estimator.Observation

// fitting returns the amount that all but a share of the tasks stayed within, beyond what allowance gives each.
func (h history) fitting(target estimator.Target, share float64, allowance func(estimator.Task) float64) int64 {
	var excesses []float64
	for _, o := range h {
		if measure := o.Measures[target]; measure.Certainty != estimator.Missing {
			excesses = append(excesses, margin*measure.Value-allowance(o.Task))
		}
	}
	if len(excesses) == 0 {
		return 0
	}
	slices.Sort(excesses)
	return sizing.Whole(excesses[len(excesses)-1-int(share*float64(len(excesses)))])
}

func nothing(estimator.Task) float64 { return 0 }

// outgrowing counts the tasks that needed more memory than this, and those that were measured.
func (h history) outgrowing(bytes int64) (over, measured int) {
	for _, o := range h {
		peak := o.Measures[estimator.Memory]
		if peak.Certainty != estimator.Missing {
			measured++
		}
		if peak.Value > float64(bytes) {
			over++
		}
	}
	return over, measured
}

// declared returns the least and the most that any task asked for. Both are zero where that is not recorded.
func (h history) declared() (least, most estimator.Amounts) {
	for _, o := range h {
		for target, amount := range o.Declared {
			if most[target] = max(most[target], amount); amount > 0 && least[target] > 0 {
				least[target] = math.Min(least[target], amount)
			} else if amount > 0 {
				least[target] = amount
			}
		}
	}
	return least, most
}
