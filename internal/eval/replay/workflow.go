package replay

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/trace"
)

// The regression tree's three processes, and the baseline for point estimates.
const (
	// MethodOffline estimates before the run, so estimated outputs feed estimated inputs.
	MethodOffline = "offline"
	// MethodOnlineMean estimates from real inputs, with the mean of an uncorrelated subset.
	MethodOnlineMean = "online-m"
	// MethodOnlineDraw estimates from real inputs, with a draw for an uncorrelated subset.
	MethodOnlineDraw = "online-p"
	// MethodRatio is a ratio to input size where they correlate, and else the type's mean.
	MethodRatio = "ratio"
)

// workflowSlots is the size of the paper's cluster.
const workflowSlots = 16

var workflowTargets = []estimator.Target{
	estimator.Runtime, estimator.Output, estimator.Memory, estimator.CPU, estimator.Disk,
}

// WorkflowOptions are the choices for Workflow.
type WorkflowOptions struct {
	Options
	// Threshold is the least |ρ| at which the tree and the baseline use a ratio.
	Threshold float64
	// Parameter finds a workflow parameter's value in a run's name, for the paper's
	// sensitivity analysis. It may be nil.
	Parameter *regexp.Regexp
}

// WorkflowMethods lists the methods that Workflow replays by default.
func WorkflowMethods() []string {
	return []string{string(estimator.Auto), MethodOffline, MethodOnlineMean, MethodOnlineDraw, MethodRatio}
}

// FitsWorkflow returns nil, or says what a trace lacks for Workflow.
func FitsWorkflow(t *trace.Trace) error {
	for i := range t.Records {
		r := &t.Records[i]
		if slices.ContainsFunc(workflowTargets, func(target estimator.Target) bool { return measured(r, target) }) {
			return nil
		}
	}
	return errors.New("no task has a runtime, an output size, or a peak memory, CPU or disk use")
}

// Workflow leaves each run out in turn, learns from the application's other runs, and
// scores the point estimates for its tasks. Beyond maxFolds runs, several are left out together.
func Workflow(ctx context.Context, traces []*trace.Trace, opts WorkflowOptions) ([]Result, error) {
	for _, method := range opts.Methods {
		if !slices.Contains(WorkflowMethods(), method) && !runsInCluster(method) {
			return nil, fmt.Errorf("unknown workflow method %q", method)
		}
	}
	apps := Applications(traces)
	for _, app := range apps {
		opts.Progress.Expect(len(app.Records) * len(opts.Methods))
		if slices.ContainsFunc(opts.Methods, runsInCluster) {
			opts.Progress.Expect(app.historySteps(app.folds(opts.Paper)))
		}
		if opts.Paper {
			opts.Progress.Expect(len(app.Records) * len(sensitivityThresholds))
		}
	}
	return Map(ctx, apps, func(ctx context.Context, app *Application) (Result, error) {
		scores, err := crossValidate(ctx, app, opts)
		if err != nil {
			return Result{}, fmt.Errorf("%s: %w", app.Label(), err)
		}
		result := Result{Kind: KindWorkflow, Trace: app.Name, Synthetic: app.Synthetic, Scores: scores}
		result.Tables = []Table{workflowTable(app, result, opts)}
		if opts.Paper {
			tables, err := paperTables(ctx, app, result, opts)
			if err != nil {
				return Result{}, err
			}
			result.Tables = append(result.Tables, tables...)
		}
		if opts.ScoresOnly {
			for i := range result.Scores {
				result.Scores[i].Predictions = nil
			}
		}
		return result, nil
	})
}

// crossValidation is the replay of one application. Its goroutines each fill in the
// predictions of different runs.
type crossValidation struct {
	app     *Application
	opts    WorkflowOptions
	targets []estimator.Target
	// folds holds the runs that are left out together, as positions in app.runs.
	folds [][]int
	// timelines holds each run's events.
	timelines   [][]event
	predictions map[string]*[estimator.NumTargets][]Prediction
}

func crossValidate(ctx context.Context, app *Application, opts WorkflowOptions) ([]Score, error) {
	v := crossValidation{
		app: app, opts: opts, targets: app.recorded(workflowTargets), folds: app.folds(opts.Paper),
		predictions: map[string]*[estimator.NumTargets][]Prediction{},
	}
	for _, run := range app.runs {
		events, err := app.timeline([][]int{run}, workflowSlots)
		if err != nil {
			return nil, err
		}
		v.timelines = append(v.timelines, events)
	}
	for _, method := range opts.Methods {
		v.predictions[method] = &[estimator.NumTargets][]Prediction{}
		for _, target := range v.targets {
			v.predictions[method][target] = make([]Prediction, len(app.Records))
		}
	}
	families := []func(context.Context) error{v.replayProfiles, v.replayTrees}
	if err := each(ctx, families, func(ctx context.Context, run func(context.Context) error) error { return run(ctx) }); err != nil {
		return nil, err
	}
	scores := []Score{}
	for _, method := range opts.Methods {
		for _, target := range v.targets {
			scores = append(scores, scorePoints(method, target, withoutGaps(v.predictions[method][target])))
		}
	}
	return scores, nil
}

// chosen returns those of the methods that were asked for.
func (v *crossValidation) chosen(methods ...string) []string {
	return slices.DeleteFunc(slices.Clone(methods), func(method string) bool { return v.predictions[method] == nil })
}

// record keeps an estimate for a task that measured the target. A measurement of zero is
// not scored, since it is mostly one too small for the engine to record.
func (v *crossValidation) record(method string, target estimator.Target, task int, estimate float64, known bool) {
	r := v.app.Records[task]
	if actual := r.Measures[target]; actual.Certainty == estimator.Exact {
		v.predictions[method][target][task] = Prediction{
			Record: r, Estimate: estimate, Known: known, Actual: actual.Value, Scored: actual.Value > 0,
		}
	}
}

func workflowTable(app *Application, result Result, opts WorkflowOptions) Table {
	table := Table{
		Title:   "Error: sum of absolute errors over sum of true values",
		Columns: []string{"method"},
		Note:    fmt.Sprintf("%d tasks in %d runs, left out in %d turns.", len(app.Records), len(app.runs), len(app.folds(opts.Paper))),
	}
	if len(app.runs) == 1 {
		table.Note = "There is only one run, so only methods that learn as it goes have estimates."
	}
	targets := app.recorded(workflowTargets)
	for _, target := range targets {
		table.Columns = append(table.Columns, target.String())
	}
	for _, method := range opts.Methods {
		row := []Cell{Text(method)}
		for _, target := range targets {
			row = append(row, errorCell(result, method, target))
		}
		table.Add(row...)
	}
	return table
}

func errorCell(result Result, method string, target estimator.Target) Cell {
	score, _ := result.Find(method, target)
	if !score.answered() {
		return Absent()
	}
	return Percent(score.Point.Error)
}
