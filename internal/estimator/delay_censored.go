package estimator

import (
	"cmp"
	"math"
	"slices"
)

func usableDelay(m Measure) bool {
	return m.Certainty != Missing && m.Value >= 0 && !math.IsInf(m.Value, 1)
}

func compareDelays(a, b Measure) int {
	return cmp.Or(cmp.Compare(a.Value, b.Value), cmp.Compare(a.Certainty, b.Certainty))
}

// completeDelays sorts a window and replaces each lower bound by one of the delays
// above it, spread evenly. This is Efron's redistribution to the right, so the
// result follows the Kaplan-Meier estimate. Delays that end up beyond every sample
// stay lower bounds: they come last, and open counts them.
func completeDelays(window []Measure) (sorted []float64, open int) {
	ordered := slices.DeleteFunc(slices.Clone(window), func(m Measure) bool { return !usableDelay(m) })
	slices.SortFunc(ordered, compareDelays)
	var replaced int
	var sampleAbove bool
	for i := len(ordered) - 1; i >= 0; i-- {
		if ordered[i].Certainty == Exact {
			sampleAbove = true
		} else if above := ordered[i+1:]; sampleAbove {
			// Multiples of the golden ratio fill the unit interval evenly.
			_, place := math.Modf(0.5 + float64(replaced)*math.Phi)
			ordered[i] = above[int(place*float64(len(above)))]
			replaced++
		}
	}
	slices.SortFunc(ordered, compareDelays)
	sorted = make([]float64, len(ordered))
	for i, m := range ordered {
		sorted[i] = m.Value
		if m.Certainty == AtLeast {
			open++
		}
	}
	return sorted, open
}

// extendOpenDelays moves the open lower bounds out into the tail of the fitted
// distribution, fits again, and repeats: a deterministic form of EM for censored data.
func extendOpenDelays(sorted []float64, open int, fitter delayFitter) []float64 {
	const rounds = 12
	if open == 0 {
		return sorted
	}
	extended := slices.Clone(sorted)
	first := len(sorted) - open
	var law delayLaw
	for range rounds {
		law = fitDelayLaw(extended, fitter, law.positive)
		for i, least := range sorted[first:] {
			beyond := (1 - law.cdf(least)) * (1 - (float64(i)+0.5)/float64(open))
			extended[first+i] = max(least, law.quantile(1-max(beyond, 1e-9)))
		}
		slices.Sort(extended[first:])
	}
	return extended
}
