package replay

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/trace"
)

// event is the start or the end of the task at a position in Application.Records.
type event struct {
	task int
	// start is when the task starts, in seconds after the first of its timeline or run.
	start float64
	ends  bool
}

// observation returns the task as a cluster would have recorded it, handed in at the moment
// it was sized. The clock starts at one, since zero would mean that the moment is unknown.
func (a *Application) observation(e event) estimator.Observation {
	o := a.Records[e.task].Observation
	o.Submitted = 1 + e.start
	return o
}

// sameMoment, in seconds, absorbs the rounding in start + runtime.
const sameMoment = 1e-6

// timeline puts the events of some runs in order. Runs with start times share one clock.
// Each of the others follows them, scheduled on so many slots.
func (a *Application) timeline(runs [][]int, slots int) ([]event, error) {
	var spans []span
	var scheduled []event
	for _, run := range runs {
		if slices.ContainsFunc(run, func(i int) bool { return a.Records[i].StartKnown }) {
			spans = a.appendSpans(spans, run)
			continue
		}
		events, err := a.schedule(run, slots)
		if err != nil {
			return nil, err
		}
		scheduled = append(scheduled, events...)
	}
	return append(interleave(spans), scheduled...), nil
}

type span struct {
	task       int
	start, end float64
}

// appendSpans takes a task with no start to have started with its run, and one with no
// end to have ended with it, so that a gap in the trace never reveals anything early.
func (a *Application) appendSpans(spans []span, run []int) []span {
	first, last := math.Inf(1), math.Inf(-1)
	for _, i := range run {
		if r := a.Records[i]; r.StartKnown {
			first, last = min(first, r.Start), max(last, r.Start+r.Measures[estimator.Runtime].Value)
		}
	}
	for _, i := range run {
		s, r := span{i, first, last}, a.Records[i]
		if r.StartKnown {
			s.start = r.Start
			if runtime := r.Measures[estimator.Runtime]; runtime.Certainty != estimator.Missing {
				s.end = r.Start + runtime.Value
			}
		}
		spans = append(spans, s)
	}
	return spans
}

// interleave lets tasks that start together start in file order. A task that ends as
// another starts has ended.
func interleave(spans []span) []event {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.task, b.task)) })
	events := make([]event, 0, 2*len(spans))
	var running agenda
	endUntil := func(moment float64) {
		for running.due(moment) {
			s := spans[running.next().item]
			events = append(events, event{s.task, s.start - spans[0].start, true})
		}
	}
	for i, s := range spans {
		endUntil(s.start + sameMoment)
		events = append(events, event{s.task, s.start - spans[0].start, false})
		running.add(s.end, i)
	}
	endUntil(math.Inf(1))
	return events
}

// schedule starts the ready tasks of one run in file order, whenever a slot is free.
func (a *Application) schedule(run []int, slots int) ([]event, error) {
	var ready, running agenda
	children, waiting := make([][]int, len(run)), make([]int, len(run))
	for child, parents := range a.parents(run) {
		for _, parent := range parents {
			children[parent] = append(children[parent], child)
		}
		if waiting[child] = len(parents); len(parents) == 0 {
			ready.add(0, child)
		}
	}
	events, starts := make([]event, 0, 2*len(run)), make([]float64, len(run))
	for now := 0.0; ready.Len() > 0 || running.Len() > 0; {
		for ready.Len() > 0 && running.Len() < slots {
			i := ready.next().item
			events, starts[i] = append(events, event{run[i], now, false}), now
			running.add(now+a.Records[run[i]].Measures[estimator.Runtime].Value, i)
		}
		for now = running[0].at; running.due(now); {
			i := running.next().item
			events = append(events, event{run[i], starts[i], true})
			for _, child := range children[i] {
				if waiting[child]--; waiting[child] == 0 {
					ready.add(0, child)
				}
			}
		}
	}
	if stuck := slices.IndexFunc(waiting, func(n int) bool { return n > 0 }); stuck >= 0 {
		r := a.Records[run[stuck]]
		return nil, fmt.Errorf("run %q: task %q waits on a cycle of dependencies", r.Run, r.ID)
	}
	return events, nil
}

// parents returns each task's parents, as positions in the run. Those that the trace
// does not hold are left out.
func (a *Application) parents(run []int) [][]int {
	positions := make(map[string]int, len(run))
	for position, i := range run {
		positions[a.Records[i].ID] = position
	}
	parents := make([][]int, len(run))
	for child, i := range run {
		for _, id := range a.Records[i].Parents {
			if parent, ok := positions[id]; ok {
				parents[child] = append(parents[child], parent)
			}
		}
	}
	return parents
}

// eachTimeline replays the traces' applications side by side, each as its runs happened.
func eachTimeline(
	ctx context.Context, traces []*trace.Trace, opts Options, replay func(context.Context, *Application, []event) (Result, error),
) ([]Result, error) {
	apps := Applications(traces)
	for _, app := range apps {
		opts.Progress.Expect(len(app.Records) * len(opts.Methods))
	}
	return Map(ctx, apps, func(ctx context.Context, app *Application) (Result, error) {
		events, err := app.timeline(app.runs, 1)
		if err != nil {
			return Result{}, fmt.Errorf("%s: %w", app.Label(), err)
		}
		return replay(ctx, app, events)
	})
}
