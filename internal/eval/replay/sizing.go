package replay

import (
	"context"
	"errors"
	"slices"

	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/eval/baseline"
	"snug.dev/snug/internal/trace"
)

// MethodDeclared grants what the task's author asked for.
const MethodDeclared = "declared"

// sizingWarmUp is how many tasks of a type must have ended before the next is scored.
const sizingWarmUp = 5

var sizingTargets = []estimator.Target{estimator.Memory, estimator.CPU, estimator.Disk}

// SizingOptions are the choices for Sizing.
type SizingOptions struct {
	Options
	// FailureShare is the tolerated share of tasks that outgrow their first grant, or
	// zero for each method's default. The baselines take no such setting.
	FailureShare float64
}

// SizingMethods lists the methods that Sizing replays.
func SizingMethods() []string { return slices.Concat(profileMethods, SizingBaselines()) }

// SizingBaselines lists those of SizingMethods that the operator does not have.
func SizingBaselines() []string { return append([]string{MethodDeclared}, baseline.Names()...) }

// FitsSizing returns nil, or says what a trace lacks for Sizing.
func FitsSizing(t *trace.Trace) error {
	for i := range t.Records {
		r := &t.Records[i]
		sized := slices.ContainsFunc(sizingTargets, func(target estimator.Target) bool { return measured(r, target) })
		if sized && r.Measures[estimator.Runtime].Certainty != estimator.Missing {
			return nil
		}
	}
	return errors.New("no task has both a runtime and a peak memory, CPU or disk use")
}

// Sizing gives each task a ladder of grants at its start, and scores what they waste.
// Where a trace has no start times, its tasks follow one another.
func Sizing(ctx context.Context, traces []*trace.Trace, opts SizingOptions) ([]Result, error) {
	return eachTimeline(ctx, traces, opts.Options, func(ctx context.Context, app *Application, events []event) (Result, error) {
		types := app.timelinesByType(events)
		scores, err := Map(ctx, opts.Methods, func(ctx context.Context, method string) ([]Score, error) {
			return replaySizing(ctx, app, types, method, opts)
		})
		result := Result{Kind: KindSizing, Trace: app.Name, Synthetic: app.Synthetic}
		result.Scores = append([]Score{}, slices.Concat(scores...)...)
		result.Tables = sizingTables(result)
		return result, err
	})
}

// replaySizing is one method's pass over one application. Its task types are replayed side by side.
func replaySizing(ctx context.Context, app *Application, types typeTimelines, method string, opts SizingOptions) ([]Score, error) {
	_, targets, err := newSizer(method, opts.FailureShare)
	if err != nil {
		return nil, err
	}
	targets = app.recorded(targets)
	var predictions [estimator.NumTargets][]Prediction
	for _, target := range targets {
		if !opts.ScoresOnly {
			predictions[target] = make([]Prediction, len(app.Records))
		}
	}
	parts, err := Map(ctx, types.events, func(ctx context.Context, positions []int32) ([]Score, error) {
		sizer, _, _ := newSizer(method, opts.FailureShare)
		s := sizingReplay{app: app, sizer: sizer, targets: targets, running: map[int][]Prediction{}, predictions: &predictions}
		for _, target := range targets {
			s.scores = append(s.scores, ScoreGrants(method, target, nil, nil))
		}
		for _, position := range positions {
			if e := types.all[position]; e.ends {
				s.end(e)
			} else if opts.Progress.Advance(1); ctx.Err() == nil {
				s.start(e, types.typicalUse[e.task])
			} else {
				return nil, ctx.Err()
			}
		}
		for i, target := range targets {
			s.scores[i].Rules = sizer.rules(target)
		}
		return s.scores, nil
	})
	if err != nil {
		return nil, err
	}
	var scores []Score
	for i, target := range targets {
		score := ScoreGrants(method, target, nil, nil)
		for _, part := range parts {
			score.addGrantScore(part[i])
		}
		score.Predictions = withoutGaps(predictions[target])
		if method != MethodDeclared || app.declares(target) {
			scores = append(scores, score)
		}
	}
	return scores, nil
}

// withoutGaps drops the places of tasks that did not measure the target.
func withoutGaps(predictions []Prediction) []Prediction {
	return slices.DeleteFunc(predictions, func(p Prediction) bool { return p.Record == nil })
}

// declares reports whether some task that measured the target also asked for it.
func (a *Application) declares(target estimator.Target) bool {
	return slices.ContainsFunc(a.Records, func(r *trace.Record) bool {
		return r.Measures[target].Certainty == estimator.Exact && r.Declared[target] > 0
	})
}

// sizingReplay is one method's pass over one task type.
type sizingReplay struct {
	app     *Application
	sizer   sizer
	targets []estimator.Target
	// scores, and the predictions of each running task, are in the order of targets.
	scores  []Score
	running map[int][]Prediction
	// ended counts the samples.
	ended [estimator.NumTargets]int
	// predictions has a place for each of the application's tasks, or none if they are not kept.
	predictions *[estimator.NumTargets][]Prediction
}

func (s *sizingReplay) start(e event, typicalUse float64) {
	r, task := s.app.Records[e.task], s.app.observation(e).Task
	s.running[e.task] = make([]Prediction, len(s.targets))
	for i, target := range s.targets {
		if r.Measures[target].Certainty != estimator.Exact {
			continue
		}
		p := s.sizer.size(task, target, r.Measures[target].Value, typicalUse)
		p.Record, p.Actual = r, r.Measures[target].Value
		timed := r.Measures[estimator.Runtime].Certainty != estimator.Missing
		p.Scored = timed && len(p.Grants) > 0 && s.ended[target] >= sizingWarmUp
		s.scores[i].addGrants(p, target)
		if s.running[e.task][i] = p; s.predictions[target] != nil {
			s.predictions[target][e.task] = p
		}
	}
}

// end tells the method what a cluster would have: a lower bound for each attempt that
// was killed, then the attempt that fitted.
func (s *sizingReplay) end(e event) {
	final := s.app.observation(e)
	for i, p := range s.running[e.task] {
		if p.Record == nil {
			continue
		}
		target := s.targets[i]
		if s.ended[target]++; len(p.Grants) == 0 {
			continue
		}
		failed, held := attempts(p.Grants, target)
		for _, grant := range failed {
			s.sizer.observe(killedAt(final.Task, target, grant))
		}
		final.Granted[target] = held
	}
	delete(s.running, e.task)
	s.sizer.observe(final)
}

// climb returns the rungs up to the first that holds need. Past the ladder they double.
func climb(ladder []float64, need float64, target estimator.Target) []float64 {
	if len(ladder) == 0 {
		return nil
	}
	if fits := slices.IndexFunc(ladder, func(rung float64) bool { return rung >= need }); fits >= 0 {
		return slices.Clone(ladder[:fits+1])
	}
	// Doubling starts from no less than a mebibyte or a millicore, or zero would never grow.
	least := float64(1 << 20)
	if target == estimator.CPU {
		least = 0.001
	}
	grants := slices.Clone(ladder)
	for rung := ladder[len(ladder)-1]; rung < need; {
		rung = 2 * max(rung, least)
		grants = append(grants, rung)
	}
	return grants
}

// attempts returns the grants under which a task was killed, and the one under which it
// finished. A task that is short of CPU is not killed, so it keeps its first.
func attempts(grants []float64, target estimator.Target) (failed []float64, held float64) {
	last := len(grants) - 1
	if target == estimator.CPU {
		last = 0
	}
	return grants[:last], grants[last]
}
