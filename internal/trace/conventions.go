package trace

import (
	"regexp"
	"slices"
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
func (s *sheet) detectDayNumbers(dates []int) {
	sample := s.Sample()
	for _, i := range dates {
		if holdsDayNumbers(sample, i) {
			s.warnf("column %q is read as a spreadsheet's day numbers; a unit such as :s in --column says otherwise", s.Header[i])
			s.dayNumbers = true
		}
	}
}

// dayNumber is a date from 1982 to 2064 as a spreadsheet stores it.
var dayNumber = regexp.MustCompile(`^[3-5]\d{4}([.,]\d+)?$`)

// holdsDayNumbers also wants a fraction finer than anyone would give to seconds.
func holdsDayNumbers(sample []table.Row, column int) bool {
	fine := false
	for _, row := range sample {
		cell := row.Cells[column]
		if !table.Missing(cell) && !dayNumber.MatchString(cell) {
			return false
		}
		fine = fine || len(cell) > len("45365.123456")
	}
	return fine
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
