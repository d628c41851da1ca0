package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// FitGamma returns the Gamma distribution of greatest likelihood. It reports false
// unless the values are all positive and not all equal.
//
// The shape k solves ln k - ψ(k) = ln mean - mean ln, by the iteration in Minka,
// "Estimating a Gamma distribution" (2002).
func FitGamma(values []float64) (distuv.Gamma, bool) {
	mean := stat.Mean(values, nil)
	var gap float64
	for _, value := range values {
		gap -= math.Log(value/mean) / float64(len(values))
	}
	if math.IsNaN(gap) || math.IsInf(gap, 0) || gap < 1e-12 {
		return distuv.Gamma{}, false
	}
	shape := (3 - gap + math.Sqrt((gap-3)*(gap-3)+24*gap)) / (12 * gap)
	// Past a shape of 1,000 that first guess is exact to rounding, and the steps are noise.
	for step := 0; step < 4 && shape < 1000; step++ {
		trigamma := mathext.Zeta(2, shape)
		shape = 1 / (1/shape + (math.Log(shape)-mathext.Digamma(shape)-gap)/(shape*(1-shape*trigamma)))
	}
	return distuv.Gamma{Alpha: shape, Beta: shape / mean}, true
}
