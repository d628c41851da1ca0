package estimator

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"
)

func delayNumbers(law delayFamily) (numbers []float64) {
	for _, p := range law.parameters() {
		numbers = append(numbers, p.value)
	}
	return append(numbers, law.Quantile(0.9))
}

// The wanted values are from SciPy 1.18.1: the parameters by linregress on median ranks, gamma.fit
// and a search of levy.logpdf; then ppf(0.9); then the A² statistic of goodness_of_fit.
func TestDelayFitsMatchSciPy(t *testing.T) {
	delays := []float64{3, 7, 8, 12, 15, 21, 22, 30, 41, 55, 78, 140}
	for model, want := range map[DelayModel][]float64{
		WeibullDelays: {1.0501387852, 35.770230727, 79.148643043, 0.19710094800},
		GammaDelays:   {1.1160674701, 32.256114405, 80.676151418, 0.21061621720},
		LevyDelays:    {12.764153962, 808.32984413, 0.86194309264},
	} {
		law := delayFitters[model](delays, nil)
		got := append(delayNumbers(law), andersonDarling(delays, law))
		if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-6, 0)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", model, diff)
		}
	}
}

// The wanted values are from scikit-learn's GaussianMixture, started from the same thirds and run to
// convergence. The tolerance allows for stopping sooner.
func TestDelayMixtureMatchesScikitLearn(t *testing.T) {
	delays := []float64{8, 9, 10, 10, 11, 12, 14, 17, 19, 22, 24, 25, 27, 30, 60, 75, 90, 120}
	want := []float64{0.32134, 10.0333, 1.37829, 0.45397, 21.8857, 5.33612, 0.22469, 85.5828, 22.9626, 88.7549}
	if diff := cmp.Diff(want, delayNumbers(fitMixtureDelays(delays, nil)), cmpopts.EquateApprox(0.01, 0)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// The wanted ranks are scipy.stats.binom.ppf(0.95, n, q).
func TestBinomialRankMatchesSciPy(t *testing.T) {
	for _, c := range []struct {
		n, want int
		q       float64
	}{{500, 461, 0.9}, {500, 495, 0.98}, {100, 58, 0.5}, {29, 28, 0.9}, {299, 298, 0.99}} {
		if got := binomialRank(c.n, c.q); got != c.want {
			t.Errorf("binomialRank(%d, %g) = %d, want %d", c.n, c.q, got, c.want)
		}
	}
}

func TestZeroDelaysAreKeptApart(t *testing.T) {
	window := drawDelays(trueDelays[GammaDelays], 200, rand.New(rand.NewPCG(1, 2)))
	for range 600 {
		window = append(window, Exactly(0))
	}
	if got, _ := BoundDelay(window, GammaDelays, 0.5); got.Seconds != 0 {
		t.Errorf("the median of mostly zeros: got %+v", got)
	}
	// The 0.9 quantile of the whole is the 0.6 quantile of the positive quarter.
	got, _ := BoundDelay(window, GammaDelays, 0.9)
	if want := trueDelays[GammaDelays].Quantile(0.6); got.Seconds < want || got.Seconds > 1.3*want {
		t.Errorf("got %+v, want a little over %g", got, want)
	}
	if !strings.HasSuffix(got.Fit, "zeros 0.75)") {
		t.Errorf("got %q", got.Fit)
	}
}

func TestDelayFitInWords(t *testing.T) {
	law := weibullLaw{distuv.Weibull{K: 1.234, Lambda: 86400}}
	if got, want := describeDelayFit(WeibullDelays, law.parameters()), "weibull(shape 1.23, scale 86400s)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAndersonDarlingHoldsItsLevelAndRejectsAnotherLaw(t *testing.T) {
	const trials = 200
	random := rand.New(rand.NewPCG(5, 6))
	passes := func(source DelayModel) (share float64) {
		for range trials {
			fit, _ := FitDelays(drawDelays(trueDelays[source], 60, random), WeibullDelays)
			if test, _ := fit.AndersonDarling(random); test.Passed {
				share += 1.0 / trials
			}
		}
		return share
	}
	if right, wrong := passes(WeibullDelays), passes(LevyDelays); right < 0.91 || right > 0.99 || wrong > 0.1 {
		t.Errorf("a Weibull fit passes on %.2f of Weibull samples and %.2f of Levy ones, want 0.95 and few", right, wrong)
	}
}

func TestDelayWindowAgreesWithBoundDelay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size, q := rapid.IntRange(1, 40).Draw(t, "size"), rapid.Float64Range(0.1, 0.9).Draw(t, "q")
		window := NewDelayWindow(size)
		var all []Measure
		for _, n := range rapid.SliceOfN(rapid.IntRange(0, 99), 1, 80).Draw(t, "delays") {
			delay := Exactly(float64(n / 5))
			if n%5 == 4 {
				delay.Certainty = AtLeast
			}
			all = append(all, delay)
			window.Add(delay)
			want, _ := BoundDelay(all[max(0, len(all)-size):], BinomialDelays, q)
			if got, _ := window.OrderStatistic(q); got != want.Seconds {
				t.Fatalf("after %d delays: got %g, want %g", len(all), got, want.Seconds)
			}
		}
	})
}
