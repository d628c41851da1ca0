package recommend

import (
	"strconv"
	"strings"
)

// heading is the first line of an engine's settings. Groovy would read a backslash and a u even in a comment.
func (a application) heading() string {
	name := strings.Map(func(r rune) rune {
		if r == '\\' || !strconv.IsPrint(r) {
			return ' '
		}
		return r
	}, a.label())
	return "Sizes by snug recommend for " + name + "."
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
