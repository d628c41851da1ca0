package estimator

import "math"

// keepLast appends an item, and drops the oldest if that makes more than limit.
func keepLast[T any](items []T, item T, limit int) []T {
	if len(items) == limit {
		items = append(items[:0], items[1:]...)
	}
	return append(items, item)
}

// spares holds values that are done with. Beside a large log, each collection of
// garbage is slow, so the methods use their largest values again.
type spares[T any] []*T

// take returns a value that may still hold its old content.
func (s *spares[T]) take() *T {
	last := len(*s) - 1
	if last < 0 {
		return new(T)
	}
	spare := (*s)[last]
	*s = (*s)[:last]
	return spare
}

// jobKey is a hash of characteristics, by FNV-1a with a final mix. It is the
// same in every run, and at 64 bits two groups of jobs will not share one.
type jobKey uint64

func (k jobKey) text(s string) jobKey {
	for i := range len(s) {
		k = (k ^ jobKey(s[i])) * 0x100000001b3
	}
	return k.with(jobKey(len(s)))
}

func (k jobKey) number(x float64) jobKey { return k.with(jobKey(math.Float64bits(x))) }

func (k jobKey) with(other jobKey) jobKey {
	k = (k + 1) * 0x9e3779b97f4a7c15
	k = (k ^ k>>32 ^ other) * 0xbf58476d1ce4e5b9
	return k ^ k>>29
}

// jobTableGeneration is how many other keys must be used before a jobTable forgets one.
const jobTableGeneration = 1 << 16

// jobTable is a map of bounded size that forgets the keys that went unused the longest.
type jobTable[V any] struct {
	current, previous map[jobKey]*V
}

// find returns nil for a key that is not held.
func (t *jobTable[V]) find(key jobKey) *V {
	if value := t.current[key]; value != nil {
		return value
	}
	return t.previous[key]
}

// at returns a key's value, which starts as zero, and counts the key as used.
func (t *jobTable[V]) at(key jobKey) *V {
	if value := t.current[key]; value != nil {
		return value
	}
	value := t.previous[key]
	if value == nil {
		value = new(V)
	}
	if t.current == nil || len(t.current) == jobTableGeneration {
		t.current, t.previous = map[jobKey]*V{}, t.current
	}
	t.current[key] = value
	return value
}
