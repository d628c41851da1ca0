package estimator

import (
	"math"
	"slices"
	"sync"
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
	otherRun float64
	// byTemplate keeps only the tasks that are similar under the weighted templates' choice.
	byTemplate bool
	// sloped moves each past task along a fitted line to the new task's input size.
	shape    float64
	off      float64
	handicap float64
}

const (
	lineView    = 0
	historyView = 2
	numViews    = 6
)

var views = [numViews]view{
	{kind: "line", tolerance: 1, memory: 100, otherRun: 1, shape: 1},
	{kind: "ratio", tolerance: 0.001, memory: 300, otherRun: 1, shape: 2, handicap: 1},
	{kind: "history", tolerance: 2, memory: 200, otherRun: 1, byTemplate: true, handicap: 1},
	{kind: "recent", tolerance: 0.2, memory: 4, otherRun: 0.1, handicap: 1},
	{kind: "nearest", tolerance: 0.00001, memory: 1000, otherRun: 1, handicap: 1},
	{kind: "local line", tolerance: 0.05, memory: 30, otherRun: 0.3, shape: 1, handicap: 1},
}

const (
	// These bound the work of one estimate.
	maxNeighbours = 48
	maxBounds     = 16
	// Tasks with other parameters count for little, and those of another user or place for less than usual.
	otherParameters = 0.01
	otherPlace      = 0.2
	// faintest is the least weight that counts, as a share of the greatest.
	faintest = 0.001
)

// scratch is the memory that one estimate works in.
type scratch struct {
	near   [maxNeighbours + maxBounds]neighbour
	bounds [maxBounds]neighbour
	steps  [maxNeighbours + maxBounds + maxTailSteps]step
}

var scratches sync.Pool

func borrowScratch() *scratch {
	if room, ok := scratches.Get().(*scratch); ok {
		return room
	}
	return new(scratch)
}

// neighbour is a past task, as evidence about a new one.
type neighbour struct {
	value, weight float64
	from          *record
}

// weigh gives each record its weight for a task, negative for a lower bound and zero
// without a measure. It returns the greatest weight of a sample.
func (v *view) weigh(q question, weights []float64) (heaviest float64) {
	s, task, target := q.kept, q.task, q.target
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
			last, discount = r.common, v.discount(r.common, q)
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

func (v *view) discount(past *Task, q question) float64 {
	shared, discount := byType|agreement(past, q.task.common), 1.0
	if past.Run != q.task.common.Run {
		discount = v.otherRun
	}
	switch {
	case v.byTemplate && !q.template.within(shared):
		return 0
	case v.byTemplate:
		return discount
	case !byParameters.within(shared):
		return discount * otherParameters
	case !(byUser | bySite | byQueue).within(shared):
		return discount * otherPlace
	}
	return discount
}

// neighbours returns the heaviest samples, and the newest lower bounds of any
// weight. The samples' weights sum to one.
func (v *view) neighbours(q question, room *scratch) (near, bounds []neighbour) {
	s, target := q.kept, q.target
	var weights [storeCapacity]float64
	heaviest := v.weigh(q, weights[:])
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
