package table

import "strings"

// Spaces is the separator of a table whose columns are aligned with white space.
const Spaces = ' '

// splitter cuts rows into cells. Unlike encoding/csv it takes a row line by line,
// so that rows can be bounded and sampled, and allows padding around quotes.
type splitter struct {
	separator byte
	cells     []string
	// quoted gathers a quoted cell; open says that its closing quote is still to come.
	quoted []byte
	open   bool
}

// feed takes one line, and reports whether it completed the row in s.cells.
func (s *splitter) feed(text string) bool {
	if s.open {
		s.quoted = append(s.quoted, '\n')
	} else {
		s.cells = s.cells[:0]
	}
	if s.separator == Spaces {
		s.cells = append(s.cells, strings.Fields(text)...)
		return true
	}
	for more := true; more; {
		if inside, ok := strings.CutPrefix(strings.TrimLeft(text, " "), `"`); ok && !s.open {
			text, s.quoted, s.open = inside, s.quoted[:0], true
		}
		var quoted, bare string
		if s.open {
			if text = s.readQuoted(text); s.open {
				return false
			}
			quoted = string(s.quoted)
		}
		bare, text, more = cutByte(text, s.separator)
		s.cells = append(s.cells, quoted+strings.TrimSpace(bare))
	}
	return true
}

// readQuoted consumes text up to the closing quote and returns what follows it.
func (s *splitter) readQuoted(text string) string {
	for {
		part, rest, found := cutByte(text, '"')
		s.quoted = append(s.quoted, part...)
		if !found || !strings.HasPrefix(rest, `"`) {
			s.open = !found
			return rest
		}
		s.quoted, text = append(s.quoted, '"'), rest[1:]
	}
}

func cutByte(text string, b byte) (before, after string, found bool) {
	if i := strings.IndexByte(text, b); i >= 0 {
		return text[:i], text[i+1:], true
	}
	return text, "", false
}

// Split cuts one line into cells. A quote that is not closed on the line is plain text.
func Split(text string, separator byte) []string {
	s := splitter{separator: separator}
	if s.feed(text) {
		return s.cells
	}
	return SplitUnquoted(text, separator)
}

// SplitUnquoted cuts a line at every separator, for programs that quote nothing.
func SplitUnquoted(text string, separator byte) []string {
	cells := strings.Split(text, string(rune(separator)))
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}
