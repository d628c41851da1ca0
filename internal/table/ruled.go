package table

import (
	"regexp"
	"strings"
)

var (
	columnRule = regexp.MustCompile(`^ *-+( +-+)+ *$`)
	dashes     = regexp.MustCompile(`-+`)
	// decoration is what psql, mysql and Markdown draw around a table.
	decoration = regexp.MustCompile(`^(?:[-+=|: ]*---[-+=|: ]*|\(\d+ rows?\))$`)
)

// ruledLayout finds a header over a rule whose runs of dashes give each column's place, as sacct prints it.
func ruledLayout(sample []Line) (found layout, ok bool) {
	for i := 1; i < min(len(sample), headerSearchLines); i++ {
		if columnRule.MatchString(sample[i].Text) {
			if spans := dashes.FindAllStringIndex(sample[i].Text, -1); len(spans) == len(strings.Fields(sample[i-1].Text)) {
				return layout{i - 1, Spaces, spans}, true
			}
		}
	}
	return layout{}, false
}

// split cuts one line into cells. A line that does not keep to the rule is cut at its spaces.
func (l layout) split(text string) []string {
	if l.spans == nil {
		return Split(text, l.separator)
	}
	cells, from := make([]string, len(l.spans)), 0
	for i, span := range l.spans {
		to := min(span[1], len(text))
		if i == len(l.spans)-1 {
			to = len(text)
		}
		if to < len(text) && text[to] != ' ' {
			return strings.Fields(text)
		}
		cells[i], from = strings.TrimSpace(text[from:to]), to
	}
	return cells
}
