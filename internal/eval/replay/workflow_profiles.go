package replay

import (
	"context"
	"slices"

	"snug.dev/snug/internal/estimator"
)

// replayProfiles replays the methods that run in a cluster. They share the same
// Profiles, since a method does not affect what one stores.
func (v *crossValidation) replayProfiles(ctx context.Context) error {
	if len(v.chosen(profileMethods...)) == 0 {
		return nil
	}
	return v.leaveOut(ctx, v.folds, profiles{})
}

// leaveOut is given Profiles that have seen every run outside the folds. Each half of the
// folds goes on with a copy that has also seen the other half, so a run is observed about
// log₂(folds) times, where starting afresh for each fold would observe it once for each.
func (v *crossValidation) leaveOut(ctx context.Context, folds [][]int, outside profiles) error {
	if len(folds) == 1 {
		return each(ctx, folds[0], func(ctx context.Context, run int) error {
			return v.replayOnline(ctx, run, outside.cloneFor(v.app, run))
		})
	}
	halves := [2][][]int{folds[:len(folds)/2], folds[len(folds)/2:]}
	return each(ctx, []int{0, 1}, func(ctx context.Context, half int) error {
		known := outside.cloneFor(v.app, slices.Concat(halves[half]...)...)
		for _, run := range slices.Concat(halves[1-half]...) {
			for _, e := range v.timelines[run] {
				if err := ctx.Err(); err != nil {
					return err
				}
				if e.ends && known[v.app.Records[e.task].Type] != nil {
					known.observe(v.app.observation(e))
				}
			}
			v.opts.Progress.Advance(len(v.app.runs[run]))
		}
		return v.leaveOut(ctx, halves[half], known)
	})
}

// historySteps counts the tasks that leaveOut passes as history.
func (a *Application) historySteps(folds [][]int) int {
	if len(folds) < 2 {
		return 0
	}
	steps := a.historySteps(folds[:len(folds)/2]) + a.historySteps(folds[len(folds)/2:])
	for _, run := range slices.Concat(folds...) {
		steps += len(a.runs[run])
	}
	return steps
}

// replayOnline estimates each task of a run as it starts, and observes it as it ends.
func (v *crossValidation) replayOnline(ctx context.Context, run int, known profiles) error {
	methods := v.chosen(profileMethods...)
	for _, e := range v.timelines[run] {
		o := v.app.observation(e)
		if e.ends {
			known.observe(o)
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		for _, method := range methods {
			for _, target := range v.targets {
				estimate, ok := known.estimate(o.Task, target, estimator.Settings{Method: estimator.Method(method)})
				v.record(method, target, e.task, estimate.Point, ok)
			}
		}
		v.opts.Progress.Advance(len(methods))
	}
	return nil
}
