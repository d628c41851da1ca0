package trace

import (
	"math"

	"snug.dev/snug/internal/estimator"
)

func known(m estimator.Measure) bool { return m.Certainty != estimator.Missing }

func scaled(m estimator.Measure, factor float64) estimator.Measure {
	m.Value *= factor
	return m
}

func divided(m estimator.Measure, divisor float64) estimator.Measure {
	m.Value /= divisor
	return m
}

// positive takes zero as missing, for tools that write 0 when they measured nothing.
func positive(m estimator.Measure) estimator.Measure {
	if m.Value <= 0 {
		return estimator.Measure{}
	}
	return m
}

func firstKnown(measures ...estimator.Measure) estimator.Measure {
	for _, m := range measures {
		if known(m) {
			return m
		}
	}
	return estimator.Measure{}
}

// between is missing if the clock ran backwards, as local time does once a year.
func between(from, to estimator.Measure) estimator.Measure {
	if !known(from) || !known(to) || to.Value < from.Value {
		return estimator.Measure{}
	}
	// Rounding drops the noise that subtracting two dates leaves.
	return estimator.Exactly(math.Round((to.Value-from.Value)*1e6) / 1e6)
}

func plus(a, b estimator.Measure) estimator.Measure {
	if !known(a) || !known(b) {
		return estimator.Measure{}
	}
	return estimator.Exactly(a.Value + b.Value)
}

func larger(a, b estimator.Measure) estimator.Measure {
	if !known(a) || b.Value > a.Value {
		return b
	}
	return a
}

func smaller(a, b estimator.Measure) estimator.Measure {
	if !known(a) || known(b) && b.Value < a.Value {
		return b
	}
	return a
}
