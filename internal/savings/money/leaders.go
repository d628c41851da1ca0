package money

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// Saver is a task type, and what it saves.
type Saver struct {
	Name   string
	Amount float64
}

// Leaders names the few task types that hold most of what is saved. It is empty if there are only a few in all.
func Leaders(what string, savers []Saver) string {
	const few, most = 5, 0.8
	var whole, held float64
	for _, s := range savers {
		whole += max(0, s.Amount)
	}
	if len(savers) <= few || whole == 0 {
		return ""
	}
	var names []string
	for _, s := range slices.SortedStableFunc(slices.Values(savers), func(a, b Saver) int { return cmp.Compare(b.Amount, a.Amount) })[:few] {
		if held < most*whole {
			names, held = append(names, s.Name), held+s.Amount
		}
	}
	// Rounding down never makes all of less.
	return fmt.Sprintf("%.0f%% of %s is in %d of %s task types: %s.",
		math.Floor(100*held/whole+1e-9), what, len(names), humanize.Comma(int64(len(savers))), strings.Join(names, ", "))
}
