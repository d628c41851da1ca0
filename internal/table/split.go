package table

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
)

// Spaces is the separator of a table whose columns are aligned with white space.
const Spaces = ' '

var (
	errOpenQuote  = errors.New("a quote opens here and is not closed")
	errStrayQuote = errors.New(`a quote is out of place: put the whole cell in quotes, and write a quote within it as ""`)
)

// rowParser hands encoding/csv one line at a time, so that it never reads past the row that it was asked for.
type rowParser struct {
	csv *csv.Reader
	// more gives the further lines of a row whose quoted cell holds line breaks.
	more   func() (Line, error)
	lines  []string
	unread string
	size   int
}

func newRowParser(separator byte, more func() (Line, error)) *rowParser {
	p := &rowParser{more: more}
	p.csv = csv.NewReader(p)
	p.csv.Comma, p.csv.FieldsPerRecord, p.csv.ReuseRecord = rune(separator), -1, true
	// Trimming would take a tab for padding, and lose the empty cell before it.
	p.csv.TrimLeadingSpace = separator != '\t'
	return p
}

func (p *rowParser) Read(buffer []byte) (int, error) {
	if p.unread == "" {
		line, err := p.more()
		if errors.Is(err, io.EOF) || p.size > MaxLineBytes {
			return 0, errOpenQuote
		}
		if err != nil {
			return 0, err
		}
		p.take(line.Text)
	}
	n := copy(buffer, p.unread)
	p.unread = p.unread[n:]
	return n, nil
}

func (p *rowParser) take(text string) {
	p.lines, p.unread, p.size = append(p.lines, text), text+"\n", p.size+len(text)+1
}

// parse reads the row that starts with a line that is not blank.
func (p *rowParser) parse(first Line) ([]string, error) {
	p.lines, p.size = p.lines[:0], 0
	if unpadded := strings.TrimRight(first.Text, " "); strings.Count(unpadded, `"`)%2 == 0 {
		first.Text = unpadded
	}
	p.take(first.Text)
	// Where no cell starts with a quote, any quote is plain text, as in 5" disk.
	p.csv.LazyQuotes = !quotesACell(first.Text, byte(p.csv.Comma))
	cells, err := p.csv.Read()
	if _, malformed := errors.AsType[*csv.ParseError](err); malformed {
		return nil, &Error{first.Number + len(p.lines) - 1, errStrayQuote}
	}
	if errors.Is(err, errOpenQuote) {
		return nil, &Error{first.Number, err}
	}
	for i, cell := range cells {
		if trimmed := strings.TrimSpace(cell); trimmed != cell && !p.wasQuoted(i) {
			cells[i] = trimmed
		}
	}
	return cells, err
}

func (p *rowParser) wasQuoted(cell int) bool {
	first, _ := p.csv.FieldPos(0)
	line, column := p.csv.FieldPos(cell)
	return strings.HasPrefix(p.lines[line-first][column-1:], `"`)
}

func quotesACell(text string, separator byte) bool {
	return strings.Contains(text, `"`) &&
		slices.ContainsFunc(SplitUnquoted(text, separator), func(cell string) bool { return strings.HasPrefix(cell, `"`) })
}

// Split cuts one line into cells. Quotes that do not pair up on the line are plain text.
func Split(text string, separator byte) []string {
	if separator != Spaces && quotesACell(text, separator) {
		if cells, err := newRowParser(separator, func() (Line, error) { return Line{}, io.EOF }).parse(Line{Text: text}); err == nil {
			return cells
		}
	}
	return SplitUnquoted(text, separator)
}

// SplitUnquoted cuts a line at every separator, for programs that quote nothing.
func SplitUnquoted(text string, separator byte) []string {
	if separator == Spaces {
		return strings.Fields(text)
	}
	cells := strings.Split(text, string(rune(separator)))
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}
