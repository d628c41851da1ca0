package money

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
)

// Saver is a task type, and what it saves.
type Saver struct {
	// Within is what goes before its name, such as "team/pipeline/".
	Within, Name string
	Amount       float64
}

// Leaders returns the few task types that hold most of what is saved, and a clause that says how much that is.
// It returns none if there are only a few in all.
func Leaders(what string, savers []Saver) (leaders []Saver, clause string) {
	const few, most = 5, 0.8
	var whole, held float64
	for _, s := range savers {
		whole += max(0, s.Amount)
	}
	if len(savers) <= few || whole == 0 {
		return nil, ""
	}
	for _, s := range slices.SortedStableFunc(slices.Values(savers), func(a, b Saver) int { return cmp.Compare(b.Amount, a.Amount) })[:few] {
		if held < most*whole {
			leaders, held = append(leaders, s), held+s.Amount
		}
	}
	// Rounding down never makes all of less.
	return leaders, fmt.Sprintf("%.0f%% of %s is in %d of %s task types",
		math.Floor(100*held/whole+1e-9), what, len(leaders), humanize.Comma(int64(len(savers))))
}
