package estimator

import (
	"cmp"
	"math"
	"slices"

	"snug.dev/snug/internal/estimator/templates"
)

const (
	// cpuQuantile places a CPU request near typical use: too little only slows a task.
	cpuQuantile = 0.6
	// The price of a failure rises with this power of how rare failures are to be:
	// a tenth of the share makes it 50 times as high.
	priceSteepness = 1.7
	// A share of failures is a limit only once history should hold this many of them:
	// 1% from 200 samples on. After 20 samples the limit is 10%.
	failuresToVouch = 2.0
	// heldKind names the rule that holds back a program whose use follows its grant.
	heldKind = "follows grant"
)

// earlyMargins are the least factors over the largest neighbour after 1, 2, 3 and 4 samples.
var earlyMargins = [...]float64{2, 1.6, 1.4, 1.25}

// question asks about one target of one task.
type question struct {
	kept   store
	task   *record
	target Target
	// template is the weighted templates' choice, for a view that goes by it.
	template templates.Template
}

// extrapolates reports whether the task's input is over twice the largest, or under
// half the smallest, that has a sample.
func (q question) extrapolates() bool {
	reaches := func(direction float64) bool {
		return slices.ContainsFunc(q.kept, func(r *record) bool {
			return r.certainty[q.target] == Exact && r.inputKnown && direction*(q.task.size-r.size) <= math.Ln2
		})
	}
	return q.task.inputKnown && (!reaches(1) || !reaches(-1))
}

// answer is all that follows from a question, before settings are applied.
type answer struct {
	forecast
	curve
	// tailStart is where the curve's tails begin.
	tailStart float64
	target    Target
	point     float64
	// history counts the target's samples so far, and ceiling caps the first grant.
	history, ceiling float64
	tally            *tally
}

// floor is the least bound or grant while samples are few.
func (a *answer) floor() float64 {
	if n := int(a.history); n <= len(earlyMargins) {
		return earlyMargins[n-1] * a.near[len(a.near)-1].value
	}
	return 0
}

// upper returns the bound that is missed with the given chance.
func (a *answer) upper(risk float64) float64 {
	return max(a.bound(risk*a.tally.upper.tightening(risk, a.tally.weight)), a.point, a.floor())
}

func (a *answer) firstGrant(s Settings) float64 {
	var first *step
	switch {
	case a.target == CPU:
		return positiveGrant(CPU, min(a.quantile(cpuQuantile), a.ceiling))
	case a.target == Disk:
		first = a.grantWithin(cmp.Or(s.FailureShare, defaultFailureShare), a.mean)
	case s.FailureShare > 0:
		first = a.grantWithin(s.FailureShare, a.typical(s.TypicalUse))
	default:
		first = a.defaultGrant(a.typical(s.TypicalUse), a.history)
	}
	return positiveGrant(a.target, min(max(first.value*(1+rungMargin), a.floor()), a.ceiling))
}

// grantWithin returns the first grant for a tolerated share of failures. A short history
// cannot vouch for a small share, and insisting on it would grant many times the need.
// So the share sets the price of a failure, and binds as a limit as history grows,
// or at once if failures exceed it.
func (a *answer) grantWithin(share, typical float64) *step {
	price := typicalPrice * typical * math.Pow(defaultFailureShare/share, priceSteepness)
	limit := max(share, failuresToVouch/a.history) * a.tally.grant.tightening(share, a.tally.weight)
	// What the limit may cost grows with history too.
	limited, affordable := a.cheapest(price, limit), a.cheapest(price*a.history/2, 1)
	if a.history > 1 && affordable.value < limited.value {
		return affordable
	}
	return limited
}

// positiveGrant replaces zero, which no doubling would raise, with a byte or a millicore.
func positiveGrant(target Target, grant float64) float64 {
	switch {
	case grant > 0:
		return grant
	case target == CPU:
		return 0.001
	}
	return 1
}

func (a *answer) estimate(task *record, s Settings) Estimate {
	e := Estimate{Point: a.point, Upper: a.upper(1 - s.Quantile)}
	number, b := e.Point, a.basis
	if a.target.hasLadder() {
		number = a.firstGrant(s)
		e.Ladder = a.ladder(number)
	}
	if a.tailStart == 0 && number == positiveGrant(a.target, 0) {
		number = 0 // the rung only stands in for nothing
	}
	if number == a.ceiling {
		b.kind, b.growth = heldKind, 0
	}
	e.Rule = Rule{Kind: b.kind, From: math.Inf(-1), To: math.Inf(1), Slope: b.growth * number, Samples: b.samples}
	if rest := number - e.Rule.Slope*task.input; math.Abs(rest) > 1e-9*number {
		e.Rule.Intercept = rest
	}
	return e
}

// score enters in the method's tally how this answer would have fared under each setting.
func (a *answer) score(actual, typicalUse float64) {
	t := a.tally
	for i, risk := range tallyRisks {
		countMiss(&t.upper[i], actual > a.upper(risk))
		if a.target.hasLadder() {
			countMiss(&t.grant[i], actual > a.firstGrant(Settings{FailureShare: risk, TypicalUse: typicalUse}))
		}
	}
	if a.target.hasLadder() {
		countMiss(&t.defaultGrant, actual > a.firstGrant(Settings{TypicalUse: typicalUse}))
	}
	t.add(a.point, actual)
}
