package cmdutil

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"
)

// WriteTable prints rows under a header, in aligned columns.
func WriteTable(w io.Writer, header []string, rows [][]string) error {
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{header}, rows...) {
		if _, err := fmt.Fprintln(columns, joinCells(row)); err != nil {
			return err
		}
	}
	return columns.Flush()
}

func joinCells(row []string) string {
	cells := make([]string, len(row))
	for i, cell := range row {
		cells[i] = Printable(cell)
	}
	return strings.Join(cells, "\t")
}

// Printable replaces control characters, so that users' text cannot steer a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if isControl(r) {
			return ' '
		}
		return r
	}, text)
}

// isControl reports whether a character moves the cursor, starts a command or reorders the text around it.
func isControl(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

// Wrap breaks text into printable lines, between words.
func Wrap(text string, width int) []string {
	var lines []string
	for word := range strings.FieldsSeq(Printable(text)) {
		if last := len(lines) - 1; last >= 0 && len([]rune(lines[last]+word)) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
