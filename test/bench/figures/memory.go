package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/eval/replay"
)

const auto = string(estimator.Auto)

var failureShares = []string{"0.001", "0.003", "0.01", "0.03", "0.05"}

// sized returns auto's and the baselines' results on the traces that have scored tasks.
func (b *bench) sized(ctx context.Context, paths ...string) ([]replay.Result, error) {
	results, err := b.eval(ctx, append([]string{"sizing", "--method", auto + "," + strings.Join(replay.SizingBaselines(), ",")}, paths...)...)
	return slices.DeleteFunc(results, func(r replay.Result) bool { return bestBaseline(r).Tasks == 0 }), err
}

// fullSize lists the traces in a folder of production runs, and in scale-up/ beside it.
func fullSize(folder string) []string {
	production, _ := filepath.Glob(filepath.Join(folder, "*.csv"))
	scaleUp, _ := filepath.Glob(filepath.Join(folder, "..", "scale-up", "*.csv"))
	return append(production, scaleUp...)
}

func (b *bench) memory(ctx context.Context, folder string) (replay.Table, error) {
	return b.wasteTable(ctx, folder)
}

func (b *bench) production(ctx context.Context, folder string) (replay.Table, error) {
	return b.wasteTable(ctx, fullSize(folder)...)
}

// blind is production with no method told any input size.
func (b *bench) blind(ctx context.Context, folder string) (replay.Table, error) {
	copies, err := os.MkdirTemp("", "snug-blind")
	if err != nil {
		return replay.Table{}, err
	}
	defer func() { _ = os.RemoveAll(copies) }()
	for _, path := range fullSize(folder) {
		if err := copyWithoutInputs(path, filepath.Join(copies, filepath.Base(path))); err != nil {
			return replay.Table{}, err
		}
	}
	return b.wasteTable(ctx, copies)
}

func copyWithoutInputs(from, to string) error {
	text, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil || len(rows) == 0 {
		return fmt.Errorf("%s is not a table: %w", from, cmp.Or(err, io.EOF))
	}
	if column := slices.Index(rows[0], "input_bytes"); column >= 0 {
		for i := range rows {
			rows[i] = slices.Delete(rows[i], column, column+1)
		}
	}
	var out bytes.Buffer
	return errors.Join(csv.NewWriter(&out).WriteAll(rows), os.WriteFile(to, out.Bytes(), 0o600))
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

func (b *bench) wasteTable(ctx context.Context, paths ...string) (replay.Table, error) {
	table := replay.Table{
		Title:   "Memory wasted, in GB-hours, against the best baseline on each trace",
		Columns: []string{"trace", "best baseline", "wasted", "failed once", "auto wasted", "auto failed once", "ratio"},
		Note:    "Ratios have a geometric mean, and shares a plain one. The baselines are snug's own renderings of published rules.",
	}
	results, err := b.sized(ctx, paths...)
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
	defaults, err := b.sized(ctx, fullSize(folder)...)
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
		results, err := b.eval(ctx, append([]string{"sizing", "--method", auto, "--failure-share", share}, fullSize(folder)...)...)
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
