package report

import (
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

	tasks, failed, referenceFailed int
	used, wasted, referenceWasted  float64
}

func savingOf(result replay.Result) (saving, bool) {
	all := contests(result)
	i := slices.IndexFunc(all, func(c contest) bool { return c.target == estimator.Memory })
	if result.Kind != replay.KindSizing || i < 0 {
		return saving{}, false
	}
	ours := all[i].featured()
	s := saving{method: ours.Method, against: "the declared requests", traces: []string{result.Label()}, synthetic: result.Synthetic}
	theirs, ok := all[i].find(replay.MethodDeclared)
	if !ok || ours.Method == theirs.Method {
		theirs, ok = all[i].rival()
		s.reference, s.against = bestOtherMethod, theirs.Method
	}
	if ok {
		ours, theirs = replay.OnSharedTasks(ours, theirs), replay.OnSharedTasks(theirs, ours)
		s.referenceWasted, s.referenceFailed = theirs.Sizing.Wasted, theirs.Sizing.Failed
	}
	if s.referenceWasted == 0 {
		s.reference = nothing
	}
	s.tasks, s.failed, s.used, s.wasted = ours.Tasks, ours.Sizing.Failed, ours.Sizing.Used, ours.Sizing.Wasted
	return s, s.tasks > 0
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
	s.tasks, s.failed, s.referenceFailed = s.tasks+other.tasks, s.failed+other.failed, s.referenceFailed+other.referenceFailed
	s.used, s.wasted, s.referenceWasted = s.used+other.used, s.wasted+other.wasted, s.referenceWasted+other.referenceWasted
}

// change is the difference in memory from what the reference reserved.
func (s saving) change() (direction string, gigabyteHours, share float64) {
	direction, gigabyteHours = "less", s.referenceWasted-s.wasted
	if gigabyteHours < 0 {
		direction, gigabyteHours = "more", -gigabyteHours
	}
	return direction, gigabyteHours, gigabyteHours / (s.used + s.referenceWasted)
}

func (s saving) clause() string {
	if s.reference == nothing {
		return fmt.Sprintf("would have used %s of the memory that it reserved.", percent(s.used/(s.used+s.wasted)))
	}
	direction, _, share := s.change()
	return fmt.Sprintf("would have reserved %s %s memory than %s.", percent(share), direction, s.against)
}

func (s saving) failures() string {
	return fmt.Sprintf("%s of %s tasks would have run out of memory and been retried.", count(s.failed), count(s.tasks))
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
	text := fmt.Sprintf("Replayed on %s. %s A failed attempt counts as waste for the task's whole runtime.", traces, s.failures())
	if s.reference == bestOtherMethod {
		text += " No declared requests were replayed, so the comparison is with whichever other method wasted least on each trace."
	}
	return text
}

func (s saving) stats() []page.Stat {
	efficiency := page.Stat{Value: percent(s.used / (s.used + s.wasted)), Label: "of reserved memory used"}
	failures := page.Stat{Value: percent(float64(s.failed) / float64(s.tasks)), Label: "of tasks retried"}
	tasks := page.Stat{Value: count(s.tasks), Label: "tasks scored"}
	if s.reference == nothing {
		return []page.Stat{efficiency, failures, tasks}
	}
	efficiency.Label += fmt.Sprintf("; %s with %s", percent(s.used/(s.used+s.referenceWasted)), s.against)
	failures.Label += fmt.Sprintf("; %s with %s", percent(float64(s.referenceFailed)/float64(s.tasks)), s.against)
	direction, gigabyteHours, _ := s.change()
	change := page.Stat{Value: hourWriter("GB", gigabyteHours)(gigabyteHours), Label: direction + " memory reserved"}
	return []page.Stat{change, efficiency, failures, tasks}
}
