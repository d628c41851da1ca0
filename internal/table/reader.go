package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// ErrEmpty is returned for input with nothing but white space.
var ErrEmpty = errors.New("the file is empty")

// Options help to find a table's header.
type Options struct {
	// Known reports whether a Key is that of an expected column. The header is the
	// line with the most of them. Without any, it is found by the table's shape.
	Known func(key string) bool
	// Header names the columns of a table that has no header of its own.
	Header []string
}

// Row is one row of a table. Cells is valid until the next row is read.
type Row struct {
	Line
	// Cells have lost their quotes, and any white space outside them.
	Cells []string
}

// Reader reads the rows under a header. It passes over blank rows, comments that
// start with #, and repeats of the header.
type Reader struct {
	// Header holds the columns' names as they were written.
	Header []string
	// HeaderLine is 1 for a table that has no header of its own.
	HeaderLine int
	Separator  byte

	lines  *Lines
	parser *rowParser
	layout layout
	// named is the header's width without the empty names that trail it.
	named int
	index map[string]int

	// line is that of the row that was read last.
	line      int
	stated    Conventions
	notations []Notation
	usual     Notation
}

// NewReader finds the header and the separator: a comma, tab, semicolon or bar.
func NewReader(lines *Lines, opts Options) (*Reader, error) {
	sample, err := lines.Peek()
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	found, ok := ruledLayout(sample)
	if !ok && opts.Known != nil && opts.Header == nil {
		found, ok = layoutByNames(sample, opts.Known)
	}
	if !ok {
		if found, ok = layoutByShape(sample, len(opts.Header)); !ok {
			return nil, ErrEmpty
		}
	}
	r := &Reader{Header: opts.Header, HeaderLine: 1, Separator: found.separator, lines: lines, layout: found}
	r.parser = newRowParser(found.separator, lines.Next)
	if opts.Header == nil {
		header := sample[found.header]
		r.Header, r.HeaderLine = Split(header.Text, found.separator), header.Number
		lines.ahead = sample[found.header+1:]
	}
	r.indexHeader()
	return r, nil
}

func (r *Reader) indexHeader() {
	r.index = make(map[string]int, len(r.Header))
	for i, name := range slices.Backward(r.Header) {
		r.index[Key(name)] = i
		if name != "" {
			r.named = max(r.named, i+1)
		}
	}
}

// Column finds the first column whose name has this Key.
func (r *Reader) Column(key string) (int, bool) {
	i, ok := r.index[key]
	return i, ok
}

// CheckUnique fails if two columns have the same Key and used reports true for it.
func (r *Reader) CheckUnique(used func(key string) bool) error {
	for i, name := range r.Header {
		if key := Key(name); key != "" && r.index[key] != i && used(key) {
			return Errorf(r.HeaderLine, "columns %d and %d are both named %q", r.index[key]+1, i+1, name)
		}
	}
	return nil
}

// Next returns the next row, or io.EOF. A row of the wrong width is an error.
func (r *Reader) Next() (Row, error) {
	row, err := r.NextOfAnyWidth()
	if err != nil {
		return Row{}, err
	}
	return row, r.CheckWidth(row)
}

// NextOfAnyWidth is Next for a caller that can repair a row.
func (r *Reader) NextOfAnyWidth() (Row, error) { return r.next(r.parser.parse) }

// NextUnquoted is NextOfAnyWidth for programs that quote nothing. Quotes count only
// where the row needs them to have the right width, as when a spreadsheet saved it.
func (r *Reader) NextUnquoted() (Row, error) {
	return r.next(func(line Line) ([]string, error) {
		if cells := r.layout.split(line.Text); r.Fits(cells) {
			return cells, nil
		}
		if cells := SplitUnquoted(line.Text, r.Separator); len(cells) >= r.named {
			return cells, nil
		}
		return r.parser.parse(line)
	})
}

func (r *Reader) next(parse func(Line) ([]string, error)) (Row, error) {
	for {
		line, err := r.lines.Next()
		if err != nil {
			return Row{}, err
		}
		row := Row{Line: line}
		if r.Separator == Spaces || line.Blank() || strings.HasPrefix(line.Text, "#") {
			row.Cells = r.layout.split(line.Text)
		} else if row.Cells, err = parse(line); err != nil {
			return Row{}, err
		}
		if !r.ignores(row) {
			r.line = line.Number
			return row, nil
		}
	}
}

// AtEnd reports whether only blank rows are left.
func (r *Reader) AtEnd() bool {
	// Without a line there is no row, and Next reports why.
	lines, _ := r.lines.Peek()
	return !slices.ContainsFunc(lines, func(line Line) bool { return !r.ignores(Row{line, r.layout.split(line.Text)}) })
}

// Fits reports whether there is one cell for each column.
func (r *Reader) Fits(cells []string) bool {
	return len(cells) >= r.named && len(cells) <= len(r.Header)
}

// CheckWidth fails unless the row Fits.
func (r *Reader) CheckWidth(row Row) error {
	if r.Fits(row.Cells) {
		return nil
	}
	cause := fmt.Sprintf("the row has %s, but the header has %d", english.Plural(len(row.Cells), "cell", ""), r.named)
	switch {
	case len(row.Cells) > r.named:
		cause += fmt.Sprintf("; a cell that holds %q needs quotes", r.Separator)
	case row.Unended:
		cause += "; the file seems to be cut short"
	}
	return &Error{row.Number, errors.New(cause)}
}

// Sample returns the first rows that fit, without consuming them.
func (r *Reader) Sample() []Row {
	// Without a line there is no sample, and Next reports why.
	lines, _ := r.lines.Peek()
	var rows []Row
	for _, line := range lines {
		if row := (Row{line, r.layout.split(line.Text)}); r.Fits(row.Cells) && !r.ignores(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

func (r *Reader) ignores(row Row) bool {
	filled := countFilled(row.Cells)
	comment := strings.HasPrefix(row.Text, "#") && (!r.Fits(row.Cells) || filled == 1 && r.named > 1)
	drawn := (strings.Contains(row.Text, "---") || filled == 1) && decoration.MatchString(row.Text)
	return filled == 0 || comment || drawn || r.named > 1 && slices.EqualFunc(row.Cells, r.Header, strings.EqualFold)
}
