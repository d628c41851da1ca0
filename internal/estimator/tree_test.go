package estimator

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"snug.dev/snug/internal/estimator/stats"
)

var treeSettings = Settings{FailureShare: 0.05, Quantile: 0.9}

func treeTask(input float64) Task { return Task{InputBytes: input, InputKnown: true} }

func treeObservation(input, memory float64) Observation {
	o := Observation{Task: treeTask(input)}
	o.Measures[Memory] = Exactly(memory)
	return o
}

// treeObservations makes n observations from a seeded source.
func treeObservations(n int, sample func(i int, r *rand.Rand) (input, memory float64)) []Observation {
	r := rand.New(rand.NewPCG(7, uint64(n)))
	observations := make([]Observation, n)
	for i := range observations {
		observations[i] = treeObservation(sample(i, r))
	}
	return observations
}

func memoryTree(observations []Observation) *Tree {
	return BuildTree(observations, Memory, CorrelationThreshold)
}

// The expected rules are worked out by hand.
func TestTreeRules(t *testing.T) {
	inf := math.Inf(1)
	for name, c := range map[string]struct {
		observations []Observation
		want         []Rule
	}{
		"one sample gives its value": {
			[]Observation{treeObservation(10, 7)},
			[]Rule{{Kind: "mean", From: -inf, To: inf, Intercept: 7, Samples: 1}},
		},
		"a correlated target gives the ratio of the sums": {
			[]Observation{treeObservation(10, 21), treeObservation(20, 39), treeObservation(30, 66)},
			[]Rule{{Kind: "ratio", From: -inf, To: inf, Slope: 2.1, Samples: 3}},
		},
		"clusters of one input size are not told apart": {
			treeObservations(40, func(i int, _ *rand.Rand) (float64, float64) { return 5, float64(100 + i%2*100) }),
			[]Rule{{Kind: "mean", From: -inf, To: inf, Intercept: 150, Samples: 40}},
		},
		"coinciding points form clusters, and noise joins the nearest": {
			append(treeObservations(30, func(i int, _ *rand.Rand) (float64, float64) {
				return float64(100 + i%3*100), float64(10 + i%3%2*80)
			}), treeObservation(260, 21)),
			[]Rule{
				{Kind: "mean", From: -inf, To: 150, Intercept: 10, Samples: 10},
				{Kind: "mean", From: 150, To: 250, Intercept: 90, Samples: 10},
				{Kind: "ratio", From: 250, To: inf, Slope: 121.0 / 3260, Samples: 11},
			},
		},
		"unusable numbers are left out": {
			[]Observation{treeObservation(1, 4), treeObservation(2, math.NaN()), treeObservation(3, inf), treeObservation(4, -1)},
			[]Rule{{Kind: "mean", From: -inf, To: inf, Intercept: 4, Samples: 1}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, memoryTree(c.observations).Rules(), cmpopts.EquateApprox(1e-12, 0)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// The shape of the paper's Fig. 5: a distribution for small inputs, a ratio for large ones.
func TestTreeFindsARatioInsideACluster(t *testing.T) {
	tree := memoryTree(treeObservations(400, func(i int, r *rand.Rand) (float64, float64) {
		if i%2 == 0 {
			return 1e6 + 1e6*r.Float64(), 8e6 + 2e5*r.NormFloat64()
		}
		input := 25e6 + 20e6*r.Float64()
		return input, 0.225 * input
	}))
	small, large := tree.Estimate(treeTask(1.5e6), treeSettings), tree.Estimate(treeTask(1e8), treeSettings)
	if small.Rule.Kind != "normal" && small.Rule.Kind != "gamma" || math.Abs(small.Point/8e6-1) > 0.01 || small.Extrapolated {
		t.Errorf("a small input gets %+v", small)
	}
	if large.Rule.Kind != "ratio" || math.Abs(large.Point/22.5e6-1) > 1e-9 || !large.Extrapolated {
		t.Errorf("a large input gets %+v", large)
	}
}

func TestDividingHarmsOnlyWhenBothMeasuresWorsen(t *testing.T) {
	// A long steady subset with no correlation, and a short wild one with none either.
	samples := treeSamples{
		inputs: []float64{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 9, 9},
		values: []float64{5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 0, 20},
	}
	if !dividingHarms(samples, []float64{5}) {
		t.Error("deviations of 0 and 14.1 were preferred to 3.6")
	}
	samples.values[18] = 19
	if dividingHarms(samples, []float64{5}) {
		t.Error("deviations of 0 and 0.7 were refused against 4.5")
	}
}

func TestTreeWithoutInputSizes(t *testing.T) {
	observations := []Observation{treeObservation(10, 10), treeObservation(20, 20), treeObservation(60, 60)}
	if got := memoryTree(observations).Point(Task{}); got != 30 {
		t.Errorf("a task of unknown size gets %g, want the mean", got)
	}
	for i := range observations {
		observations[i].InputKnown = false
	}
	if got := memoryTree(observations).Point(treeTask(1000)); got != 30 {
		t.Errorf("a history of unknown sizes gives %g, want the mean", got)
	}
}

func TestTreeTakesAKillAsALowerBound(t *testing.T) {
	kill := treeObservation(5, 0)
	kill.Measures[Memory] = NoLessThan(500)
	if memoryTree([]Observation{kill}) != nil {
		t.Error("a lower bound alone made a tree")
	}
	observations := treeObservations(10, func(_ int, r *rand.Rand) (float64, float64) { return 5, 100 + r.NormFloat64() })
	before := memoryTree(observations).Estimate(treeTask(5), treeSettings)
	after := memoryTree(append(observations, kill)).Estimate(treeTask(5), treeSettings)
	if after.Point != before.Point || before.Ladder[0] > 110 || after.Ladder[0] < 500 {
		t.Errorf("before the kill %+v, after it %+v", before, after)
	}
}

func TestTreeBoundsCoverFreshDraws(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for name, draw := range map[string]func(input float64) float64{
		"normal":    func(float64) float64 { return 100 + 10*r.NormFloat64() },
		"gamma":     func(float64) float64 { return distuv.Gamma{Alpha: 2, Beta: 0.1, Src: r}.Rand() },
		"two modes": func(float64) float64 { return 100*float64(1+r.IntN(2)) + r.Float64() },
		"ratio":     func(input float64) float64 { return 3*input + 20*r.ExpFloat64() },
	} {
		const trials = 600
		covered := 0.0
		for range trials {
			observations := treeObservations(40, func(int, *rand.Rand) (float64, float64) {
				input := 100 * float64(1+r.IntN(2))
				return input, draw(input)
			})
			if draw(200) <= memoryTree(observations).Estimate(treeTask(200), treeSettings).Upper {
				covered++
			}
		}
		if share := covered / trials; share < 0.86 || share > 0.96 {
			t.Errorf("%s: the 90%% bound covered %.1f%%", name, 100*share)
		}
	}
}

func TestTreeDrawsAreSeededAndFollowTheFit(t *testing.T) {
	// A Gamma of shape 0.5 and scale 20 has mean 10 and deviation 14.1.
	tree := memoryTree(treeObservations(2000, func(_ int, r *rand.Rand) (float64, float64) {
		return 1, distuv.Gamma{Alpha: 0.5, Beta: 0.05, Src: r}.Rand()
	}))
	draws := func(seed uint64) []float64 {
		source, values := rand.NewPCG(seed, 0), make([]float64, 5000)
		for i := range values {
			values[i] = tree.Draw(treeTask(1), source)
		}
		return values
	}
	if mean, deviation := stats.MeanAndDeviation(draws(1)); math.Abs(mean-10) > 1 || math.Abs(deviation-14.1) > 1.5 {
		t.Errorf("draws have mean %g and deviation %g", mean, deviation)
	}
	if !cmp.Equal(draws(1), draws(1)) || cmp.Equal(draws(1), draws(2)) {
		t.Error("draws do not follow the seed")
	}
}

func TestTreeProperties(t *testing.T) {
	amount := rapid.OneOf(rapid.Float64Range(0, 1e12), rapid.SampledFrom([]float64{0, 1, 2, 1e3, 1e9}))
	observation := rapid.Custom(func(t *rapid.T) Observation {
		return treeObservation(amount.Draw(t, "input"), amount.Draw(t, "memory"))
	})
	rapid.Check(t, func(t *rapid.T) {
		observations := rapid.SliceOfN(observation, 1, 200).Draw(t, "observations")
		tree := memoryTree(observations)
		reached, samples := math.Inf(-1), 0
		for _, rule := range tree.Rules() {
			if rule.From != reached || rule.To <= rule.From || rule.Samples == 0 {
				t.Fatalf("%+v follows a rule that ends at %g", rule, reached)
			}
			reached, samples = rule.To, samples+rule.Samples
		}
		if !math.IsInf(reached, 1) || samples != len(observations) {
			t.Fatalf("the rules end at %g and hold %d samples", reached, samples)
		}
		input := amount.Draw(t, "task")
		e := tree.Estimate(treeTask(input), treeSettings)
		sound := e.Point >= 0 && e.Upper >= e.Point && e.Ladder[0] >= e.Point && e.Rule.From < input && input <= e.Rule.To
		if !sound || len(e.Ladder) > 1 && e.Ladder[1] <= e.Ladder[0] {
			t.Fatalf("input %g gets %+v", input, e)
		}
	})
}

func TestTreeDoesNotDependOnUnits(t *testing.T) {
	build := func(scale float64) *Tree {
		return memoryTree(treeObservations(300, func(i int, r *rand.Rand) (float64, float64) {
			return float64(1+i%3) + 0.1*r.Float64(), scale * (float64(5+i%3%2*5) + r.Float64())
		}))
	}
	plain, scaled := build(1), build(1e9)
	if len(plain.Rules()) < 3 || len(plain.Rules()) != len(scaled.Rules()) {
		t.Fatalf("got %d and %d rules for three clusters", len(plain.Rules()), len(scaled.Rules()))
	}
	for input := 0.5; input < 4; input += 0.05 {
		if ratio := scaled.Point(treeTask(input)) / plain.Point(treeTask(input)); math.Abs(ratio/1e9-1) > 1e-9 {
			t.Errorf("at input %g the estimate grew by %g", input, ratio)
		}
	}
}

func BenchmarkBuildTree(b *testing.B) {
	for _, shape := range []struct {
		name   string
		sample func(int, *rand.Rand) (float64, float64)
	}{
		{"scattered", func(_ int, r *rand.Rand) (float64, float64) { return r.Float64(), r.ExpFloat64() }},
		{"coinciding", func(i int, _ *rand.Rand) (float64, float64) { return float64(i % 3), float64(i % 3 % 2) }},
		{"columns", func(i int, r *rand.Rand) (float64, float64) { return float64(i % 2), r.ExpFloat64() }},
		{"outliers", func(i int, r *rand.Rand) (float64, float64) {
			return r.Float64(), r.Float64() + 1e6*float64(min(i%100, 1))
		}},
	} {
		for _, n := range []int{10_000, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", shape.name, n), func(b *testing.B) {
				observations := treeObservations(n, shape.sample)
				for b.Loop() {
					memoryTree(observations)
				}
			})
		}
	}
}
