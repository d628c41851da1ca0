package estimator

import "slices"

// DelayWindow holds the latest delays.
type DelayWindow struct {
	size int
	// arrived is in order of arrival, and sorted holds the same by length.
	arrived, sorted []Measure
	lowerBounds     int
	// rank caches binomialRank for rankOf delays and the quantile rankAt.
	rank, rankOf int
	rankAt       float64
}

// NewDelayWindow returns an empty window for size delays.
func NewDelayWindow(size int) *DelayWindow { return &DelayWindow{size: size} }

// Add slides the window on by one delay. It ignores one that is missing, negative or infinite.
func (w *DelayWindow) Add(delay Measure) {
	if !usableDelay(delay) {
		return
	}
	at, _ := slices.BinarySearchFunc(w.sorted, delay, compareDelays)
	w.arrived, w.sorted = append(w.arrived, delay), slices.Insert(w.sorted, at, delay)
	if delay.Certainty == AtLeast {
		w.lowerBounds++
	}
	if oldest := w.arrived[0]; len(w.arrived) > w.size {
		at, _ = slices.BinarySearchFunc(w.sorted, oldest, compareDelays)
		w.arrived, w.sorted = w.arrived[1:], slices.Delete(w.sorted, at, at+1)
		if oldest.Certainty == AtLeast {
			w.lowerBounds--
		}
	}
}

// Delays returns the window, shortest first. It is valid until the next Add.
func (w *DelayWindow) Delays() []Measure { return w.sorted }

// OrderStatistic is BoundDelay with BinomialDelays, made cheap enough to ask after every Add.
func (w *DelayWindow) OrderStatistic(q float64) (float64, bool) {
	if len(w.sorted) == 0 {
		return 0, false
	}
	if w.rankOf != len(w.sorted) || w.rankAt != q {
		w.rank = binomialRank(len(w.sorted), q)
		w.rankOf, w.rankAt = len(w.sorted), q
	}
	if w.lowerBounds == 0 {
		return w.sorted[w.rank].Value, true
	}
	completed, _ := completeDelays(w.sorted)
	return completed[w.rank], true
}
