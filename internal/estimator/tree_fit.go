package estimator

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"snug.dev/snug/internal/estimator/stats"
)

const (
	// ksMinSamples is the fewest samples for which the critical values hold.
	ksMinSamples = 5
	// ksNormalLimit is the 5% point of ksStatistic for a Normal with fitted mean and
	// deviation (Stephens, JASA 1974). With known parameters it would be 1.358.
	ksNormalLimit = 0.895
	// Above treeMaxShape a Gamma cannot be told from a Normal.
	treeMaxShape = 1e4
)

// ksGammaLimit is the 5% point of ksStatistic for a Gamma with fitted shape and rate. It
// is a curve through simulated values, and tends to the Normal's as the shape grows.
func ksGammaLimit(shape float64) float64 { return ksNormalLimit + 0.055/(shape+0.28) }

// chooseDistribution names the distribution that passes a Kolmogorov-Smirnov test at the
// 5% level by the wider margin, or the mean if neither does. The values must be in order.
func chooseDistribution(values []float64) (kind string, gamma distuv.Gamma) {
	mean, deviation := stats.MeanAndDeviation(values)
	if len(values) < ksMinSamples || deviation == 0 {
		return treeMean, gamma
	}
	kind, best := treeMean, 1.0
	normal := distuv.Normal{Mu: mean, Sigma: deviation}
	if misfit := ksStatistic(values, normal.CDF) / ksNormalLimit; misfit <= best {
		kind, best = treeNormal, misfit
	}
	gamma, ok := stats.FitGamma(values)
	if ok && gamma.Alpha <= treeMaxShape && ksStatistic(values, gamma.CDF)/ksGammaLimit(gamma.Alpha) < best {
		kind = treeGamma
	}
	return kind, gamma
}

// ksStatistic returns D (√n - 0.01 + 0.85/√n), where D is the largest gap between a CDF
// and that of n values in order. In this form one critical value serves every n.
func ksStatistic(values []float64, cdf func(float64) float64) float64 {
	n := float64(len(values))
	var gap float64
	for i, value := range values {
		p := cdf(value)
		gap = max(gap, float64(i+1)/n-p, p-float64(i)/n)
	}
	return gap * (math.Sqrt(n) - 0.01 + 0.85/math.Sqrt(n))
}
