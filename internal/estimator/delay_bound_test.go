package estimator

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"
)

var allDelayModels = []DelayModel{WeibullDelays, LevyDelays, GammaDelays, MixtureDelays, BinomialDelays}

// trueDelays gives each model a distribution that it can fit.
var trueDelays = map[DelayModel]delayFamily{
	WeibullDelays:  weibullLaw{distuv.Weibull{K: 0.8, Lambda: 100}},
	LevyDelays:     levyLaw{20},
	GammaDelays:    gammaLaw{distuv.Gamma{Alpha: 2, Beta: 0.05}},
	BinomialDelays: weibullLaw{distuv.Weibull{K: 0.8, Lambda: 100}},
	MixtureDelays: mixtureLaw{
		{0.5, distuv.Normal{Mu: 50, Sigma: 5}},
		{0.3, distuv.Normal{Mu: 120, Sigma: 10}},
		{0.2, distuv.Normal{Mu: 300, Sigma: 40}},
	},
}

func drawDelays(law delayFamily, n int, random *rand.Rand) []Measure {
	window := make([]Measure, n)
	for i := range window {
		window[i] = Exactly(law.Quantile(random.Float64()))
	}
	return window
}

func TestDelayBoundsHoldWithTheirConfidence(t *testing.T) {
	const trials, q = 200, 0.9
	for _, model := range allDelayModels {
		random, law := rand.New(rand.NewPCG(1, 2)), trueDelays[model]
		var held, covered float64
		for range trials {
			bound, _ := BoundDelay(drawDelays(law, 150, random), model, q)
			covered += law.CDF(bound.Seconds) / trials
			if bound.Seconds >= law.Quantile(q) {
				held += 1.0 / trials
			}
		}
		// 0.92 is two standard errors below 0.95. The second limit catches a bound that is merely huge.
		if held < 0.92 || covered > 0.95 {
			t.Errorf("%s: %.3f of bounds exceed the true quantile, and cover %.3f of delays", model, held, covered)
		}
	}
}

func TestLowerBoundsDoNotDragADelayBoundDown(t *testing.T) {
	const q = 0.9
	for _, model := range allDelayModels {
		random, law := rand.New(rand.NewPCG(3, 4)), trueDelays[model]
		window := drawDelays(law, 1000, random)
		whole, _ := BoundDelay(window, model, q)

		early := slices.Clone(window)
		for i := range early[:500] {
			if stop := law.Quantile(0.8 * random.Float64()); early[i].Value > stop {
				early[i] = NoLessThan(stop)
			}
		}
		if got, _ := BoundDelay(early, model, q); got.Seconds < 0.9*whole.Seconds {
			t.Errorf("%s: stopping tasks early moved the bound from %g to %g", model, whole.Seconds, got.Seconds)
		}

		deadline := law.Quantile(0.7)
		for i, m := range window {
			if m.Value > deadline {
				window[i] = NoLessThan(deadline)
			}
		}
		want := 0.9 * law.Quantile(q)
		if model == MixtureDelays || model == BinomialDelays {
			want = deadline // Neither can know the shape of a tail that it has not seen.
		}
		if got, _ := BoundDelay(window, model, q); got.Seconds < want {
			t.Errorf("%s: a deadline of %g gives %+v, want at least %g", model, deadline, got, want)
		}
	}
}

func TestBoundDelayOnPoorWindows(t *testing.T) {
	for name, c := range map[string]struct {
		window []Measure
		want   DelayBound
	}{
		"one sample":        {[]Measure{Exactly(7)}, DelayBound{Seconds: 7, Samples: 1}},
		"only lower bounds": {[]Measure{NoLessThan(7), NoLessThan(9)}, DelayBound{Seconds: 9, Samples: 2}},
		"identical":         {slices.Repeat([]Measure{Exactly(5)}, 29), DelayBound{Seconds: 5, Samples: 29}},
		"only zeros":        {slices.Repeat([]Measure{Exactly(0)}, 28), DelayBound{Samples: 28}},
		"unusable values": {
			[]Measure{Exactly(math.NaN()), Exactly(-1), Exactly(math.Inf(1)), {}, Exactly(2)},
			DelayBound{Seconds: 2, Samples: 1},
		},
	} {
		for _, model := range allDelayModels {
			got, ok := BoundDelay(c.window, model, 0.9)
			if !ok || got.Fit != orderStatisticFit || got.Seconds != c.want.Seconds || got.Samples != c.want.Samples {
				t.Errorf("%s, %s: got %+v, %t, want %+v", name, model, got, ok, c.want)
			}
		}
	}
}

func TestBoundDelayRefuses(t *testing.T) {
	one := []Measure{Exactly(1)}
	for name, c := range map[string]struct {
		window []Measure
		model  DelayModel
		q      float64
	}{
		"no delays": {nil, GammaDelays, 0.9}, "unknown model": {one, "normal", 0.9},
		"q of one": {one, GammaDelays, 1}, "q of NaN": {one, GammaDelays, math.NaN()},
	} {
		if got, ok := BoundDelay(c.window, c.model, c.q); ok {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestDelayBoundsAreFiniteAndFollowScaleNotOrder(t *testing.T) {
	delay := rapid.Custom(func(t *rapid.T) Measure {
		certainty := rapid.SampledFrom([]Certainty{Exact, Exact, Exact, AtLeast}).Draw(t, "certainty")
		return Measure{float64(rapid.IntRange(0, 100000).Draw(t, "seconds")), certainty}
	})
	rapid.Check(t, func(t *rapid.T) {
		window := rapid.SliceOfN(delay, 10, 80).Draw(t, "window")
		model := rapid.SampledFrom(allDelayModels).Draw(t, "model")
		q := rapid.Float64Range(0.05, 0.999).Draw(t, "q")
		want, _ := BoundDelay(window, model, q)
		slices.Reverse(window)
		for i := range window {
			window[i].Value *= 128
		}
		got, _ := BoundDelay(window, model, q)
		if !(want.Seconds >= 0 && math.Abs(got.Seconds/128-want.Seconds) <= 1e-3*want.Seconds+1e-9) {
			t.Fatalf("bound %g became %g × 128", want.Seconds, got.Seconds/128)
		}
	})
}

func BenchmarkBoundDelay(b *testing.B) {
	for _, model := range allDelayModels {
		window := drawDelays(trueDelays[WeibullDelays], 256, rand.New(rand.NewPCG(1, 2)))
		b.Run(string(model), func(b *testing.B) {
			for b.Loop() {
				BoundDelay(window, model, 0.9)
			}
		})
	}
}
