package replay

import (
	"context"
	"errors"
	"math"
	"slices"

	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/eval/joblog"
	"snug.dev/snug/internal/trace"
)

// WalltimeOptions are the choices for Walltime.
type WalltimeOptions struct {
	Options
	Templates joblog.TemplateSettings
}

// WalltimeMethods lists the methods that Walltime replays.
func WalltimeMethods() []string {
	return []string{
		string(estimator.Auto), string(joblog.Weighted), string(joblog.Dynamic),
		string(joblog.Gibbons), string(joblog.LastTwo),
	}
}

// FitsWalltime returns nil, or says what a trace lacks for Walltime.
func FitsWalltime(t *trace.Trace) error {
	for i := range t.Records {
		if r := &t.Records[i]; timed(r) && hasWalltime(r) {
			return nil
		}
	}
	return errors.New("no job has both a positive runtime and a time of submission or start")
}

// hasWalltime admits failed and stopped jobs too: a scheduler needs the time that a job holds its nodes.
func hasWalltime(r *trace.Record) bool { return r.Measures[estimator.Runtime].Value > 0 }

// Walltime estimates each job's runtime when it is submitted. Each trace is a system of its own.
func Walltime(ctx context.Context, traces []*trace.Trace, opts WalltimeOptions) ([]Result, error) {
	return Map(ctx, traces, func(ctx context.Context, t *trace.Trace) (Result, error) {
		jobs := jobsBy(t, submittedAt, hasWalltime)
		opts.Progress.Expect(len(jobs) * len(opts.Methods))
		passes, err := Map(ctx, opts.Methods, func(ctx context.Context, method string) (*walltimePass, error) {
			return replayWalltime(ctx, jobs, method, opts)
		})
		if err != nil {
			return Result{}, err
		}
		result := Result{Kind: KindWalltime, Trace: t.Name, Synthetic: t.Synthetic, Tables: []Table{walltimeTable(passes)}}
		for _, pass := range passes {
			result.Scores = append(result.Scores, Score{
				Method: pass.method, Target: estimator.Runtime.String(), Tasks: pass.all.jobs,
				Point: &PointScore{Error: pass.all.share()}, Predictions: pass.predictions,
			})
		}
		if opts.Paper {
			result.Tables = append(result.Tables, templateTables(passes)...)
		}
		return result, nil
	})
}

// walltimePass is one method's record over one log.
type walltimePass struct {
	method      string
	predictions []Prediction
	all         walltimeErrors
	unanswered  int
	// byRule covers the jobs with a name and a user, as the paper's cleaned log did.
	byRule map[string]*walltimeErrors
}

type walltimeErrors struct {
	jobs          int
	missed, total float64
}

func (e *walltimeErrors) add(p Prediction) {
	e.jobs, e.missed, e.total = e.jobs+1, e.missed+p.miss(), e.total+p.Actual
}

func (e *walltimeErrors) share() float64 { return e.missed / e.total }

func replayWalltime(ctx context.Context, jobs []*trace.Record, name string, opts WalltimeOptions) (*walltimePass, error) {
	method, err := joblog.NewWalltimeMethod(estimator.Method(name), opts.Templates)
	if err != nil {
		return nil, err
	}
	pass := &walltimePass{method: name, byRule: map[string]*walltimeErrors{}}
	if !opts.ScoresOnly {
		pass.predictions = make([]Prediction, 0, len(jobs))
	}
	// A job's end joins the agenda after its estimate, so even one that ends at once
	// is seen only by the jobs that were submitted after it.
	var coming agenda
	open := map[int]joblog.Job{}
	for i, r := range jobs {
		if err := opts.pace(ctx, i, len(jobs)); err != nil {
			return nil, err
		}
		for coming.due(submittedAt(r)) {
			next := coming.next()
			open[next.item].Ended(next.at, jobs[next.item].Measures[estimator.Runtime].Value)
			delete(open, next.item)
		}
		job := method.Submit(&r.Task, submittedAt(r))
		open[i] = job
		coming.add(startedAt(r)+heldFor(r), i)
		pass.record(r, job)
	}
	return pass, nil
}

func (w *walltimePass) record(r *trace.Record, job joblog.Job) {
	p := Prediction{
		Record: r, Estimate: job.Seconds, Known: job.Rule != "",
		Actual: r.Measures[estimator.Runtime].Value, Scored: true,
	}
	w.all.add(p)
	if w.predictions != nil {
		w.predictions = append(w.predictions, p)
	}
	if !p.Known {
		w.unanswered++
	} else if r.User != "" && !estimator.IsDefaultJobName(r.Type) {
		if w.byRule[job.Rule] == nil {
			w.byRule[job.Rule] = &walltimeErrors{}
		}
		w.byRule[job.Rule].add(p)
	}
}

func walltimeTable(passes []*walltimePass) Table {
	table := Table{
		Title:   "Walltime",
		Columns: []string{"method", "error", "vs last-two", "jobs", "no estimate"},
		Note: "Error is the sum of absolute errors over the sum of runtimes; no estimate counts as zero. " +
			"Methods other than auto are snug's renderings of published rules.",
	}
	lastTwo := math.NaN()
	if i := slices.IndexFunc(passes, func(p *walltimePass) bool { return p.method == string(joblog.LastTwo) }); i >= 0 {
		lastTwo = passes[i].all.share()
	}
	for _, p := range passes {
		table.Add(Text(p.method), Percent(p.all.share()), Fixed(p.all.share()/lastTwo, 2), Count(p.all.jobs), Count(p.unanswered))
	}
	return table
}
