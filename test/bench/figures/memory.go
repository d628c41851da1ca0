package main

import (
	"context"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/eval/replay"
)

const auto = string(estimator.Auto)

var failureShares = []string{"0.001", "0.003", "0.01", "0.03", "0.05"}

// sized returns auto's and the baselines' results on the traces that have scored tasks.
func (b *bench) sized(ctx context.Context, folder string) ([]replay.Result, error) {
	if b.sizing == nil {
		results, err := b.eval(ctx, "sizing", folder, "--method", auto+","+strings.Join(replay.SizingBaselines(), ","))
		if err != nil {
			return nil, err
		}
		b.sizing = slices.DeleteFunc(results, func(r replay.Result) bool { return bestBaseline(r).Tasks == 0 })
	}
	return b.sizing, nil
}

// memoryScore returns a method's score, if it sized as many tasks as auto did.
func memoryScore(result replay.Result, method string) (replay.Score, bool) {
	ours, _ := result.Find(auto, estimator.Memory)
	score, ok := result.Find(method, estimator.Memory)
	return score, ok && score.Tasks >= ours.Tasks
}

func bestBaseline(result replay.Result) (best replay.Score) {
	for _, method := range replay.SizingBaselines() {
		if score, ok := memoryScore(result, method); ok && (best.Sizing == nil || score.Sizing.Wasted < best.Sizing.Wasted) {
			best = score
		}
	}
	return best
}

func (b *bench) memory(ctx context.Context, folder string) (replay.Table, error) {
	table := replay.Table{
		Title:   "Memory wasted, in GB-hours, against the best baseline on each trace",
		Columns: []string{"trace", "best baseline", "wasted", "failed once", "auto wasted", "auto failed once", "ratio"},
		Note:    "Ratios have a geometric mean, and shares a plain one. The baselines are snug's own renderings of published rules.",
	}
	results, err := b.sized(ctx, folder)
	var ratios, failures, baselineFailures []float64
	for _, result := range results {
		ours, _ := memoryScore(result, auto)
		best := bestBaseline(result)
		ratio := ours.Sizing.Wasted / best.Sizing.Wasted
		ratios, failures = append(ratios, ratio), append(failures, ours.Sizing.FailureShare)
		baselineFailures = append(baselineFailures, best.Sizing.FailureShare)
		table.Add(replay.Text(result.Label()), replay.Text(best.Method), replay.Number(best.Sizing.Wasted),
			replay.Percent(best.Sizing.FailureShare), replay.Number(ours.Sizing.Wasted), replay.Percent(ours.Sizing.FailureShare),
			replay.Fixed(ratio, 3))
	}
	table.Add(replay.Text("mean"), blank, blank, replay.Percent(stat.Mean(baselineFailures, nil)),
		blank, replay.Percent(stat.Mean(failures, nil)), geometricMean(ratios))
	return table, err
}

func (b *bench) curve(ctx context.Context, folder string) (replay.Table, error) {
	table := replay.Table{
		Title:   "Memory waste against failures",
		Columns: []string{"method", "traces", "% failed once", "waste over the best baseline's"},
	}
	defaults, err := b.sized(ctx, folder)
	if err != nil {
		return table, err
	}
	best := map[string]float64{}
	for _, result := range defaults {
		best[result.Label()] = bestBaseline(result).Sizing.Wasted
	}
	addPoint := func(label, method string, results []replay.Result) {
		var ratios, failures []float64
		for _, result := range results {
			if score, ok := memoryScore(result, method); ok && best[result.Label()] > 0 {
				ratios = append(ratios, score.Sizing.Wasted/best[result.Label()])
				failures = append(failures, 100*score.Sizing.FailureShare)
			}
		}
		table.Add(replay.Text(label), replay.Count(len(ratios)), replay.Fixed(stat.Mean(failures, nil), 2), geometricMean(ratios))
	}
	addPoint(auto, auto, defaults)
	for _, share := range failureShares {
		results, err := b.eval(ctx, "sizing", folder, "--method", auto, "--failure-share", share)
		if err != nil {
			return table, err
		}
		addPoint(auto+" --failure-share "+share, auto, results)
	}
	for _, method := range replay.SizingBaselines() {
		addPoint(method, method, defaults)
	}
	return table, nil
}
