package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/eval/replay"
	"snug.dev/snug/internal/page"
)

// reference is what a saving is measured against, from the most telling to the least.
type reference uint8

const (
	declaredSizes reference = iota
	bestOtherMethod
	nothing
)

// saving compares one method's memory grants with a reference, on the same tasks. Amounts are in GB-hours.
type saving struct {
	method    string
	reference reference
	// against names the reference.
	against   string
	traces    []string
	synthetic bool

	// Totals cover all tasks, as the operator would run them by default. Declared and Saved go by the reference.
	replay.Totals
}

func savingOf(result replay.Result) (saving, bool) {
	all := contests(result)
	i := slices.IndexFunc(all, func(c contest) bool { return c.target == estimator.Memory })
	if result.Kind != replay.KindSizing || i < 0 {
		return saving{}, false
	}
	ours := all[i].featured()
	s := saving{method: ours.Method, against: "the declared requests", traces: []string{result.Label()}, synthetic: result.Synthetic}
	s.Totals = *cmp.Or(ours.Sizing.WithHeadroom, &ours.Sizing.AllTasks)
	if s.Declared == 0 || ours.Method == replay.MethodDeclared {
		s.reference = nothing
		// Other methods have no headroom, so they are compared without.
		if theirs, ok := all[i].rival(); ok {
			s.Totals, s.reference, s.against = ours.Sizing.AllTasks, bestOtherMethod, theirs.Method
			s.Declared = theirs.Sizing.AllTasks.Reserved
			s.Saved = s.Declared - s.Reserved
		}
	}
	return s, s.Reserved > 0
}

// headlineSaving adds up the savings of the most telling kind. It never mixes references,
// and counts synthetic traces only where there are no others.
func headlineSaving(results []replay.Result) (total saving, ok bool) {
	for _, result := range results {
		switch s, found := savingOf(result); {
		case !found:
		case !ok || s.rank() < total.rank():
			total, ok = s, true
		case s.rank() == total.rank():
			total.add(s)
		}
	}
	return total, ok
}

func (s saving) rank() reference {
	if s.synthetic {
		return s.reference + nothing + 1
	}
	return s.reference
}

func (s *saving) add(other saving) {
	if s.against != other.against {
		s.against = "the best other method"
	}
	s.traces = append(s.traces, other.traces...)
	s.Add(other.Totals)
}

// change is the difference in memory from what the reference reserved.
func (s saving) change() (direction string, gigabyteHours, share float64) {
	direction, gigabyteHours = "less", s.Saved
	if gigabyteHours < 0 {
		direction, gigabyteHours = "more", -gigabyteHours
	}
	return direction, gigabyteHours, gigabyteHours / s.Declared
}

func (s saving) efficiency() string { return percent((s.Used - s.AboveRequest) / s.Reserved) }

func (s saving) clause() string {
	if s.reference == nothing {
		return fmt.Sprintf("would have used %s of the memory that it reserved.", s.efficiency())
	}
	direction, _, share := s.change()
	return fmt.Sprintf("would have reserved %s %s memory than %s.", percent(share), direction, s.against)
}

func (s saving) price() string {
	return fmt.Sprintf("%s of %s tasks would have run out of memory and been retried, which adds %s to the tasks' time, and %s of use would have been above the request.",
		count(s.Retried), count(s.Tasks), percent(s.RetryHours/s.Hours), percent(s.aboveRequest()))
}

func (s saving) aboveRequest() float64 {
	if s.Used == 0 {
		return 0
	}
	return s.AboveRequest / s.Used
}

func (s saving) answer() string {
	who := "snug"
	if s.method != string(estimator.Auto) {
		who = "The method " + s.method
	}
	if s.synthetic {
		return "On synthetic traces, " + strings.Replace(who, "The ", "the ", 1) + " " + s.clause()
	}
	return who + " " + s.clause()
}

func (s saving) basis() string {
	const named = 4
	traces := strings.Join(s.traces[:min(len(s.traces), named)], ", ")
	if len(s.traces) > named {
		traces += fmt.Sprintf(" and %d more", len(s.traces)-named)
	}
	text := fmt.Sprintf("Replayed on all tasks of %s. %s A failed attempt counts as waste for the task's whole runtime.", traces, s.price())
	if s.reference == bestOtherMethod {
		text += " No task declares a size, so the comparison is with whichever other method wasted least on each trace."
	}
	return text
}

func (s saving) stats() []page.Stat {
	stats := []page.Stat{
		{Value: s.efficiency(), Label: "of reserved memory used"},
		{Value: percent(s.aboveRequest()), Label: "of use above the request"},
		{Value: percent(s.RetryHours / s.Hours), Label: "of time lost to retries"},
	}
	if s.reference == nothing {
		return stats
	}
	direction, gigabyteHours, _ := s.change()
	return slices.Insert(stats, 0, page.Stat{Value: hourWriter("GB", gigabyteHours)(gigabyteHours), Label: direction + " memory reserved"})
}
