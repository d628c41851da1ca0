package estimator

import "math"

// tallyRisks are the shares of misses for which bounds are checked. Settings are not
// known when a task is observed, so a range of them is scored.
var tallyRisks = [...]float64{0.0001, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5}

// tallyDecay lets a tally forget over about 5,000 tasks.
const tallyDecay = 0.9998

// misses counts the tasks that exceeded a bound, for each of tallyRisks.
type misses [len(tallyRisks)]float64

// tally records how a method's estimates fared on tasks that it had not seen.
type tally struct {
	scored float64
	// weight is scored, less what has been forgotten. errors sums the points' absolute
	// errors, and actual the true values, forgetting alike.
	weight, errors, actual float64
	// upper and grant count the misses of the upper bound and of the first grant.
	upper, grant misses
	// defaultGrant counts the misses of the first grant when no share of failures is set.
	defaultGrant float64
}

// riskIndex finds the least of tallyRisks that is no stricter than risk.
func riskIndex(risk float64) int {
	for i, r := range tallyRisks {
		if risk <= r*(1+1e-6) {
			return i
		}
	}
	return len(tallyRisks) - 1
}

// tightening scales the risk asked of a forecast so that its real share of misses is
// risk. It falls by a factor e for each standard deviation of surplus misses, but by no more
// than two: one burst of misses must not inflate every bound for thousands of tasks.
func (m *misses) tightening(risk, weight float64) float64 {
	i := riskIndex(risk)
	expected := tallyRisks[i] * weight
	surplus := (m[i] - expected) / math.Sqrt(expected+1)
	return math.Exp(-min(max(surplus, 0), 2))
}

func (t *tally) add(point, actual float64) {
	t.scored++
	t.weight = tallyDecay*t.weight + 1
	t.errors = tallyDecay*t.errors + math.Abs(point-actual)
	t.actual = tallyDecay*t.actual + actual
}

func countMiss(count *float64, missed bool) {
	*count *= tallyDecay
	if missed {
		*count++
	}
}

func (t *tally) accuracy(target Target, s Settings) Accuracy {
	if t.scored == 0 {
		return Accuracy{}
	}
	missed := t.upper[riskIndex(1-s.Quantile)]
	if target.hasLadder() {
		missed = t.defaultGrant
		if s.FailureShare > 0 {
			missed = t.grant[riskIndex(s.FailureShare)]
		}
	}
	return newAccuracy(t.scored, t.errors, t.actual, max(0, 1-missed/t.weight))
}

func newAccuracy(scored, errors, actual, covered float64) Accuracy {
	a := Accuracy{Scored: int(min(scored, math.MaxInt32)), Covered: covered}
	if actual > 0 {
		a.Error = errors / actual
	}
	return a
}
