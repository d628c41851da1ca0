package baseline

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/estimator/stats"
)

// FitRatio returns the baseline for point estimates: input size times the ratio of the
// sums where |ρ| reaches the threshold, and else the mean. It takes a measurement of zero
// as none, and returns nil without a sample.
func FitRatio(observations []estimator.Observation, target estimator.Target, threshold float64) *estimator.Rule {
	var values, inputs, sizedValues []float64
	for i := range observations {
		o := &observations[i]
		if m := o.Measures[target]; m.Certainty == estimator.Exact && m.Value > 0 {
			values = append(values, m.Value)
			if o.InputKnown {
				inputs, sizedValues = append(inputs, o.InputBytes), append(sizedValues, m.Value)
			}
		}
	}
	if len(values) == 0 {
		return nil
	}
	rule := &estimator.Rule{Kind: "mean", From: math.Inf(-1), To: math.Inf(1), Samples: len(values)}
	if math.Abs(stats.Correlation(inputs, sizedValues)) >= threshold {
		rule.Kind, rule.Slope, rule.Samples = "ratio", floats.Sum(sizedValues)/floats.Sum(inputs), len(inputs)
	} else {
		rule.Intercept, _ = stats.MeanAndDeviation(values)
	}
	return rule
}
