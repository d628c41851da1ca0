package replay

import "container/heap"

// agenda hands out items by their time, and those of one time by their number.
type agenda []appointment

type appointment struct {
	at   float64
	item int
}

func (a *agenda) add(at float64, item int) { heap.Push(a, appointment{at, item}) }

// due reports whether the next item comes no later than a moment.
func (a *agenda) due(moment float64) bool { return len(*a) > 0 && (*a)[0].at <= moment }

func (a *agenda) next() appointment {
	first := (*a)[0]
	heap.Pop(a)
	return first
}

// The rest implements heap.Interface.

func (a *agenda) Len() int { return len(*a) }

func (a *agenda) Swap(i, j int) { (*a)[i], (*a)[j] = (*a)[j], (*a)[i] }

func (a *agenda) Less(i, j int) bool {
	x, y := (*a)[i], (*a)[j]
	return x.at < y.at || x.at == y.at && x.item < y.item
}

func (a *agenda) Push(entry any) {
	if e, ok := entry.(appointment); ok {
		*a = append(*a, e)
	}
}

func (a *agenda) Pop() any {
	*a = (*a)[:len(*a)-1]
	return nil
}
