package estimator

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

const (
	// storeCapacity bounds the observations that a Profile keeps.
	storeCapacity = 384
	// The newest observations are never dropped, nor are the largest peaks of each target.
	keptRecent = 128
	keptPeaks  = 2
	// A variant is the tasks with the same parameters. variantWorth values a rare one
	// like a gap of this width between log sizes.
	variantWorth = 0.01
)

// store holds the kept observations, oldest first.
type store []*record

// add appends a record, and makes room for it if need be.
func (s store) add(r *record) store {
	for _, old := range slices.Backward(s) {
		if *old.common == *r.common {
			r.common = old.common
			break
		}
	}
	if len(s) >= storeCapacity {
		s = s.thinned()
	}
	return append(s, r)
}

// settle marks the lower bounds that r makes obsolete.
func (s store) settle(r *record) {
	for i, old := range s {
		if r.isRetryOf(old) {
			settled := *old
			settled.settled = true
			s[i] = &settled
		}
	}
}

// between returns the records with serials from first up to, but not including, end.
func (s store) between(first, end uint64) store {
	position := func(serial uint64) int {
		i, _ := slices.BinarySearchFunc(s, serial, func(r *record, serial uint64) int { return cmp.Compare(r.serial, serial) })
		return i
	}
	return s[position(min(first, end)):position(end)]
}

// before leaves out the tasks of r's run that ended after r was submitted, since
// they were not there to be learned from when r was sized.
func (s store) before(r *record) store {
	known := len(s)
	for i := len(s) - 1; i >= 0 && r.submitted > 0 && s[i].common.Run == r.common.Run; i-- {
		ended := s[i].submitted + s[i].values[Runtime]
		if s[i].submitted >= r.submitted || ended > r.submitted*(1+1e-12) {
			known = i
		} else if s[i].certainty[Runtime] != Missing {
			break
		}
	}
	return s[:known]
}

// thinned drops a sixteenth of the records: old ones with others of nearly their size,
// above all in their own variant. What is left covers the range of sizes and the
// variants, however many alike tasks come later.
func (s store) thinned() store {
	bySize := slices.Clone(s)
	slices.SortStableFunc(bySize, func(a, b *record) int { return cmp.Compare(a.size, b.size) })
	worth := s.worth(bySize)
	// Dropping only the poorer of each pair of neighbours opens no wide gap.
	byWorth := func(a, b *record) int { return cmp.Compare(worth[a], worth[b]) }
	var poorer store
	for pair := range slices.Chunk(bySize, 2) {
		poorer = append(poorer, slices.MinFunc(pair, byWorth))
	}
	slices.SortStableFunc(poorer, byWorth)
	return slices.DeleteFunc(s, func(r *record) bool { return slices.Contains(poorer[:storeCapacity/16], r) })
}

// worth values each record by the gap in sizes around it, over the square root of its age.
// The newest, the peaks, and the smallest and largest inputs are worth infinitely much.
func (s store) worth(bySize store) map[*record]float64 {
	worth := make(map[*record]float64, len(s))
	byVariant := slices.Clone(bySize)
	slices.SortStableFunc(byVariant, func(a, b *record) int { return strings.Compare(a.common.Parameters, b.common.Parameters) })
	for i := range s {
		low, high := bySize.around(i)
		worth[bySize[i]] += min(high.size-low.size, 1) + 1e-9
		if low, high = byVariant.around(i); low.common.Parameters != high.common.Parameters {
			worth[byVariant[i]] += variantWorth
		}
	}
	for _, r := range s {
		worth[r] /= math.Sqrt(float64(s[len(s)-1].serial - r.serial + 1))
	}
	for _, r := range slices.Concat(s[len(s)-keptRecent:], s.peaks(), store{bySize[0], bySize[len(s)-1]}) {
		worth[r] = math.Inf(1)
	}
	return worth
}

// around returns the records two places to each side, so a few of each kind count as distinct.
func (s store) around(i int) (low, high *record) { return s[max(i-2, 0)], s[min(i+2, len(s)-1)] }

// peaks lists the records with the largest values of each target.
func (s store) peaks() store {
	var peaks store
	ranked := slices.Clone(s)
	for target := range NumTargets {
		slices.SortFunc(ranked, func(a, b *record) int {
			return cmp.Or(cmp.Compare(b.values[target], a.values[target]), cmp.Compare(b.serial, a.serial))
		})
		peaks = append(peaks, ranked[:keptPeaks]...)
	}
	return peaks
}
