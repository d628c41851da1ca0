package plan

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/sizing"
)

// itemsSampled is how many of a task's remaining items stand for all of them.
const itemsSampled = 8

// outlook is what is expected of a task's remaining items.
type outlook struct {
	// items is the task's total, which is a guess until its fan-out is known.
	items, remaining int
	// hasHistory is false if nothing is known about the task type's time.
	hasHistory bool
	// typical is the mean over the remaining items.
	typical v1alpha1.Needs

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
		t.outlook = outlook{items: total, remaining: max(0, total-t.succeeded.Len())}
		if t.outlook.remaining > 0 && total <= maxItems {
			r.sampleItems(t)
		}
	}
}

// guessTotal divides what the lister is expected to leave by the usual size of an entry.
func (t *task) guessTotal() int {
	if t.Origin != t.Task {
		return t.of(t.Origin).outlook.items * t.Width()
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
	n := min(itemsSampled, o.remaining)
	var sums estimator.Amounts
	var has [estimator.NumTargets]bool
	input := known(0)
	for k := range n {
		// items run in order, so those that remain are at the end, give or take a few.
		task := r.describe(t, o.items-o.remaining+(2*k+1)*o.remaining/(2*n)).Task()
		input = input.plus(amount{task.InputBytes, task.InputKnown})
		for _, target := range []estimator.Target{estimator.Runtime, estimator.Memory, estimator.Output} {
			estimate, ok := t.sizer.Profile.Estimate(task, target, t.sizer.Settings())
			sums[target], has[target] = sums[target]+estimate.Point/float64(n), ok
		}
		length := t.length(task)
		o.mean, o.longest = o.mean.plus(length.times(1/float64(n))), o.longest.atLeast(length)
	}
	o.hasHistory, o.output = has[estimator.Runtime], amount{sums[estimator.Output], has[estimator.Output]}
	o.typical = needsOf(input.times(1/float64(n)), amount{sums[estimator.Memory], has[estimator.Memory]}, o.output)
	o.typical.RuntimeMilliseconds = sizing.Seconds(sums[estimator.Runtime]).Milliseconds()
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
