package stats

import (
	"math"
	"testing"
)

// The expected values are from SciPy 1.18: stats.gamma.fit with floc=0.
func TestGammaFitMatchesSciPy(t *testing.T) {
	gamma, ok := FitGamma([]float64{0.4, 0.7, 1.1, 1.3, 1.9, 2.2, 3.0, 3.8, 5.5, 9.6, 14.2, 21.0})
	if !ok || math.Abs(gamma.Alpha-0.9199268057) > 1e-8 || math.Abs(gamma.Beta-0.1706201185) > 1e-8 {
		t.Errorf("got shape %v and rate %v", gamma.Alpha, gamma.Beta)
	}
}

func TestGammaFitRefusesWhatHasNoShape(t *testing.T) {
	for _, values := range [][]float64{nil, {3}, {0.1, 0.1, 0.1}, {0, 1, 2}, {-1, 1, 2}} {
		if gamma, ok := FitGamma(values); ok {
			t.Errorf("%v gave %+v", values, gamma)
		}
	}
}
