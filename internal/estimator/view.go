package estimator

import (
	"math"

	"snug.dev/snug/internal/estimator/templates"
)

// A view is one opinion on which past tasks resemble a new one. A past task weighs
//
//	likeness / ((1 + distance/tolerance) × (1 + age/memory))²
//
// where distance is the difference of log input sizes, and age counts the tasks since. So
// it weighs a quarter at an age of memory, or with a size that is off by tolerance (0.001 is 0.1%).
type view struct {
	kind              string
	tolerance, memory float64
	// otherRun weighs a task from another run against one from this run.
	otherRun float64
	// fit finds the trend along which past values move to the new input size, if they do.
	fit func([]neighbour) trend
	// byTemplate keeps only the tasks that are similar under the weighted templates' choice.
	byTemplate bool
	// doubt counts against the view's bounds while samples are few: after this many,
	// its loss counts double.
	doubt float64
}

// The views, in the order of their stored scores. The first wins a tie.
const (
	lineView = iota
	ratioView
	nearestView
	recentView
	historyView
	numViews
)

var views = [numViews]view{
	lineView:    {kind: "line", tolerance: 1, memory: 100, otherRun: 1, fit: fitLine},
	ratioView:   {kind: "ratio", tolerance: 0.001, memory: 300, otherRun: 1, fit: fitProportion, doubt: 20},
	nearestView: {kind: "nearest", tolerance: 0.00001, memory: 1000, otherRun: 1, doubt: 40},
	recentView:  {kind: "recent", tolerance: 0.2, memory: 4, otherRun: 0.1, doubt: 20},
	historyView: {kind: "history", tolerance: 2, memory: 200, otherRun: 1, byTemplate: true, doubt: 20},
}

const (
	// A task with other parameters weighs little, and one of another user, site or queue less than usual.
	otherParameters = 0.01
	otherPlace      = 0.2
)

// weigh gives each kept record its weight: negative for a lower bound, and zero
// without a measure. It returns the greatest.
func (v *view) weigh(q question, weights []float64) (heaviest float64) {
	if len(q.kept) == 0 {
		return 0
	}
	newest, perSize, perAge := q.kept[len(q.kept)-1].serial, 1/v.tolerance, 1/v.memory
	target, size, sharedSize := q.target, q.task.size, q.task.sharedSize
	var last *Task
	var likeness float64
	for i, r := range q.kept {
		certainty := r.certainty[target]
		if certainty == Missing || certainty == AtLeast && r.settled {
			continue
		}
		if r.common != last {
			last, likeness = r.common, v.likeness(r.common, q.task.common, q.template)
		}
		if likeness == 0 {
			continue
		}
		distance := math.Abs(r.size-size) + math.Abs(r.sharedSize-sharedSize)
		d := (1 + distance*perSize) * (1 + float64(int64(newest-r.serial))*perAge)
		weight := likeness / (d * d)
		if certainty == AtLeast {
			weight = -weight
		} else if weight > heaviest {
			heaviest = weight
		}
		weights[i] = weight
	}
	return heaviest
}

// likeness is the part of a weight that comes from characteristics.
func (v *view) likeness(past, task *Task, template templates.Template) float64 {
	shared, weight := agreement(past, task), 1.0
	if past.Run != task.Run {
		weight = v.otherRun
	}
	switch {
	case v.byTemplate && !template.Within(shared):
		return 0
	case v.byTemplate:
		return weight
	case !templates.ByParameters.Within(shared):
		return weight * otherParameters
	case !(templates.ByUser | templates.BySite | templates.ByQueue).Within(shared):
		return weight * otherPlace
	}
	return weight
}
