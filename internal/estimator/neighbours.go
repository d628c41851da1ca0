package estimator

import (
	"math"
	"sync"
)

const (
	// These bound the work of one estimate.
	maxNeighbours = 48
	maxBounds     = 16
	// minWeight is the least weight that counts, as a share of the greatest.
	minWeight = 0.001
	// Weights are ranked in bins of an eighth of an octave.
	weightBinBits = 3
	weightBins    = 128
)

// neighbour is a past task, as evidence about a new one.
type neighbour struct {
	value, weight float64
	from          *record
}

// scratch is the memory that one estimate works in.
type scratch struct {
	near   [maxNeighbours + maxBounds]neighbour
	bounds [maxBounds]neighbour
	steps  [maxNeighbours + maxBounds + maxTailSteps]step
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func borrowScratch() *scratch { return scratches.Get().(*scratch) }

// neighbours returns the heaviest samples, and the newest lower bounds whose weight
// counts. The samples' weights sum to one.
func (v *view) neighbours(q question, buf *scratch) (near, bounds []neighbour) {
	var weights [storeCapacity]float64
	heaviest := v.weigh(q, weights[:])
	if heaviest == 0 {
		return nil, nil
	}
	least := heaviest * minWeight
	lastBin, places := lastWeightBin(weights[:len(q.kept)], heaviest)
	near, bounds = buf.near[:0], buf.bounds[:0]
	var total float64
	for i := len(q.kept) - 1; i >= 0; i-- {
		w, r := weights[i], q.kept[i]
		if w < least {
			if -w >= least && len(bounds) < maxBounds {
				bounds = append(bounds, neighbour{r.values[q.target], -w, r})
			}
			continue
		}
		bin := weightBin(w, heaviest)
		if bin == lastBin {
			places--
		}
		if bin < lastBin || bin == lastBin && places >= 0 {
			near, total = append(near, neighbour{r.values[q.target], w, r}), total+w
		}
	}
	divideWeights(near, total)
	divideWeights(bounds, total)
	return near, bounds
}

// weightBin ranks a weight by its leading bits, from 0 for the heaviest.
func weightBin(weight, heaviest float64) uint64 {
	const mantissaBits = 52
	return min((math.Float64bits(heaviest)-math.Float64bits(weight))>>(mantissaBits-weightBinBits), weightBins-1)
}

// lastWeightBin finds, without a sort, the bin at which there are enough neighbours
// and how many places are left for it.
func lastWeightBin(weights []float64, heaviest float64) (bin uint64, places int) {
	var counts [weightBins]int
	for _, w := range weights {
		if w >= heaviest*minWeight {
			counts[weightBin(w, heaviest)]++
		}
	}
	for places = maxNeighbours; bin < weightBins-1 && counts[bin] < places; bin++ {
		places -= counts[bin]
	}
	return bin, places
}

func divideWeights(near []neighbour, total float64) {
	for i := range near {
		near[i].weight /= total
	}
}

// sortNeighbours is an insertion sort, which on so few beats a call for each comparison.
func sortNeighbours(near []neighbour) {
	for i, n := range near {
		for ; i > 0 && near[i-1].value > n.value; i-- {
			near[i] = near[i-1]
		}
		near[i] = n
	}
}
