package estimator

import (
	"cmp"
	"math"
	"slices"
)

type baselineSample struct{ input, peak, runtime float64 }

func (s baselineSample) byPeak(other baselineSample) int { return cmp.Compare(s.peak, other.peak) }

func (s baselineSample) byInput(other baselineSample) int { return cmp.Compare(s.input, other.input) }

// baselineHistory holds the samples of one baseline, which always asks for the same order.
type baselineHistory struct {
	samples []baselineSample
	// ordered counts the leading samples that are already in that order.
	ordered int
}

// orderedBy sorts the new samples and merges them into the rest, in place.
func (h *baselineHistory) orderedBy(compare func(a, b baselineSample) int) []baselineSample {
	fresh := slices.SortedStableFunc(slices.Values(h.samples[h.ordered:]), compare)
	for old := h.ordered; len(fresh) > 0; {
		last := len(fresh) - 1
		if old > 0 && compare(h.samples[old-1], fresh[last]) > 0 {
			h.samples[old+last] = h.samples[old-1]
			old--
		} else {
			h.samples[old+last] = fresh[last]
			fresh = fresh[:last]
		}
	}
	h.ordered = len(h.samples)
	return h.samples
}

// percentile returns the lowest peak that a share q of the peaks do not exceed.
func (h *baselineHistory) percentile(q float64) float64 {
	ordered := h.orderedBy(baselineSample.byPeak)
	return ordered[int(math.Ceil(q*float64(len(ordered))))-1].peak
}

// baselineLine passes through the weighted mean of its samples.
type baselineLine struct{ input, peak, slope float64 }

func (l baselineLine) at(input float64) float64 { return l.peak + l.slope*(input-l.input) }

// fitBaselineLine fits peak to input by least squares. Nil weights are all one.
// The line is level where the inputs do not vary.
func fitBaselineLine(samples []baselineSample, weights []float64) baselineLine {
	weight := func(i int) float64 {
		if weights == nil {
			return 1
		}
		return weights[i]
	}
	var line baselineLine
	var total, variance, covariance float64
	for i, s := range samples {
		total += weight(i)
		line.input += weight(i) * s.input
		line.peak += weight(i) * s.peak
	}
	line.input, line.peak = line.input/total, line.peak/total
	for i, s := range samples {
		variance += weight(i) * (s.input - line.input) * (s.input - line.input)
		covariance += weight(i) * (s.input - line.input) * (s.peak - line.peak)
	}
	if variance > 1e-3 {
		line.slope = covariance / variance
	}
	return line
}
