package plan

import (
	"fmt"
	"slices"
	"time"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/sizing"
)

const (
	// An item may climb its ladder this often before it falls back to what was declared.
	maxRaises         = 6
	maxDeadlineRaises = 2
	// An item may lose this many pods before a loss is taken for its own failure.
	maxLosses = 10

	maxFailuresShown = 10
	maxBackoff       = 5 * time.Minute
)

// noteFailure keeps what a failed attempt says about the next one's size.
func (r *Run) noteFailure(it *item, a *attempt) {
	it.record.TooSmall = it.record.TooSmall.Merge(a.TooSmall)
	switch counts := &r.status.Interventions; a.Outcome {
	case v1alpha1.OutcomeOutOfMemory:
		counts.MemoryKills++
	case v1alpha1.OutcomeOutOfDisk:
		counts.DiskEvictions++
	case v1alpha1.OutcomeOutOfTime:
		counts.DeadlineStops++
	}
}

// afterFailure decides what a failure costs. Only one under exactly the declared
// values counts against the retries, which is why sizing never fails a Workflow.
func (r *Run) afterFailure(it *item, a *attempt) {
	record, counts := &it.record, &r.status.Interventions
	event := Event{Warning: true, Pod: a.Pod.Name, Message: fmt.Sprintf("%s: %s", it, a.Message)}
	if a.Outcome == v1alpha1.OutcomeLost && record.Losses < maxLosses {
		r.backOff(it, record.Losses)
		record.Losses++
		r.count(&counts.LostPods, event.saying("PodLost", "running it again"))
		return
	}
	if raised, ok := r.raise(it, a); ok {
		record.Raises++
		r.sometimes(counts.MemoryKills+counts.DiskEvictions+counts.DeadlineStops,
			event.saying(string(a.Outcome), "running it again with "+raised.Reason))
		return
	}
	if a.Sized() {
		record.AsDeclared = true
		if declared := a.Note.Declared.Memory.Request; a.Outcome == v1alpha1.OutcomeError && a.Grant.Memory.Request < declared {
			record.SuspectMemoryBytes = a.Grant.Memory.Request
		}
		r.count(&counts.Fallbacks, event.saying("FallingBack", "running it again exactly as declared"))
		return
	}
	r.countFailure(it, a, event)
}

// raise returns the next attempt's size, if that has more of what this one ran out of.
func (r *Run) raise(it *item, a *attempt) (sizing.Decision, bool) {
	limit := int32(maxRaises)
	if a.Outcome == v1alpha1.OutcomeOutOfTime {
		limit = maxDeadlineRaises
	}
	if a.TooSmall == (v1alpha1.Shortfall{}) || a.Note.Fallback || it.record.Raises >= limit {
		return sizing.Decision{}, false
	}
	next := it.task.sizer.Size(it.request(a.Note))
	return next, next.Grant != a.Note.Granted && next.Grant.Exceeds(a.TooSmall)
}

func (r *Run) countFailure(it *item, a *attempt, event Event) {
	record, retries := &it.record, it.task.Template.Retries
	record.Failures++
	record.Raises, record.Losses, record.SuspectMemoryBytes = 0, 0, 0
	// Going back to snug's size would only double the attempts, unless the declared one is too small.
	record.AsDeclared = record.AsDeclared && a.TooSmall.MemoryBytes == 0 && a.TooSmall.DiskBytes == 0
	if record.Failures <= retries {
		r.backOff(it, record.Failures)
		r.count(&r.status.Interventions.CountedFailures, event.saying("TaskRetrying", fmt.Sprintf("retry %d of %d", record.Failures, retries)))
		return
	}
	record.Failed, record.NotBefore = true, nil
	r.count(&r.status.Interventions.CountedFailures, event.saying("TaskFailed", "no retries are left"))
	if len(r.status.Failures) < maxFailuresShown {
		r.status.Failures = append(r.status.Failures, v1alpha1.Failure{
			Task: it.task.Name, Item: it.name(), Index: int32(it.index), Pod: a.Pod.Name, Reason: a.Outcome, Message: clip(a.Message),
		})
	}
	r.end(it, slices.DeleteFunc(slices.Clone(it.attempts), (*attempt).failed)...)
}

// backOff waits 0, 2, 4, 8 and more seconds as trouble repeats.
func (r *Run) backOff(it *item, repeats int32) {
	const maxDoublings = 16
	if repeats > 0 {
		it.record.NotBefore = stamp(r.seen.Now.Add(min(time.Second<<min(repeats, maxDoublings), maxBackoff)))
	}
}
