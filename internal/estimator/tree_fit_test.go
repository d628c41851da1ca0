package estimator

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"snug.dev/snug/internal/estimator/stats"
)

var skewedValues = []float64{0.4, 0.7, 1.1, 1.3, 1.9, 2.2, 3.0, 3.8, 5.5, 9.6, 14.2, 21.0}

// The expected value is from SciPy 1.18: stats.kstest against the fitted Gamma.
func TestKSStatisticMatchesSciPy(t *testing.T) {
	gamma, _ := stats.FitGamma(skewedValues)
	want := 0.1496640472 * (math.Sqrt(12) - 0.01 + 0.85/math.Sqrt(12))
	if got := ksStatistic(skewedValues, gamma.CDF); math.Abs(got-want) > 1e-7 {
		t.Errorf("got statistic %v, want %v", got, want)
	}
}

// SciPy 1.18 gives these values p = 0.31 as a Normal by stats.kstest, which takes the
// parameters as known, but 0.02 by stats.goodness_of_fit, which allows for the fit.
// As a Gamma, the latter gives 0.69.
func TestKSAllowsForFittedParameters(t *testing.T) {
	if kind, _ := chooseDistribution(skewedValues); kind != treeGamma {
		t.Errorf("got %s, want gamma", kind)
	}
	// A zero rules the Gamma out, and leaves the Normal's statistic as it was.
	shifted := slices.Clone(skewedValues)
	for i := range shifted {
		shifted[i] -= skewedValues[0]
	}
	if kind, _ := chooseDistribution(shifted); kind != treeMean {
		t.Errorf("got %s, want the mean", kind)
	}
}

func TestKSRejectsOneTrueFitInTwenty(t *testing.T) {
	const trials = 1500
	source := rand.NewPCG(3, 4)
	rejected := func(draw func() float64, fails func([]float64) bool) float64 {
		count := 0.0
		for range trials {
			values := make([]float64, 25)
			for i := range values {
				values[i] = draw()
			}
			if slices.Sort(values); fails(values) {
				count++
			}
		}
		return count / trials
	}
	normal := rejected(distuv.Normal{Sigma: 1, Src: source}.Rand, func(values []float64) bool {
		mean, deviation := stats.MeanAndDeviation(values)
		return ksStatistic(values, distuv.Normal{Mu: mean, Sigma: deviation}.CDF) > ksNormalLimit
	})
	if math.Abs(normal-0.05) > 0.02 {
		t.Errorf("Normal: %.1f%% were rejected", 100*normal)
	}
	for _, shape := range []float64{0.2, 1, 20} {
		share := rejected(distuv.Gamma{Alpha: shape, Beta: 3, Src: source}.Rand, func(values []float64) bool {
			gamma, _ := stats.FitGamma(values)
			return ksStatistic(values, gamma.CDF) > ksGammaLimit(gamma.Alpha)
		})
		if math.Abs(share-0.05) > 0.02 {
			t.Errorf("Gamma of shape %g: %.1f%% were rejected", shape, 100*share)
		}
	}
}

// The expected value is mean + t.ppf(0.9, 9) × s × √1.1, from SciPy 1.18.
func TestNormalBoundIsAPredictionInterval(t *testing.T) {
	var observations []Observation
	for _, value := range []float64{97, 98, 99, 99.5, 100, 100, 100.5, 101, 102, 103} {
		observations = append(observations, treeObservation(1, value))
	}
	if e := memoryTree(observations).Estimate(treeTask(1), treeSettings); math.Abs(e.Upper-102.581242) > 1e-6 {
		t.Errorf("got %+v", e)
	}
}
