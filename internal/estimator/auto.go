package estimator

import "math"

const (
	// A view's losses fade by these factors with each task.
	pointDecay = 0.98
	boundDecay = 0.995
	boundRisk  = 0.05
	lossPrice  = 1.0
	lossCap    = 6.0
	doubt      = 20.0
	beyond     = 0.1
	scoreAfter = 3.0
	lagged     = 8.0
	// Overshoots are capped, so that one outlier does not widen every bound.
	maxOvershoot   = 0.7
	overshootDecay = 0.95
)

// viewScore is how a view has fared on one target.
type viewScore struct {
	pointLoss, boundLoss float64
	// overshoot sums by what share tasks passed the start of the tails, and overshoots counts them.
	overshoot, overshoots float64
}

// learner is what is known about one target, beside the store.
type learner struct {
	samples  float64
	scores   [numViews]viewScore
	levels   TemplateLevels
	follower follower
	// auto and templates are the records of the two methods that answer through views.
	auto, templates tally
}

// best returns the views with the least loss for points and for bounds.
func (l *learner) best() (point, bound int) {
	handicapped := func(i int) float64 { return l.scores[i].boundLoss * (1 + views[i].handicap*doubt/l.samples) }
	for i, s := range l.scores {
		if views[i].off > 0 {
			continue
		}
		if s.pointLoss < l.scores[point].pointLoss {
			point = i
		}
		if handicapped(i) < handicapped(bound) {
			bound = i
		}
	}
	return point, bound
}

// answerWith answers through one view. It reports false if the view sees no sample.
func (l *learner) answerWith(v *view, score *viewScore, q question, room *scratch) (answer, bool) {
	a := answer{target: q.target, history: l.samples, ceiling: math.Inf(1), tally: &l.auto}
	if v.byTemplate && q.template == 0 {
		q.template, _ = l.chooseTemplate(q)
	}
	if a.forecast = v.forecast(q, room); len(a.near) == 0 {
		return a, false
	}
	a.point, a.basis = a.median, a.forecast.basis(v.name(q.template))
	a.addTails(q.task, q.target, l.samples, score)
	a.curve = a.forecast.curve(room)
	return a, true
}

// answerAuto takes the point from one view and the bounds from another.
func (l *learner) answerAuto(q question, room *scratch) (answer, bool) {
	through := func(i int) (answer, bool) { return l.answerWith(&views[i], &l.scores[i], q, room) }
	point, bound := l.best()
	a, ok := through(point)
	if !ok {
		return a, false
	}
	guess, basis := a.point, a.basis
	if bound != point {
		a, _ = through(bound)
	}
	// A view that has met no input this large is no guide to the bound.
	if bound != lineView && q.task.size > a.largest+beyond {
		a, _ = through(lineView)
	}
	if a.point = guess; !q.target.hasLadder() {
		a.basis = basis
		return a, true
	}
	if q.task.size <= a.largest+math.Ln2 {
		a.ceiling = l.follower.ceiling()
	}
	a.planRetries()
	return a, true
}

// learn scores every view and method on a sample that the store does not hold yet.
func (l *learner) learn(q question, typicalUse float64) {
	actual, room := q.task.values[q.target], borrowScratch()
	defer scratches.Put(room)
	known := q
	known.kept = q.kept.before(q.task)
	if a, ok := l.answerAuto(known, room); ok {
		a.score(actual, typicalUse)
	}
	if a, ok := l.answerTemplates(known, room); ok {
		a.score(actual, typicalUse)
	}
	// At the very start, hindsight is a smaller evil than having nothing to compare.
	if float64(len(known.kept)) < lagged {
		known = q
	}
	for i := 0; i < numViews && l.samples >= scoreAfter; i++ {
		if views[i].off > 0 {
			continue
		}
		if a, ok := l.answerWith(&views[i], &l.scores[i], known, room); ok {
			l.scores[i].add(&a, actual)
		}
	}
	l.creditTemplates(known, actual)
	l.samples++
}

func (s *viewScore) add(a *answer, actual float64) {
	s.pointLoss = pointDecay*s.pointLoss + math.Abs(a.point-actual)
	s.boundLoss *= boundDecay
	for _, risk := range [...]float64{boundRisk * 4, boundRisk, boundRisk / 4} {
		excess := a.bound(risk) - actual
		s.boundLoss += min(max(excess, -excess*lossPrice*(1/risk-1)), lossCap*actual)
	}
	if actual > a.start && a.start > 0 {
		s.overshoot = overshootDecay*s.overshoot + min(actual/a.start-1, maxOvershoot)
		s.overshoots = overshootDecay*s.overshoots + 1
	}
}
