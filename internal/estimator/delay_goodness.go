package estimator

import (
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// A statistic above those of 19 samples from the fit itself has p ≤ 1/20.
	andersonDarlingSamples = 19
	// andersonDarlingHopeless is exceeded once in a thousand times even when nothing is fitted.
	andersonDarlingHopeless = 6
)

// DelayGoodness is the outcome of an Anderson-Darling test at the 5% level.
type DelayGoodness struct {
	Statistic float64
	Passed    bool
}

// AndersonDarling tests the fitted distribution against the positive delays that
// it was fitted to. It reports false where no distribution was fitted.
//
// The tabulated critical values are too lenient for fitted parameters, so this
// is a Monte Carlo test, which fits each simulated sample afresh.
func (f DelayFit) AndersonDarling(random *rand.Rand) (DelayGoodness, bool) {
	law := f.whole.positive
	if law == nil {
		return DelayGoodness{}, false
	}
	result := DelayGoodness{Statistic: andersonDarling(f.fitted, law)}
	sample := make([]float64, len(f.fitted))
	for i := 0; i < andersonDarlingSamples && !result.Passed && result.Statistic < andersonDarlingHopeless; i++ {
		for j := range sample {
			sample[j] = law.Quantile(random.Float64())
		}
		slices.Sort(sample)
		if positive := positiveDelays(sample); len(positive) >= mixtureParts {
			result.Passed = andersonDarling(positive, f.fitter(positive, nil)) >= result.Statistic
		}
	}
	return result, true
}

// andersonDarling returns A² = -n - Σ (2i-1)(ln F(xᵢ) + ln(1-F(xₙ₊₁₋ᵢ)))/n.
func andersonDarling(sorted []float64, law delayFamily) float64 {
	const minChance = 1e-15
	n := float64(len(sorted))
	statistic := -n
	for i, delay := range sorted {
		p, weight := min(max(law.CDF(delay), minChance), 1-minChance), float64(2*i+1)
		statistic -= (weight*math.Log(p) + (2*n-weight)*math.Log1p(-p)) / n
	}
	return statistic
}
