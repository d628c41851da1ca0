package plan

import (
	"cmp"
	"slices"

	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/probe/protocol"
)

const (
	// A fan-out of wideFanOut items or more has scouts until its type has been measured scoutedAfter times.
	wideFanOut   = 8
	scoutedAfter = 5
)

// scouts returns the items with the largest, the smallest and the middle input of a wide fan-out about which
// little is known. They start first, so that the items which have to wait are sized between known inputs.
// Items that run one at a time keep their order.
func (s *scheduler) scouts(t *task) []int {
	total, _ := t.total()
	if s.parallelism() == 1 || total < wideFanOut || t.ItemByItem() || t.succeeded.Len() >= scoutedAfter || t.sizer.Profile.Samples(estimator.Memory) >= scoutedAfter {
		return nil
	}
	if t.OverEntries() {
		// Entries are listed largest first.
		listed := t.of(t.Source).status.Entries
		if entries := (protocol.Entries{Count: int(listed.Count), Sizes: listed.Sizes}); entries.Size(0) == entries.Size(entries.Count-1) {
			return nil
		}
		return []int{0, total - 1, total / 2}
	}
	if len(t.Spec.ForEach.Items) == 0 {
		return nil
	}
	sizes, bySize := make([]float64, total), make([]int, total)
	for index := range total {
		size, _ := t.declaredInput(index)
		sizes[index], bySize[index] = size.value, index
	}
	slices.SortStableFunc(bySize, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	if sizes[bySize[0]] == sizes[bySize[total-1]] {
		return nil
	}
	return []int{bySize[0], bySize[total-1], bySize[total/2]}
}
