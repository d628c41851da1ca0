package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/stat"

	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/eval/joblog"
	"snug.dev/snug/internal/eval/replay"
)

var blank = replay.Text("")

func geometricMean(ratios []float64) replay.Cell {
	if len(ratios) == 0 {
		return replay.Absent()
	}
	return replay.Fixed(stat.GeometricMean(ratios, nil), 3)
}

// notRepeatedRuns are folders with nothing to leave out: one run each of many pipelines,
// and one run in several schemas.
var notRepeatedRuns = []string{"nf-core", "older"}

func (b *bench) workflow(ctx context.Context, folder string) (replay.Table, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return replay.Table{}, err
	}
	var results []replay.Result
	for _, entry := range entries {
		if entry.Type().IsRegular() || slices.Contains(notRepeatedRuns, entry.Name()) {
			continue
		}
		more, err := b.eval(ctx, "workflow", filepath.Join(folder, entry.Name()), "--method", auto+","+replay.MethodRatio)
		if err != nil {
			return replay.Table{}, err
		}
		results = append(results, more...)
	}
	return errorTable(results, replay.MethodRatio, estimator.Runtime, estimator.Output, estimator.Memory), nil
}

func (b *bench) walltime(ctx context.Context, folder string) (replay.Table, error) {
	const baseline = string(joblog.LastTwo)
	results, err := b.eval(ctx, "walltime", folder, "--method", auto+","+baseline)
	return errorTable(results, baseline, estimator.Runtime), err
}

func errorTable(results []replay.Result, baseline string, targets ...estimator.Target) replay.Table {
	table := replay.Table{
		Title:   "Sum of absolute errors over sum of true values",
		Columns: []string{"trace", "target", baseline + " error", "auto error", "auto over " + baseline},
	}
	var ratios []float64
	for _, result := range results {
		for _, target := range targets {
			ours, _ := result.Find(auto, target)
			theirs, ok := result.Find(baseline, target)
			if !ok || theirs.Point.Error == 0 {
				continue
			}
			ratio := ours.Point.Error / theirs.Point.Error
			ratios = append(ratios, ratio)
			table.Add(replay.Text(result.Label()), replay.Text(target.String()),
				replay.Percent(theirs.Point.Error), replay.Percent(ours.Point.Error), replay.Fixed(ratio, 3))
		}
	}
	table.Add(replay.Text("geometric mean"), blank, blank, blank, geometricMean(ratios))
	return table
}

func (b *bench) waits(ctx context.Context, folder string) (replay.Table, error) {
	const baseline = string(estimator.BinomialDelays)
	table := replay.Table{
		Title:   "Bounds on queue waits at q = 0.9, with their pinball loss in seconds",
		Columns: []string{"trace", "binomial coverage", "binomial loss", "auto coverage", "auto loss", "ratio"},
	}
	results, err := b.eval(ctx, "delays", folder, "--method", auto+","+baseline, "--quantile", "0.9")
	var ratios []float64
	for _, result := range results {
		ours, _ := result.Find(auto, estimator.Distribution)
		theirs, ok := result.Find(baseline, estimator.Distribution)
		if !ok || theirs.Bound.Loss == 0 {
			continue
		}
		ratio := ours.Bound.Loss / theirs.Bound.Loss
		ratios = append(ratios, ratio)
		table.Add(replay.Text(result.Label()), replay.Percent(theirs.Bound.Coverage), replay.Number(theirs.Bound.Loss),
			replay.Percent(ours.Bound.Coverage), replay.Number(ours.Bound.Loss), replay.Fixed(ratio, 3))
	}
	table.Add(replay.Text("geometric mean"), blank, blank, blank, blank, geometricMean(ratios))
	return table, err
}
