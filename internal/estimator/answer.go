package estimator

import (
	"math"
	"slices"

	"snug.dev/snug/internal/estimator/templates"
)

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

// answer is the guess and the bounds that follow from a question, before settings are applied.
type answer struct {
	forecast
	curve
	// tailStart is where the curve's tails begin.
	tailStart float64
	point     float64
	// history counts the target's samples so far.
	history float64
	tally   *tally
}

// floor is the least bound while samples are few.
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

// score enters in the method's tally how this answer would have fared at each quantile.
func (a *answer) score(actual float64) {
	t := a.tally
	for i, risk := range tallyRisks {
		countMiss(&t.upper[i], actual > a.upper(risk))
	}
	t.add(a.point, actual)
}
