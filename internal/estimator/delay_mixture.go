package estimator

import (
	"math"
	"strconv"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	mixtureParts     = 3
	mixtureMaxRounds = 60
	// mixtureSettled is the gain in log-likelihood per delay below which EM stops.
	mixtureSettled = 1e-4
	// mixtureMinDeviation is the least deviation of a part, as a share of the mean
	// delay. Without it a part collapses onto a repeated value.
	mixtureMinDeviation = 1e-3
)

type mixturePart struct {
	weight float64
	distuv.Normal
}

// mixtureLaw is a mixture of Gaussians.
type mixtureLaw [mixtureParts]mixturePart

// fitMixtureDelays runs expectation maximisation, from the thirds of the delays unless given a start.
func fitMixtureDelays(sorted []float64, start delayFamily) delayFamily {
	minDeviation := mixtureMinDeviation * stat.Mean(sorted, nil)
	m, resumed := start.(mixtureLaw)
	if !resumed {
		for k := range m {
			mean, deviation := stat.PopMeanStdDev(sorted[k*len(sorted)/mixtureParts:(k+1)*len(sorted)/mixtureParts], nil)
			m[k] = mixturePart{1.0 / mixtureParts, distuv.Normal{Mu: mean, Sigma: max(minDeviation, deviation)}}
		}
	}
	before := math.Inf(-1)
	for range mixtureMaxRounds {
		likelihood := m.improve(sorted, minDeviation)
		if likelihood-before < mixtureSettled*float64(len(sorted)) {
			break
		}
		before = likelihood
	}
	return m
}

// improve makes one step of EM, and returns the log-likelihood before it, less a constant.
func (m *mixtureLaw) improve(delays []float64, minDeviation float64) (likelihood float64) {
	var peak, mass, shift, squares [mixtureParts]float64
	for k, part := range m {
		peak[k] = math.Log(part.weight / part.Sigma)
	}
	product := 1.0
	for _, delay := range delays {
		var density [mixtureParts]float64
		top, total := math.Inf(-1), 0.0
		for k := range m {
			z := (delay - m[k].Mu) / m[k].Sigma
			density[k] = peak[k] - z*z/2
			top = max(top, density[k])
		}
		for k := range density {
			density[k] = relativeDensity(density[k] - top)
			total += density[k]
		}
		// Each total is from 1 to 3, so one logarithm serves hundreds of delays.
		if likelihood, product = likelihood+top, product*total; product > 1e100 {
			likelihood, product = likelihood+math.Log(product), 1
		}
		for k := range m {
			share, gap := density[k]/total, delay-m[k].Mu
			mass[k], shift[k], squares[k] = mass[k]+share, shift[k]+share*gap, squares[k]+share*gap*gap
		}
	}
	for k := range m {
		if m[k].weight = mass[k] / float64(len(delays)); mass[k] > 0 {
			move := shift[k] / mass[k]
			m[k].Mu += move
			m[k].Sigma = max(minDeviation, math.Sqrt(max(0, squares[k]/mass[k]-move*move)))
		}
	}
	return likelihood + math.Log(product)
}

// relativeDensity is eˣ for x ≤ 0. Most of EM's time would go on the two cases that need no work.
func relativeDensity(x float64) float64 {
	switch {
	case x == 0:
		return 1
	case x < -30:
		return 0
	}
	return math.Exp(x)
}

func (m mixtureLaw) CDF(x float64) (p float64) {
	for _, part := range m {
		p += part.weight * part.CDF(x)
	}
	return min(p, 1)
}

// Quantile bisects between the least and the greatest of the parts' own quantiles.
func (m mixtureLaw) Quantile(p float64) float64 {
	low, high := math.Inf(1), math.Inf(-1)
	for _, part := range m {
		x := part.Quantile(p)
		low, high = min(low, x), max(high, x)
	}
	for range 48 {
		if middle := (low + high) / 2; m.CDF(middle) < p {
			low = middle
		} else {
			high = middle
		}
	}
	return high
}

func (m mixtureLaw) parameters() []delayParameter {
	var all []delayParameter
	for k, part := range m {
		n := strconv.Itoa(k + 1)
		all = append(all, delayParameter{"weight" + n, part.weight, ""},
			delayParameter{"mean" + n, part.Mu, "s"}, delayParameter{"deviation" + n, part.Sigma, "s"})
	}
	return all
}
