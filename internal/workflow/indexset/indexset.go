// Package indexset keeps sets of indexes as ranges, so that their cost follows
// the number of gaps and not the number of members.
package indexset

import (
	"fmt"
	"iter"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// span holds the indexes from first up to, but not including, end.
type span struct{ first, end int }

// Set is a set of non-negative integers. The zero value is empty.
type Set struct {
	spans []span // in order, and never touching
}

// Upto returns the set of 0 to n-1.
func Upto(n int) Set {
	if n <= 0 {
		return Set{}
	}
	return Set{[]span{{0, n}}}
}

// Parse reads the form that String writes, such as "0-11,14".
func Parse(text string) (Set, error) {
	var set Set
	if text == "" {
		return set, nil
	}
	for part := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseUint(from, 10, 31)
		last, lastErr := strconv.ParseUint(to, 10, 31)
		if firstErr != nil || lastErr != nil || last < first || int(first) < set.end() {
			return Set{}, fmt.Errorf("%q is not the next of a rising list of ranges", part)
		}
		set.append(span{int(first), int(last) + 1})
	}
	return set, nil
}

func (s Set) String() string {
	parts := make([]string, len(s.spans))
	for i, r := range s.spans {
		parts[i] = strconv.Itoa(r.first)
		if r.end > r.first+1 {
			parts[i] += "-" + strconv.Itoa(r.end-1)
		}
	}
	return strings.Join(parts, ",")
}

// Len returns the number of members.
func (s Set) Len() int {
	n := 0
	for _, r := range s.spans {
		n += r.end - r.first
	}
	return n
}

// Has reports whether index is a member.
func (s Set) Has(index int) bool { return s.HasAll(index, 1) }

// HasAll reports whether the count indexes from first on are all members.
func (s Set) HasAll(first, count int) bool {
	i := s.search(first)
	return i < len(s.spans) && s.spans[i].first <= first && first+count <= s.spans[i].end
}

// Add makes index a member.
func (s *Set) Add(index int) {
	if s.Has(index) {
		return
	}
	i := s.search(index)
	spans := slices.Concat(s.spans[:i], []span{{index, index + 1}}, s.spans[i:])
	s.spans = spans[:0]
	for _, r := range spans {
		s.append(r)
	}
}

// All yields the members in order.
func (s Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, r := range s.spans {
			for i := r.first; i < r.end; i++ {
				if !yield(i) {
					return
				}
			}
		}
	}
}

// Ranges yields the first member and the length of each unbroken run, in order.
func (s Set) Ranges() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for _, r := range s.spans {
			if !yield(r.first, r.end-r.first) {
				return
			}
		}
	}
}

// Minus returns the members of s that are not in other.
func (s Set) Minus(other Set) Set {
	var rest Set
	for _, r := range s.spans {
		for _, hole := range other.spans[other.search(r.first):] {
			if hole.first >= r.end {
				break
			}
			rest.append(span{r.first, hole.first})
			r.first = hole.end
		}
		rest.append(r)
	}
	return rest
}

// Spread replaces each member i by the width indexes from i × width on.
func (s Set) Spread(width int) Set {
	var wide Set
	for _, r := range s.spans {
		wide.append(span{r.first * width, r.end * width})
	}
	return wide
}

// Gather undoes Spread: it holds i if all the width indexes from i × width on are members.
func (s Set) Gather(width int) Set {
	var narrow Set
	for _, r := range s.spans {
		narrow.append(span{(r.first + width - 1) / width, r.end / width})
	}
	return narrow
}

// search returns the position of the first span that ends after index.
func (s Set) search(index int) int {
	return sort.Search(len(s.spans), func(i int) bool { return s.spans[i].end > index })
}

func (s Set) end() int {
	if len(s.spans) == 0 {
		return 0
	}
	return s.spans[len(s.spans)-1].end
}

// append adds a span, which may be empty, at or after the end of the set.
func (s *Set) append(r span) {
	switch {
	case r.first >= r.end:
	case len(s.spans) > 0 && r.first == s.end():
		s.spans[len(s.spans)-1].end = r.end
	default:
		s.spans = append(s.spans, r)
	}
}
