package plan

import (
	"math/bits"
	"strings"
)

// Each kind of decision is announced this many times in a Workflow, and from then on
// only when its count doubles. The counts themselves are in the status.
const eventsOfOneKind = 20

func (e Event) saying(reason, decision string) Event {
	e.Reason, e.Message = reason, e.Message+"; "+decision
	return e
}

func (r *Run) announce(e Event) {
	e.Message = clip(e.Message)
	r.next.Events = append(r.next.Events, e)
}

// count adds one to a counter in the status, and may announce why.
func (r *Run) count(counter *int32, e Event) {
	*counter++
	r.announceNth(*counter, e)
}

// announceNth announces the nth decision of a kind, unless that would flood a large run.
func (r *Run) announceNth(nth int32, e Event) {
	if nth <= eventsOfOneKind || bits.OnesCount32(uint32(nth)) == 1 {
		r.announce(e)
	}
}

// clip fits text, which may quote a task's own words, into an Event or a Failure.
func clip(text string) string {
	const maxBytes, ellipsis = 1000, "…"
	if len(text) > maxBytes {
		text = text[:maxBytes] + ellipsis
	}
	return strings.ToValidUTF8(text, "")
}
