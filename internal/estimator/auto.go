package estimator

import (
	"math"
	"slices"
)

const (
	// A view's losses fade by these factors with each task.
	pointDecay = 0.95
	boundDecay = 0.995
	// A view's bound is scored at boundRisk, with a shortfall costing lossPrice times an excess.
	boundRisk = 0.1
	lossPrice = 20.0
	lossCap   = 3.0
	lagged    = 1.0
	// Overshoots are capped, so that one outlier does not widen every bound.
	maxOvershoot   = 0.7
	overshootDecay = 0.95
	// cpuQuantile places a CPU request near typical use: too little only slows a task.
	cpuQuantile = 0.6
)

// earlyMargins are the least factors over the largest neighbour after 1, 2, 3 and 4 samples.
var earlyMargins = [...]float64{2, 1.6, 1.4, 1.25}

// viewScore is how a view has fared on one target.
type viewScore struct {
	pointLoss, boundLoss float64
	// overshoot sums by what share tasks passed the start of the tails, and overshoots counts them.
	overshoot, overshoots float64
}

// learner is what Auto knows about one target, beside the store.
type learner struct {
	samples float64
	scores  [numViews]viewScore
	tally   tally
}

// question asks about one target of one task.
type question struct {
	kept   store
	task   *record
	target Target
}

// answer is all that follows from a question, before settings are applied.
type answer struct {
	target  Target
	point   float64
	history float64
	view    *view
	forecast
	curve
}

// best returns the views with the least loss for points and for bounds.
func (l *learner) best() (point, bound int) {
	for i, s := range l.scores {
		if s.pointLoss < l.scores[point].pointLoss {
			point = i
		}
		if s.boundLoss < l.scores[bound].boundLoss {
			bound = i
		}
	}
	return point, bound
}

func (l *learner) answerWith(view int, q question, room *scratch) (answer, bool) {
	a := answer{target: q.target, history: l.samples, view: &views[view]}
	a.forecast = a.view.forecast(q.kept, q.task, q.target, room)
	if len(a.near) == 0 {
		return a, false
	}
	a.point = a.median
	a.addTails(q.task, q.target, l.samples, &l.scores[view])
	a.curve = a.forecast.curve(room)
	return a, true
}

func (l *learner) answer(q question, room *scratch) (answer, bool) {
	point, bound := l.best()
	var median float64
	if point != bound {
		median = views[point].forecast(q.kept, q.task, q.target, room).median
	}
	a, ok := l.answerWith(bound, q, room)
	if point != bound {
		a.point = median
	}
	if ok && q.target.hasLadder() {
		a.planRetries()
	}
	return a, ok
}

// learn scores every view, and Auto itself, on a task that the store does not hold yet.
func (l *learner) learn(q question, typicalUse float64) {
	actual := q.task.values[q.target]
	var room scratch
	if l.samples > 0 {
		known := q
		known.kept = q.kept.before(q.task)
		if a, ok := l.answer(known, &room); ok {
			l.tally.score(&a, actual, typicalUse)
			if lagged > 0 {
				q = known
			}
		}
		for view := range views {
			if a, ok := l.answerWith(view, q, &room); ok {
				l.scores[view].add(&a, actual)
			}
		}
	}
	l.samples++
}

func (s *viewScore) add(a *answer, actual float64) {
	s.pointLoss = pointDecay*s.pointLoss + math.Abs(a.point-actual)
	excess := a.bound(boundRisk) - actual
	s.boundLoss = boundDecay*s.boundLoss + min(max(excess, -excess*lossPrice), lossCap*actual)
	if actual > a.start && a.start > 0 {
		s.overshoot = overshootDecay*s.overshoot + min(actual/a.start-1, maxOvershoot)
		s.overshoots = overshootDecay*s.overshoots + 1
	}
}

func (t *tally) score(a *answer, actual, typicalUse float64) {
	for i, risk := range tallyRisks {
		countMiss(&t.upper[i], actual > a.upper(risk, t))
		if a.target.hasLadder() {
			countMiss(&t.grant[i], actual > a.firstGrant(Settings{FailureShare: risk}, t))
		}
	}
	if a.target.hasLadder() {
		countMiss(&t.weighed, actual > a.firstGrant(Settings{TypicalUse: typicalUse}, t))
	}
	t.add(a.point, actual)
}

// floor is the least bound or grant while samples are few.
func (a *answer) floor() float64 {
	if n := int(a.history); n <= len(earlyMargins) {
		return earlyMargins[n-1] * a.near[len(a.near)-1].value
	}
	return 0
}

func (a *answer) upper(risk float64, t *tally) float64 {
	return max(a.bound(t.upper.corrected(risk, t.weight)), a.point, a.floor())
}

func (a *answer) firstGrant(s Settings, t *tally) float64 {
	var first int
	switch {
	case a.target == CPU:
		return max(a.quantile(cpuQuantile), leastCores)
	case a.target == Disk && s.FailureShare == 0:
		first = a.cheapest(0, defaultFailureShare)
	case s.FailureShare == 0:
		first = a.weighed(s.TypicalUse, a.history)
	default:
		first = a.cheapest(0, t.grant.corrected(s.FailureShare, t.weight))
	}
	if grant := max(a.steps[first].value*(1+rungMargin), a.floor()); grant > 0 {
		return grant
	}
	return 1
}

// leastCores is the smallest request that Kubernetes can state.
const leastCores = 0.001

func (a *answer) estimate(task *record, s Settings, t *tally) Estimate {
	e := Estimate{Point: a.point, Upper: a.upper(1-s.Quantile, t)}
	number := e.Point
	if a.target.hasLadder() {
		number = a.firstGrant(s, t)
		e.Ladder = a.ladder(number)
	}
	e.Rule = Rule{Kind: a.view.kind, From: math.Inf(-1), To: math.Inf(1), Intercept: number, Samples: len(a.near)}
	if a.trend.slope > 0 {
		e.Rule.Slope = a.trend.slope * number / a.trend.at(task.input)
		e.Rule.Intercept -= e.Rule.Slope * task.input
	}
	return e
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
