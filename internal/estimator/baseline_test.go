package estimator

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"
)

// The expected grants, in MiB, come from a separate implementation of each rule in Python,
// which visits every sample for every estimate.
func TestBaselineGrants(t *testing.T) {
	history := []struct{ input, peak, runtime float64 }{
		{100, 900, 10}, {400, 2100, 40}, {200, 1000, 300}, {800, 3000, 20}, {300, 2600, 5}, {600, 2400, 60}, {200, 1500, 25},
	}
	inputs := []float64{50, 350, 750, 1600}
	for name, want := range map[string][][]float64{
		BaselineVPA:     {{3496.925}, {3496.925}, {3496.925}, {3496.925}},
		BaselineKRR:     {{3450}, {3450}, {3450}, {3450}},
		BaselineWittP95: {{3000}, {3000}, {3000}, {3000}},
		BaselineWittLR:  {{1433.4176}, {2263.5703}, {3370.4405}, {5722.5397}},
		BaselineTovar:   {{1000, 3000}, {1000, 3000}, {1000, 3000}, {1000, 3000}},
		BaselinePonder:  {{3126.5576}, {3676.8502}, {3696.256}, {5568.0144}},
	} {
		t.Run(name, func(t *testing.T) {
			baseline := NewBaseline(name)
			if ladder := baseline.Ladder(Task{}); ladder != nil {
				t.Errorf("got %v with no history", ladder)
			}
			for _, past := range history {
				o := treeObservation(past.input*baselineMiB, past.peak*baselineMiB)
				o.Measures[Runtime] = Exactly(past.runtime)
				baseline.Observe(o)
				baseline.Ladder(o.Task)
			}
			kill := treeObservation(baselineMiB, 0)
			kill.Measures[Memory] = NoLessThan(1e12)
			baseline.Observe(kill)

			got := make([][]float64, len(inputs))
			for i, input := range inputs {
				for _, rung := range baseline.Ladder(treeTask(input * baselineMiB)) {
					got[i] = append(got[i], rung/baselineMiB)
				}
			}
			if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-3)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestBaselineFloors(t *testing.T) {
	for name, want := range map[string]float64{BaselineVPA: 250, BaselineKRR: 100, BaselinePonder: 129} {
		baseline := NewBaseline(name)
		baseline.Observe(treeObservation(1, baselineMiB))
		if got := baseline.Ladder(treeTask(1))[0] / baselineMiB; got != want {
			t.Errorf("%s grants %g MiB for a peak of 1, want %g", name, got, want)
		}
	}
}

func TestBaselineHistoryMergesInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var history baselineHistory
		var want []baselineSample
		for _, batch := range rapid.SliceOf(rapid.SliceOf(rapid.IntRange(0, 9))).Draw(t, "batches") {
			for _, peak := range batch {
				sample := baselineSample{input: float64(len(want)), peak: float64(peak)}
				history.samples, want = append(history.samples, sample), append(want, sample)
			}
			slices.SortStableFunc(want, baselineSample.byPeak)
			if got := history.orderedBy(baselineSample.byPeak); !slices.Equal(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
		}
	})
}

func TestFitRatio(t *testing.T) {
	linear := []Observation{treeObservation(10, 21), treeObservation(20, 39), treeObservation(30, 66), treeObservation(99, 0)}
	if rule := FitRatio(linear, Memory, 0.8); rule.Slope != 2.1 || rule.Intercept != 0 || rule.Samples != 3 {
		t.Errorf("got %+v, want 126/60 from three samples", rule)
	}
	if rule := FitRatio(linear, Memory, 0.999); rule.Slope != 0 || rule.Intercept != 42 {
		t.Errorf("got %+v, want the mean", rule)
	}
	if rule := FitRatio(linear, Runtime, 0.8); rule != nil {
		t.Errorf("got %+v from no samples", rule)
	}
}
