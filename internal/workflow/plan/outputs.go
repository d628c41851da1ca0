package plan

import (
	"math/bits"

	"snug.dev/snug/internal/sizing"
)

// rememberOutput keeps an item's output size for the tasks that follow item by item.
// If many are waiting to be read, sizes are rounded up by 3% at most, so that they pack well.
func (t *task) rememberOutput(index int, bytes int64) {
	const keptExactly, significantBits = 1000, 6
	if !t.FannedOut() || len(t.Consumers) == 0 {
		return
	}
	if shift := bits.Len64(uint64(bytes)) - significantBits; len(t.outputSizes) > keptExactly && shift > 0 {
		bytes = ((bytes-1)>>shift + 1) << shift
	}
	t.outputSizes[index] = bytes
}

// forgetReadOutputs drops the sizes that an item has read, unless another task still has to.
func (t *task) forgetReadOutputs(index int) {
	if !t.ItemByItem() {
		return
	}
	source := t.of(t.Source)
	first, count := t.Counterpart(t.Source, index)
	for i := first; i < first+count; i++ {
		unread := false
		for _, consumer := range source.Consumers {
			unread = unread || !t.of(consumer).succeeded.HasAll(source.Counterpart(consumer, i))
		}
		if !unread {
			delete(source.outputSizes, i)
			source.tablesChanged = true
		}
	}
}

// addBytes cannot overflow, whatever is reported.
func addBytes(a, b int64) int64 { return sizing.Whole(float64(a) + float64(b)) }
