package plan

import (
	"math"
	"time"

	"gonum.org/v1/gonum/stat"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/sizing"
)

// itemsSampled is how many of a task's remaining items stand for all of them.
const itemsSampled = 8

// Outlook is what is expected of a task's remaining items.
type Outlook struct {
	// Items is the task's total, which is a guess until its fan-out is known.
	Items, Remaining int
	// HasHistory is false if nothing is known about the task type's time.
	HasHistory bool
	// Typical is the mean over the remaining items.
	Typical v1alpha1.Needs

	output amount
	// mean and longest are times from an item's release to its finish.
	mean, longest span
}

// span is a length of time in seconds: the best guess, and an upper bound.
type span struct{ likely, latest float64 }

func (s span) plus(o span) span { return span{s.likely + o.likely, s.latest + o.latest} }

func (s span) times(n float64) span { return span{s.likely * n, s.latest * n} }

func (s span) atLeast(o span) span { return span{max(s.likely, o.likely), max(s.latest, o.latest)} }

// lookAhead lets estimates flow down the graph, starting from the outputs that exist.
func (r *Run) lookAhead() {
	for _, t := range r.tasks {
		total, counted := t.total()
		if !counted {
			total = t.guessTotal()
		}
		t.outlook = Outlook{Items: total, Remaining: max(0, total-t.succeeded.Len())}
		if t.outlook.Remaining > 0 && total <= maxItems {
			r.sampleItems(t)
		}
	}
}

// guessTotal divides what the lister is expected to leave by the usual size of an entry.
func (t *task) guessTotal() int {
	if t.Origin != t.Task {
		return t.of(t.Origin).outlook.Items * t.Width()
	}
	var sizes []float64
	for _, o := range t.sizer.Profile.Observations() {
		if o.InputKnown {
			sizes = append(sizes, o.InputBytes)
		}
	}
	output := t.of(t.Source).totalOutput()
	if count := output.bytes / stat.Mean(sizes, nil); output.known && count >= 1 && count <= maxItems {
		return int(math.Round(count))
	}
	return 1
}

func (r *Run) sampleItems(t *task) {
	o := &t.outlook
	n := min(itemsSampled, o.Remaining)
	var sums estimator.Amounts
	var has [estimator.NumTargets]bool
	input := known(0)
	for k := range n {
		// Items run in order, so those that remain are at the end, give or take a few.
		task := r.describe(t, o.Items-o.Remaining+(2*k+1)*o.Remaining/(2*n)).Task()
		input = input.plus(amount{task.InputBytes, task.InputKnown})
		for _, target := range []estimator.Target{estimator.Runtime, estimator.Memory, estimator.Output} {
			estimate, ok := t.sizer.Profile.Estimate(task, target, t.sizer.Settings())
			sums[target], has[target] = sums[target]+estimate.Point/float64(n), ok
		}
		length := t.length(task)
		o.mean, o.longest = o.mean.plus(length.times(1/float64(n))), o.longest.atLeast(length)
	}
	o.HasHistory, o.output = has[estimator.Runtime], amount{sums[estimator.Output], has[estimator.Output]}
	o.Typical = needsOf(input.times(1/float64(n)), amount{sums[estimator.Memory], has[estimator.Memory]}, o.output)
	o.Typical.RuntimeMilliseconds = sizing.Seconds(sums[estimator.Runtime]).Milliseconds()
}

// length is the time from an item's release to its accepted result.
func (t *task) length(task estimator.Task) span {
	var length span
	for _, target := range []estimator.Target{estimator.Distribution, estimator.Progress, estimator.Validation} {
		length = length.plus(t.delay(task, target))
	}
	return length
}

func (t *task) delay(task estimator.Task, target estimator.Target) span {
	estimate, ok := t.sizer.Profile.Estimate(task, target, t.sizer.Settings())
	if !ok || target == estimator.Validation && t.replicas() == 1 {
		return span{}
	}
	bound, _ := t.sizer.Delay(task, target)
	return span{estimate.Point, max(estimate.Point, bound.Bound.Seconds())}
}

func needsOf(input, memory, output amount) v1alpha1.Needs {
	var needs v1alpha1.Needs
	if input.known {
		needs.Input = sizing.BytesQuantity(sizing.Whole(input.bytes))
	}
	if memory.known {
		needs.Memory = sizing.BytesQuantity(sizing.Whole(memory.bytes))
	}
	if output.known {
		needs.Output = sizing.BytesQuantity(sizing.Whole(output.bytes))
	}
	return needs
}

// forecast is the longer of the critical path and of all the work spread over the slots.
// It is nil while no remaining task has any history.
func (r *Run) forecast() *v1alpha1.Forecast {
	var forecast v1alpha1.Forecast
	var work, path span
	slots := float64(r.parallelism())
	ends := make([]span, len(r.tasks))
	for i, t := range r.tasks {
		o := t.outlook
		if o.Remaining > 0 && !o.HasHistory {
			forecast.TasksWithoutHistory++
		}
		var elapsed time.Duration
		for _, it := range t.items {
			if live := it.live(); len(live) > 0 {
				elapsed += min(live[0].Elapsed(r.seen.Now), sizing.Seconds(o.mean.likely))
			}
		}
		left := o.mean.times(float64(o.Remaining)).plus(span{-elapsed.Seconds(), -elapsed.Seconds()})
		for _, parent := range t.Parents() {
			ends[i] = ends[i].atLeast(ends[parent.Position])
		}
		ends[i] = ends[i].plus(left.times(1 / max(1, min(slots, float64(o.Remaining)))))
		work, path = work.plus(left), path.atLeast(ends[i])
	}
	if work.latest == 0 {
		return nil
	}
	total := path.atLeast(work.times(1 / slots))
	forecast.FinishTime = *stamp(r.seen.Now.Add(sizing.Seconds(total.likely) + time.Second))
	forecast.LatestFinishTime = *stamp(r.seen.Now.Add(sizing.Seconds(total.latest) + time.Second))
	return &forecast
}
