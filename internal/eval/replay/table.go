package replay

import (
	"encoding/json"
	"math"
	"strconv"

	"snug.dev/snug/internal/estimator"
)

// Table is a result laid out for reading, as text, JSON or HTML.
type Table struct {
	Title   string   `json:"title"`
	Columns []string `json:"columns"`
	Rows    [][]Cell `json:"rows"`
	// Note says how to read the figures, or where they come from.
	Note string `json:"note,omitempty"`
}

// Add appends a row.
func (t *Table) Add(cells ...Cell) { t.Rows = append(t.Rows, cells) }

// addAbsent appends a row that has a name and no figures.
func (t *Table) addAbsent(name string) {
	row := make([]Cell, len(t.Columns))
	row[0] = Text(name)
	t.Add(row...)
}

// Strings returns the rows as a reader sees them.
func (t *Table) Strings() [][]string {
	rows := make([][]string, len(t.Rows))
	for i, row := range t.Rows {
		for _, cell := range row {
			rows[i] = append(rows[i], cell.String())
		}
	}
	return rows
}

// Cell is text, a number, or, as the zero value, a figure that the trace cannot give.
// In JSON these are a string, the unrounded number and null.
type Cell struct {
	text  string
	value float64
	form  cellForm
}

type cellForm uint8

const (
	absentCell cellForm = iota
	textCell
	numberCell
)

// Text returns a cell of words.
func Text(text string) Cell { return Cell{text: text, form: textCell} }

// Absent returns a cell that reads "n/a".
func Absent() Cell { return Cell{} }

// Count returns a cell with a whole number.
func Count(n int) Cell { return figure(float64(n), strconv.Itoa(n)) }

// Number returns a cell that shows four significant digits, or all the digits of
// a larger number. Like Fixed and Percent, it reads "n/a" for NaN and infinities.
func Number(value float64) Cell {
	if math.Abs(value) >= 1000 {
		return Fixed(value, 0)
	}
	return figure(value, strconv.FormatFloat(value, 'g', 4, 64))
}

// Fixed returns a cell that shows so many decimals.
func Fixed(value float64, decimals int) Cell {
	return figure(value, strconv.FormatFloat(value, 'f', decimals, 64))
}

// Percent returns a cell that shows a share, 0.25 as "25.0%". JSON keeps the share.
func Percent(share float64) Cell {
	return figure(share, strconv.FormatFloat(100*share, 'f', 1, 64)+"%")
}

// amount returns a cell that shows a target's amount with its unit. JSON has seconds, bytes and cores.
func amount(target estimator.Target, value float64) Cell {
	return figure(value, target.Describe(value))
}

func figure(value float64, text string) Cell {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return Absent()
	}
	return Cell{text: text, value: value, form: numberCell}
}

// IsText reports whether the cell holds words and not a figure.
func (c Cell) IsText() bool { return c.form == textCell }

func (c Cell) String() string {
	if c.form == absentCell {
		return "n/a"
	}
	return c.text
}

// MarshalJSON implements json.Marshaler.
func (c Cell) MarshalJSON() ([]byte, error) {
	switch c.form {
	case textCell:
		return json.Marshal(c.text)
	case numberCell:
		return json.Marshal(c.value)
	default:
		return []byte("null"), nil
	}
}
