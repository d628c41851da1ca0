package trace

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"snug.dev/snug/internal/table"
)

// survey learns how the columns that are read write their numbers and dates.
func (s *sheet) survey(numbers, dates []int, bound bindings) {
	for _, b := range bound {
		if b.kind != words {
			numbers = append(numbers, b.index)
		}
		if b.kind == instant {
			dates = append(dates, b.index)
		}
	}
	s.Survey(table.Conventions{
		Decimal: s.opts.Decimal, Order: s.opts.DateOrder, Numbers: numbers, Dates: dates, ByProgram: s.Format != Native,
	})
	s.notation = func(key string) *table.Notation {
		i, _ := s.Column(key)
		return s.Notation(i)
	}
}

// detectDayNumbers looks for dates that a spreadsheet saved without their format.
func (s *sheet) detectDayNumbers(bound bindings) {
	sample := s.Sample()
	for i := range bound {
		b := &bound[i]
		if b.kind != instant || b.unitGiven {
			continue
		}
		switch possible, decimals := holdsDayNumbers(sample, b.index); {
		// Seconds come with up to six decimals, and seldom with over three unless the name says seconds.
		case decimals > 6 || decimals > 3 && !b.unitInName && table.Key(b.theirs) != table.Key(b.name):
			s.warnf("column %q is read as a spreadsheet's day numbers; --column '%s=%[1]s:s' says that it holds seconds", b.theirs, b.name)
			b.bare = spreadsheetDays
		case possible:
			s.warnf("column %q could hold a spreadsheet's day numbers, but is not read so; --column '%s=%[1]s:date' says that it does", b.theirs, b.name)
		}
	}
}

// dayNumber is a date from 1982 to 2064 as a spreadsheet stores it.
var dayNumber = regexp.MustCompile(`^[3-5]\d{4}(?:[.,](\d+))?$`)

// holdsDayNumbers also counts the decimals of the cells, if each is a whole second of a day as nearly as they can tell.
func holdsDayNumbers(sample []table.Row, column int) (possible bool, decimals int) {
	whole := true
	for _, row := range sample {
		cell := row.Cells[column]
		if table.Missing(cell) {
			continue
		}
		m := dayNumber.FindStringSubmatch(cell)
		if m == nil {
			return false, 0
		}
		fraction, _ := strconv.ParseFloat("0."+m[1], 64)
		// A double holds about eleven decimals of a day number.
		resolution := day * math.Pow10(-min(len(m[1]), 10))
		whole = whole && math.Abs(math.Remainder(fraction*day, 1)) <= resolution
		possible, decimals = true, max(decimals, len(m[1]))
	}
	if !whole {
		return possible, 0
	}
	return possible, decimals
}

// skipDecoration reports whether it skipped the row as one that people add to a table:
// units under the header, or totals at the end.
func (s *sheet) skipDecoration() bool {
	cells := s.row.Cells
	first := slices.IndexFunc(cells, func(cell string) bool { return !table.Missing(cell) })
	hasLetter := func(cell string) bool { return strings.ContainsFunc(cell, unicode.IsLetter) }
	switch {
	case first < 0:
		s.skip(s.row.Number, "no values")
	case s.row.Number == s.HeaderLine+1 && !slices.ContainsFunc(cells, isData):
		s.skip(s.row.Number, "units")
	case totalLabel.MatchString(cells[first]) && !slices.ContainsFunc(cells[first+1:], hasLetter) && s.AtEnd():
		s.skip(s.row.Number, "totals")
	default:
		return false
	}
	return true
}

var totalLabel = regexp.MustCompile(`^(?i:(grand )?totals?):?$`)

// isData is false for an empty cell and for a unit that changes nothing. Any other unit fails as a number would.
func isData(cell string) bool {
	name := strings.Trim(cell, "()[]")
	return !table.Missing(name) && !slices.Contains([]string{"%", "s", "seconds", "b", "bytes"}, strings.ToLower(name))
}
