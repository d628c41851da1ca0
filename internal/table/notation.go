package table

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// Notation reads the numbers and dates of one column. A cell such as 1,234 or 01/02/2024 is read
// as the column's other cells show, or else as the other columns agree. Cells that disagree are refused.
// A nil Notation reads numbers with a decimal point.
type Notation struct {
	table   *Reader
	decimal shown[Decimal]
	order   shown[DateOrder]
	// grouped says that a cell has marked thousands beyond doubt, as 1.250,5 does, in this column or in one that agrees with it.
	grouped bool
}

// shown is a way of writing, and the cell that showed it. One that the user stated has no cell.
type shown[T comparable] struct {
	way  T
	line int
	text string
}

// see takes the way that a cell shows, unless an earlier cell showed another.
func (s *shown[T]) see(way T, line int, text string) (agrees bool) {
	var unknown T
	if s.way == unknown && way != unknown {
		*s = shown[T]{way, line, strings.Clone(text)}
	}
	return way == unknown || way == s.way
}

func (s shown[T]) conflict(text string, kind error) error {
	return fmt.Errorf("%.40q, beside %.40q on line %d, %w", text, s.text, s.line, kind)
}

// Conventions are what is known of a table's notation before it is read.
type Conventions struct {
	// Decimal and Order, if set, hold for every cell.
	Decimal Decimal
	Order   DateOrder
	// Numbers and Dates are the columns that hold them.
	Numbers, Dates []int
	// ByProgram says that 1.234 is a little over one even between semicolons, unless a cell shows otherwise.
	ByProgram bool
}

var numberInCell = regexp.MustCompile(`^[^:/]*?(\d[\d.,]*\d)[^\d:/]*$`)

// Survey learns each column's notation from the first rows.
func (r *Reader) Survey(known Conventions) {
	r.stated, r.notations = known, make([]Notation, len(r.Header))
	for i := range r.notations {
		r.notations[i].table = r
	}
	for _, row := range r.Sample() {
		for _, i := range known.Numbers {
			if m := numberInCell.FindStringSubmatch(row.Cells[i]); m != nil {
				r.notations[i].seeNumber(row.Number, m[1])
			}
		}
		for _, i := range known.Dates {
			r.notations[i].order.see(orderOf(row.Cells[i]), row.Number, row.Cells[i])
		}
	}
	r.usual = r.agreedNotation()
}

// agreedNotation is what holds for a column whose own cells show nothing.
func (r *Reader) agreedNotation() (usual Notation) {
	sameMark, sameOrder := true, true
	for _, n := range r.notations {
		sameMark = usual.decimal.see(n.decimal.way, n.decimal.line, n.decimal.text) && sameMark
		sameOrder = usual.order.see(n.order.way, n.order.line, n.order.text) && sameOrder
		usual.grouped = usual.grouped || n.grouped
	}
	if !sameOrder {
		usual.order = shown[DateOrder]{}
	}
	// Spreadsheets separate with semicolons where 1.234 is over a thousand.
	semicolons := r.Separator == ';' && !r.stated.ByProgram
	if sameMark && usual.decimal.way != UnknownDecimal {
		for i := range r.notations {
			n := &r.notations[i]
			n.grouped = usual.grouped && n.decimal.way != UnknownDecimal
		}
		usual.grouped = usual.grouped || usual.decimal.way == DecimalPoint || semicolons
	} else if usual.decimal, usual.grouped = (shown[Decimal]{}), false; !semicolons {
		usual.decimal.way = DecimalPoint
	}
	return usual
}

// Notation returns that of a column, after Survey.
func (r *Reader) Notation(column int) *Notation { return &r.notations[column] }

func (n *Notation) seeNumber(line int, text string) (agrees bool) {
	mark := decimalOf(text)
	agrees = n.decimal.see(mark, line, text)
	n.grouped = n.grouped || agrees && mark != UnknownDecimal && groupsThousands(text, mark)
	return agrees
}

func groupsThousands(text string, mark Decimal) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return (r == '.' || r == ',') && r != rune(mark) })
}

// Number reads a number in the row that was read last.
func (n *Notation) Number(text string) (float64, error) {
	if n == nil || !strings.ContainsAny(text, ".,") {
		return ParseNumber(text, DecimalPoint)
	}
	if mark := n.table.stated.Decimal; mark != UnknownDecimal {
		return ParseNumber(text, mark)
	}
	if !n.seeNumber(n.table.line, text) {
		return 0, n.decimal.conflict(text, ErrAmbiguousNumber)
	}
	value, err := ParseNumber(text, UnknownDecimal)
	if !errors.Is(err, ErrAmbiguousNumber) {
		return value, err
	}
	by := n
	if n.decimal.way == UnknownDecimal {
		by = &n.table.usual
	}
	mark := by.decimal.way
	switch doubtful := mark == UnknownDecimal || groupsThousands(text, mark) && !by.grouped; {
	case doubtful && by.decimal.text == "":
		return 0, err
	case doubtful:
		return 0, by.decimal.conflict(text, ErrAmbiguousNumber)
	}
	// Later cells must agree with the way that this one was read.
	n.decimal.see(mark, n.table.line, text)
	n.grouped = n.grouped || groupsThousands(text, mark)
	return ParseNumber(text, mark)
}

// Date reads a date in the row that was read last. To a nil Notation, the month comes first.
func (n *Notation) Date(text string) (time.Time, error) {
	if n == nil {
		return ParseDate(text, MonthFirst)
	}
	if order := n.table.stated.Order; order != UnknownOrder {
		return ParseDate(text, order)
	}
	if !n.order.see(orderOf(text), n.table.line, text) {
		return time.Time{}, n.order.conflict(text, ErrAmbiguousDate)
	}
	date, err := ParseDate(text, n.order.way)
	if errors.Is(err, ErrAmbiguousDate) {
		n.order.see(n.table.usual.order.way, n.table.line, text)
		return ParseDate(text, n.order.way)
	}
	return date, err
}
