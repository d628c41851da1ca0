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
		if r.retries(old) {
			settled := *old
			settled.settled = true
			s[i] = &settled
		}
	}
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

// thinned drops a sixteenth of the records: old ones whose variant has others of nearly
// their size. What is left covers every variant's range of sizes, however many
// alike tasks come later.
func (s store) thinned() store {
	const reach = 2 // so up to twice as many records of one size count as distinct
	type entry struct {
		*record
		worth float64
	}
	entries := make([]entry, len(s))
	for i, r := range s {
		entries[i].record = r
	}
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(strings.Compare(a.common.Parameters, b.common.Parameters), cmp.Compare(a.size, b.size), cmp.Compare(a.serial, b.serial))
	})
	peaks, newest := s.peaks(), s[len(s)-1].serial
	for i := range entries {
		e, span := &entries[i], 1.0
		if i >= reach && i+reach < len(entries) && entries[i-reach].common.Parameters == entries[i+reach].common.Parameters {
			span = min(span, entries[i+reach].size-entries[i-reach].size)
		}
		e.worth = (span + 1e-9) / float64(newest-e.serial+1)
		if e.serial >= s[len(s)-keptRecent].serial || slices.Contains(peaks, e.record) {
			e.worth = math.Inf(1)
		}
	}
	// Dropping only the poorer of each pair of neighbours opens no wide gap.
	var candidates []entry
	for pair := range slices.Chunk(entries, 2) {
		candidates = append(candidates, slices.MinFunc(pair, func(a, b entry) int { return cmp.Compare(a.worth, b.worth) }))
	}
	slices.SortStableFunc(candidates, func(a, b entry) int { return cmp.Compare(a.worth, b.worth) })
	dropped := candidates[:storeCapacity/16]
	return slices.DeleteFunc(s, func(r *record) bool {
		return slices.ContainsFunc(dropped, func(e entry) bool { return e.record == r })
	})
}

// peaks lists the records with the largest values of each target.
func (s store) peaks() []*record {
	var peaks []*record
	ranked := slices.Clone(s)
	for target := range NumTargets {
		slices.SortFunc(ranked, func(a, b *record) int {
			return cmp.Or(cmp.Compare(b.values[target], a.values[target]), cmp.Compare(b.serial, a.serial))
		})
		peaks = append(peaks, ranked[:keptPeaks]...)
	}
	return peaks
}
