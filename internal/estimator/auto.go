package estimator

import (
	"math"

	"snug.dev/snug/internal/estimator/templates"
)

const (
	// A view's losses fade by this factor with each task, so about 200 tasks count.
	lossDecay = 0.995
	// No one task costs a view's bound more than this many times its own value.
	lossCap = 6.0
	// Views are compared once they have this many samples to go by.
	scoredFrom = 3.0
	// With fewer records known at a task's start, views are compared on those known at its end.
	hindsightBelow = 8
	// An input this far, on a log scale (about 10%), above a view's neighbours is bounded by the line view.
	unmetSize = 0.1
	// Overshoots are capped, so that one outlier does not widen every bound, and fade with each new one.
	maxOvershoot   = 0.35
	overshootDecay = 0.975
	// A task is a surprise at this many times its largest neighbour.
	surpriseFactor = 1.25
)

// scoredRisks are the chances of a miss at which a view's bounds are scored.
var scoredRisks = [...]float64{0.2, 0.05, 0.0125}

// viewScore is how a view has fared on one target.
type viewScore struct {
	pointLoss, boundLoss float64
	// overshoot sums by what share tasks passed the start of the tails, and overshoots counts them.
	overshoot, overshoots float64
	// surprises counts the tasks that were far above every neighbour.
	surprises float64
}

// learner is what is known about one target, beside the store.
type learner struct {
	samples float64
	scores  [numViews]viewScore
	levels  templates.Levels
	runaway runaway
	shift   shift
	// auto and weighted are how Auto and WeightedTemplates have fared.
	auto, weighted tally
}

// best returns the views with the least loss for points and for bounds.
func (l *learner) best() (point, bound int) {
	doubted := func(i int) float64 { return l.scores[i].boundLoss * (1 + views[i].doubt/l.samples) }
	for i := range views {
		if l.scores[i].pointLoss < l.scores[point].pointLoss {
			point = i
		}
		if doubted(i) < doubted(bound) {
			bound = i
		}
	}
	return point, bound
}

// forecastWith looks through one view. Its forecast has no neighbours if the view sees no sample.
func (l *learner) forecastWith(v *view, q question, buf *scratch) forecast {
	if v.byTemplate && q.template == 0 {
		q.template, _ = l.chooseTemplate(q)
	}
	return v.forecast(q, buf)
}

// complete adds tails to a forecast, and makes an answer of it.
func (l *learner) complete(f forecast, score *viewScore, q question, buf *scratch) answer {
	t := f.tails(q, l.samples, score)
	return answer{forecast: f, curve: newCurve(f.near, t, buf), tailStart: t.start, point: f.median, history: l.samples, tally: &l.auto}
}

// answerAuto takes the point from one view and the bounds from another.
func (l *learner) answerAuto(q question, buf *scratch) (answer, bool) {
	point, bound := l.best()
	f := l.forecastWith(&views[point], q, buf)
	if len(f.near) == 0 {
		return answer{}, false
	}
	guess, basis := f.median, f.basis
	if bound != point {
		f = l.forecastWith(&views[bound], q, buf)
	}
	if bound != lineView && q.task.size > f.largest+unmetSize {
		bound, f = lineView, views[lineView].forecast(q, buf)
	}
	a := l.complete(f, &l.scores[bound], q, buf)
	a.point, a.basis = guess, basis
	return a, true
}

// learn scores both methods and every view on a sample that the store does not hold
// yet, going by what was known when its task was sized.
func (l *learner) learn(q question, typicalUse float64) {
	actual, buf := q.task.values[q.target], borrowScratch()
	defer scratches.Put(buf)
	known := q
	known.kept = q.kept.before(q.task)

	var all templates.PeersByTemplate
	known.peers(&all)
	known.template, _ = l.levels.Choose(&all)
	if a, ok := l.answerAuto(known, buf); ok {
		a.score(actual)
	}
	if a, ok := l.answerWithTemplate(known, all[known.template], buf); ok {
		a.score(actual)
	}
	if q.target.hasLadder() {
		if d, ok := l.demand(known, Auto); ok {
			d.score(&l.auto, actual, typicalUse)
		}
		if d, ok := l.demand(known, WeightedTemplates); ok {
			d.score(&l.weighted, actual, typicalUse)
		}
	}
	l.levels.Credit(all.FirstSetMeans(), actual)

	if len(known.kept) < hindsightBelow {
		known = q
	}
	if l.samples >= scoredFrom {
		l.scoreViews(known, actual, buf)
	}
}

func (l *learner) scoreViews(q question, actual float64, buf *scratch) {
	for i := range views {
		if f := l.forecastWith(&views[i], q, buf); len(f.near) > 0 {
			a := l.complete(f, &l.scores[i], q, buf)
			l.scores[i].add(&a, actual)
		}
	}
}

// add charges the point's absolute error, and the bounds' pinball loss
// over their risk: a bound pays its excess, or (1 - risk)/risk times its shortfall.
func (s *viewScore) add(a *answer, actual float64) {
	s.pointLoss = lossDecay*s.pointLoss + math.Abs(a.point-actual)
	s.boundLoss *= lossDecay
	for _, risk := range scoredRisks {
		excess := a.bound(risk) - actual
		s.boundLoss += min(max(excess, -excess*(1-risk)/risk), lossCap*actual)
	}
	s.surprises *= 1 - 1/farHistory
	if actual > surpriseFactor*a.near[len(a.near)-1].value {
		s.surprises++
	}
	if actual > a.tailStart && a.tailStart > 0 {
		s.overshoot = overshootDecay*s.overshoot + min(actual/a.tailStart-1, maxOvershoot)
		s.overshoots = overshootDecay*s.overshoots + 1
	}
}
