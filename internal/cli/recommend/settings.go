package recommend

import (
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/estimator"
)

const signature = "Sizes by snug recommend for "

// writtenBySnug keeps an earlier recommendation from being taken for the user's own settings.
func writtenBySnug(text string) bool {
	return strings.HasPrefix(strings.TrimLeft(text, "#/ "), signature)
}

// settings is a file for an engine.
type settings struct {
	// comment begins a comment.
	comment, use, body string
	// leftAlone holds the task types that keep some or all of their own sizes, by reason.
	leftAlone map[string][]sizes
}

func (out *settings) leave(s sizes, reason string) {
	if out.leftAlone == nil {
		out.leftAlone = map[string][]sizes{}
	}
	out.leftAlone[reason] = append(out.leftAlone[reason], s)
}

func (out *settings) write(streams cmdutil.Streams, app application) error {
	lines := []string{signature + app.label() + ".", "Use: " + out.use}
	for _, reason := range slices.Sorted(maps.Keys(out.leftAlone)) {
		var names []string
		lines = append(lines, "", "Left as declared, in whole or in part, as "+reason)
		for _, s := range out.leftAlone[reason] {
			names = append(names, s.Name)
			lines = append(lines, "  "+s.Name+", for which snug would reserve "+cmdutil.Amount(s.first(estimator.Memory), cmdutil.Size))
		}
		streams.Warnf("%s: left as declared, as %s", cmdutil.FirstFew(names), reason)
	}
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(strings.TrimSpace(out.comment+" "+strings.Map(fitForComment, line)) + "\n")
	}
	_, err := io.WriteString(streams.Out, b.String()+out.body)
	return err
}

// fitForComment also drops backslashes, since Groovy reads one before a u even in a comment.
func fitForComment(r rune) rune {
	if r == '\\' || !strconv.IsPrint(r) {
		return ' '
	}
	return r
}

func joinAmounts(amounts []int64, write func(int64) string) string {
	texts := make([]string, len(amounts))
	for i, amount := range amounts {
		texts[i] = write(amount)
	}
	return strings.Join(texts, ", ")
}

// inUnits returns a writer of amounts in a larger unit, rounded up.
func inUnits(unit int64, suffix string) func(int64) string {
	return func(amount int64) string { return strconv.FormatInt((amount+unit-1)/unit, 10) + suffix }
}
