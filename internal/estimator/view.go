package estimator

import (
	"math"
	"slices"
)

// A view is one opinion on which past tasks resemble a new one. A past task weighs
//
//	1 / (1 + distance/tolerance)² / (1 + age/memory)²
//
// where distance is the difference of log input sizes, and age counts the tasks since.
type view struct {
	kind      string
	tolerance float64
	memory    float64
	// otherRun and otherVariant discount tasks from another run, and with other characteristics.
	otherRun, otherVariant float64
	// sloped moves each past task along a fitted line to the new task's input size.
	sloped bool
}

const numViews = 6

var views = [numViews]view{
	{kind: "similar", tolerance: 0.1, memory: 100, otherRun: 1, otherVariant: 0.01},
	{kind: "line", tolerance: 1, memory: 100, otherRun: 1, otherVariant: 0.01, sloped: true},
	{kind: "history", tolerance: 2, memory: 200, otherRun: 1, otherVariant: 1},
	{kind: "recent", tolerance: 0.2, memory: 4, otherRun: 0.1, otherVariant: 0.01},
	{kind: "nearest", tolerance: 0.00001, memory: 1000, otherRun: 1, otherVariant: 0.01},
	{kind: "local line", tolerance: 0.05, memory: 30, otherRun: 0.3, otherVariant: 0.01, sloped: true},
}

const (
	// These bound the work of one estimate.
	maxNeighbours = 48
	maxBounds     = 16
	// faintest is the least weight that counts, as a share of the greatest.
	faintest = 0.004
)

// scratch is the memory that one estimate works in.
type scratch struct {
	near   [maxNeighbours + maxBounds]neighbour
	bounds [maxBounds]neighbour
	steps  [maxNeighbours + maxBounds + maxTailSteps]step
}

// neighbour is a past task, as evidence about a new one.
type neighbour struct {
	value, weight float64
	from          *record
}

// weigh gives each record its weight for a task, negative for a lower bound and zero
// without a measure. It returns the greatest weight of a sample.
func (v *view) weigh(s store, task *record, target Target, weights []float64) (heaviest float64) {
	if len(s) == 0 {
		return 0
	}
	newest, perSize, perAge := s[len(s)-1].serial, 1/v.tolerance, 1/v.memory
	var last *Task
	var discount float64
	for i, r := range s {
		if r.certainty[target] == Missing || r.certainty[target] == AtLeast && r.settled {
			continue
		}
		if r.common != last {
			last, discount = r.common, v.discount(r.common, task.common)
		}
		distance := math.Abs(r.size-task.size) + math.Abs(r.sharedSize-task.sharedSize)
		d := (1 + distance*perSize) * (1 + float64(int64(newest-r.serial))*perAge)
		weights[i] = discount / (d * d)
		if r.certainty[target] == AtLeast {
			weights[i] = -weights[i]
		} else if weights[i] > heaviest {
			heaviest = weights[i]
		}
	}
	return heaviest
}

func (v *view) discount(past, task *Task) float64 {
	discount := 1.0
	if past.Run != task.Run {
		discount *= v.otherRun
	}
	if past.Parameters != task.Parameters {
		discount *= v.otherVariant
	}
	return discount
}

// neighbours returns the heaviest samples, and the newest lower bounds of any
// weight. The samples' weights sum to one.
func (v *view) neighbours(s store, task *record, target Target, room *scratch) (near, bounds []neighbour) {
	var weights [storeCapacity]float64
	heaviest := v.weigh(s, task, target, weights[:])
	if heaviest == 0 {
		return nil, nil
	}
	// A histogram of the weights' leading bits finds the cut without a sort.
	const octaveBits, bins = 3, 128
	bin := func(w float64) uint64 {
		return min((math.Float64bits(heaviest)-math.Float64bits(w))>>(52-octaveBits), bins-1)
	}
	var counts [bins]int
	for _, w := range weights[:len(s)] {
		if w >= heaviest*faintest {
			counts[bin(w)]++
		}
	}
	cut, left := uint64(0), maxNeighbours
	for ; cut < bins-1 && counts[cut] < left; cut++ {
		left -= counts[cut]
	}
	var total float64
	near, bounds = room.near[:0], room.bounds[:0]
	for i, r := range slices.Backward(s) {
		w := weights[i]
		if w < 0 && -w >= heaviest*faintest && len(bounds) < maxBounds {
			bounds = append(bounds, neighbour{r.values[target], -w, r})
		}
		if w < heaviest*faintest || bin(w) > cut {
			continue
		}
		if bin(w) == cut {
			if left--; left < 0 {
				continue
			}
		}
		near, total = append(near, neighbour{r.values[target], w, r}), total+w
	}
	for i := range near {
		near[i].weight /= total
	}
	for i := range bounds {
		bounds[i].weight /= total
	}
	return near, bounds
}
