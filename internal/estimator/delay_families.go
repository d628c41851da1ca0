package estimator

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"snug.dev/snug/internal/estimator/stats"
)

// delayParameter is one parameter of a fitted distribution.
type delayParameter struct {
	name  string
	value float64
	// unit is "s" or empty.
	unit string
}

func describeDelayFit(model DelayModel, parameters []delayParameter) string {
	words := make([]string, len(parameters))
	for i, p := range parameters {
		format := "%s %.3g%s"
		if p.value >= 100 {
			format = "%s %.0f%s"
		}
		words[i] = fmt.Sprintf(format, p.name, p.value, p.unit)
	}
	return fmt.Sprintf("%s(%s)", model, strings.Join(words, ", "))
}

// delayFamily is a distribution of positive delays.
type delayFamily interface {
	CDF(x float64) float64
	Quantile(p float64) float64
	parameters() []delayParameter
}

// delayFitter fits at least two sorted, positive delays. An iterative one
// continues from start, an earlier result of its own, unless that is nil.
type delayFitter func(sorted []float64, start delayFamily) delayFamily

var delayFitters = map[DelayModel]delayFitter{
	WeibullDelays: fitWeibullDelays,
	LevyDelays:    fitLevyDelays,
	GammaDelays:   fitGammaDelays,
	MixtureDelays: fitMixtureDelays,
}

// delayLaw keeps delays of zero, which have no logarithm, apart from the fitted ones.
type delayLaw struct {
	zeroShare float64
	positive  delayFamily
}

func fitDelayLaw(sorted []float64, fitter delayFitter, start delayFamily) delayLaw {
	positive := positiveDelays(sorted)
	return delayLaw{1 - float64(len(positive))/float64(len(sorted)), fitter(positive, start)}
}

func (l delayLaw) cdf(x float64) float64 { return l.zeroShare + (1-l.zeroShare)*l.positive.CDF(x) }

func (l delayLaw) quantile(q float64) float64 {
	if q <= l.zeroShare {
		return 0
	}
	return max(0, l.positive.Quantile((q-l.zeroShare)/(1-l.zeroShare)))
}

func (l delayLaw) parameters() []delayParameter {
	if l.zeroShare == 0 {
		return l.positive.parameters()
	}
	return append(l.positive.parameters(), delayParameter{name: "zeros", value: l.zeroShare})
}

// maxDelayShape stands in for the infinite shape of identical delays.
const maxDelayShape = 1e6

type weibullLaw struct{ distuv.Weibull }

// fitWeibullDelays fits ln x = ln scale + ln(-ln(1-F))/shape by least squares,
// with Bernard's median ranks for F.
func fitWeibullDelays(sorted []float64, _ delayFamily) delayFamily {
	ranks, logs := make([]float64, len(sorted)), make([]float64, len(sorted))
	for i, delay := range sorted {
		ranks[i] = math.Log(-math.Log(1 - (float64(i)+0.7)/(float64(len(sorted))+0.4)))
		logs[i] = math.Log(delay)
	}
	intercept, slope := stat.LinearRegression(ranks, logs, nil, false)
	return weibullLaw{distuv.Weibull{K: 1 / max(slope, 1/maxDelayShape), Lambda: math.Exp(intercept)}}
}

func (w weibullLaw) parameters() []delayParameter {
	return []delayParameter{{"shape", w.K, ""}, {"scale", w.Lambda, "s"}}
}

// levyLaw has the CDF erfc(√(scale/2x)). The paper's Table 2 prints erf.
type levyLaw struct{ scale float64 }

// fitLevyDelays takes the harmonic mean, which maximises the likelihood.
func fitLevyDelays(sorted []float64, _ delayFamily) delayFamily {
	return levyLaw{stat.HarmonicMean(sorted, nil)}
}

func (l levyLaw) CDF(x float64) float64 { return math.Erfc(math.Sqrt(l.scale / (2 * x))) }

func (l levyLaw) Quantile(p float64) float64 {
	root := math.Erfcinv(p)
	return l.scale / (2 * root * root)
}

func (l levyLaw) parameters() []delayParameter { return []delayParameter{{"scale", l.scale, "s"}} }

type gammaLaw struct{ distuv.Gamma }

func fitGammaDelays(sorted []float64, _ delayFamily) delayFamily {
	if gamma, ok := stats.FitGamma(sorted); ok && gamma.Alpha < maxDelayShape {
		return gammaLaw{gamma}
	}
	return gammaLaw{distuv.Gamma{Alpha: maxDelayShape, Beta: maxDelayShape / stat.Mean(sorted, nil)}}
}

func (g gammaLaw) parameters() []delayParameter {
	return []delayParameter{{"shape", g.Alpha, ""}, {"scale", 1 / g.Beta, "s"}}
}
