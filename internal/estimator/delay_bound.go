package estimator

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// DelayModel names a way to bound a delay from a window of past ones (Estrada,
// Taufer and Reed, "Modeling Job Lifespan Delays in Volunteer Computing Projects").
type DelayModel string

// The paper's four distributions, and the order statistic of Brevik, Nurmi and Wolski.
const (
	WeibullDelays  DelayModel = "weibull"
	LevyDelays     DelayModel = "levy"
	GammaDelays    DelayModel = "gamma"
	MixtureDelays  DelayModel = "mixture"
	BinomialDelays DelayModel = "binomial"
)

const (
	delayConfidence = 0.95
	jackknifeGroups = 20
	// minDelaysToFit is the fewest positive delays that a distribution is fitted to.
	minDelaysToFit = 8

	orderStatisticFit = "order statistic"
)

// DelayBound is an upper bound on a quantile of a delay.
type DelayBound struct {
	Seconds float64
	// Fit describes the fitted distribution, as in "weibull(shape 1.2, scale 34s)". It is
	// "order statistic" where the window was too small or too uniform for a distribution.
	Fit string
	// Samples counts the window, lower bounds included.
	Samples int
}

// BoundDelay bounds the q-th quantile of the delays in window with 95% confidence.
// It reports false for an unknown model, a q outside (0, 1), or a window with no
// finite, non-negative delay. The order of the window does not matter.
func BoundDelay(window []Measure, model DelayModel, q float64) (DelayBound, bool) {
	fit, ok := FitDelays(window, model)
	if !ok || !(q > 0 && q < 1) {
		return DelayBound{}, false
	}
	bound := DelayBound{Seconds: fit.Bound(q), Fit: orderStatisticFit, Samples: len(fit.delays)}
	if fit.whole.positive != nil {
		bound.Fit = describeDelayFit(model, fit.whole.parameters())
	}
	return bound, true
}

// DelayFit is a model fitted to one window. It can bound any quantile.
type DelayFit struct {
	// delays is the window in order, with lower bounds replaced by likely values.
	delays []float64
	// open counts the last delays, which are lower bounds beyond every sample.
	open int
	// whole is what fitter made of the window, whose positive delays it saw as fitted.
	whole  delayLaw
	fitter delayFitter
	fitted []float64
	// partial holds the fits that each leave out one group of delays.
	partial []delayLaw
}

// FitDelays fits a model to a window, and reports false as BoundDelay does.
func FitDelays(window []Measure, model DelayModel) (DelayFit, bool) {
	fitter, parametric := delayFitters[model]
	var f DelayFit
	f.delays, f.open = completeDelays(window)
	if len(f.delays) == 0 || !parametric && model != BinomialDelays {
		return DelayFit{}, false
	}
	exact := positiveDelays(f.delays[:len(f.delays)-f.open])
	if !parametric || len(exact) < minDelaysToFit || exact[0] == exact[len(exact)-1] {
		return f, true
	}
	delays := extendOpenDelays(f.delays, f.open, fitter)
	f.whole, f.fitter, f.fitted = fitDelayLaw(delays, fitter, nil), fitter, positiveDelays(delays)
	f.partial = jackknife(delays, fitter, f.whole.positive)
	return f, true
}

// Bound returns the upper 95% confidence limit of the q-th quantile, for q in (0, 1).
//
// The paper does not say where its confidence comes from. Here it is a grouped
// jackknife, which costs a tenth of a bootstrap. It works on cube roots, which
// remove most of a quantile's skew as logarithms would, and exist at zero.
func (f DelayFit) Bound(q float64) float64 {
	n := len(f.delays)
	if f.whole.positive == nil {
		return f.delays[binomialRank(n, q)]
	}
	roots := make([]float64, len(f.partial))
	for i, law := range f.partial {
		roots[i] = math.Cbrt(law.quantile(q))
	}
	groups := float64(len(roots))
	deviation := math.Sqrt((groups - 1) * stat.PopVariance(roots, nil))
	t := distuv.StudentsT{Sigma: 1, Nu: groups - 1}.Quantile(delayConfidence)
	bound := math.Pow(math.Cbrt(f.whole.quantile(q))+t*deviation, 3)
	if rank := int(q * float64(n)); rank >= n-f.open {
		// More than 1-q of the window is known to lie beyond this, whatever the fit says.
		return max(bound, f.delays[rank])
	}
	return bound
}

func jackknife(sorted []float64, fitter delayFitter, start delayFamily) []delayLaw {
	groups := min(jackknifeGroups, len(sorted))
	// Groups taken in turn from sorted delays would be alike, and hide the variance.
	groupOf := rand.New(rand.NewPCG(1, 1)).Perm(len(sorted))
	laws := make([]delayLaw, groups)
	rest := make([]float64, 0, len(sorted))
	for g := range laws {
		rest = rest[:0]
		for i, delay := range sorted {
			if groupOf[i]%groups != g {
				rest = append(rest, delay)
			}
		}
		laws[g] = fitDelayLaw(rest, fitter, start)
	}
	return laws
}

// binomialRank returns the index, among n sorted delays, of the least one that
// exceeds the q-th quantile with 95% confidence, or else the last. It takes
// 29 delays to bound the 0.9 quantile so, and 299 for 0.99.
func binomialRank(n int, q float64) int {
	below := distuv.Binomial{N: float64(n), P: q}
	for rank := max(0, int(q*float64(n))-1); rank < n; rank++ {
		if below.CDF(float64(rank)) >= delayConfidence {
			return rank
		}
	}
	return n - 1
}

func positiveDelays(sorted []float64) []float64 {
	zeros, _ := slices.BinarySearch(sorted, math.SmallestNonzeroFloat64)
	return sorted[zeros:]
}
