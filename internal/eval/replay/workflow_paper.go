package replay

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/stat"

	"snug.dev/snug/internal/estimator"
)

// paperTargets are the three that the regression tree's paper estimates.
var paperTargets = []estimator.Target{estimator.Runtime, estimator.Output, estimator.Memory}

var sensitivityThresholds = []float64{0.5, 0.6, 0.7, 0.8, 0.9, 0.95}

// paperTables returns the tables of Ferreira da Silva et al. (2015).
func paperTables(ctx context.Context, app *Application, result Result, opts WorkflowOptions) ([]Table, error) {
	tables, err := Characterise(ctx, app.TaskTypes(), opts.Threshold)
	if err != nil {
		return nil, err
	}
	thresholds, err := thresholdTable(ctx, app, opts)
	if err != nil {
		return nil, err
	}
	return append(tables, errorsByType(app, result, opts.Methods), parameterTable(app, opts.Parameter), thresholds), nil
}

// percentErrors is the paper's measure: each task type's mean of |estimate - actual| / actual.
type percentErrors map[string]float64

func percentErrorsOf(result Result, method string, target estimator.Target) percentErrors {
	score, _ := result.Find(method, target)
	sums, counts := percentErrors{}, map[string]float64{}
	for _, p := range score.Predictions {
		if p.Scored && p.Known {
			sums[p.Record.Type] += p.miss() / p.Actual
			counts[p.Record.Type]++
		}
	}
	for name, count := range counts {
		sums[name] /= count
	}
	return sums
}

func (e percentErrors) cell(taskType string) Cell {
	if share, ok := e[taskType]; ok {
		return Percent(share)
	}
	return Absent()
}

// overall gives each task type the same weight, as the paper does.
func (e percentErrors) overall() Cell {
	return Percent(stat.Mean(slices.Sorted(maps.Values(e)), nil))
}

func errorsByType(app *Application, result Result, methods []string) Table {
	table := Table{
		Title:   "Mean percent error by task type",
		Columns: append([]string{"task type", "method"}, targetNames(paperTargets)...),
		Note:    "All runs of one dataset are left out together. Runs share a dataset if their first tasks read the same bytes.",
	}
	if len(app.datasets()) < 2 {
		table.Note = "All runs read the same dataset, so they are left out one at a time."
	}
	errors := make([][]percentErrors, len(methods))
	for i, method := range methods {
		for _, target := range paperTargets {
			errors[i] = append(errors[i], percentErrorsOf(result, method, target))
		}
	}
	addRows := func(name string, cell func(percentErrors) Cell) {
		for i, method := range methods {
			row := []Cell{Text(name), Text(method)}
			for _, byType := range errors[i] {
				row = append(row, cell(byType))
			}
			table.Add(row...)
		}
	}
	for _, name := range app.typeNames() {
		addRows(name, func(e percentErrors) Cell { return e.cell(name) })
	}
	addRows("(mean of types)", percentErrors.overall)
	return table
}

func thresholdTable(ctx context.Context, app *Application, opts WorkflowOptions) (Table, error) {
	rows, err := Map(ctx, sensitivityThresholds, func(ctx context.Context, threshold float64) ([]Cell, error) {
		variant := opts
		variant.Methods, variant.Threshold = []string{MethodOnlineMean}, threshold
		scores, err := crossValidate(ctx, app, variant)
		row := []Cell{Fixed(threshold, 2)}
		for _, target := range paperTargets {
			row = append(row, percentErrorsOf(Result{Scores: scores}, MethodOnlineMean, target).overall())
		}
		return row, err
	})
	return Table{
		Title:   fmt.Sprintf("Sensitivity to the correlation threshold: mean percent error of %s", MethodOnlineMean),
		Columns: append([]string{"threshold"}, targetNames(paperTargets)...),
		Rows:    rows,
	}, err
}

func targetNames(targets []estimator.Target) []string {
	names := make([]string, len(targets))
	for i, target := range targets {
		names[i] = target.String()
	}
	return names
}
