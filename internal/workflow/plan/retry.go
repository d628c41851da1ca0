package plan

import (
	"fmt"
	"slices"
	"time"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/sizing"
)

const (
	maxFailuresShown = 10
	maxBackoff       = 5 * time.Minute
)

// noteFailure keeps what a failed attempt says about the next one's size.
func (s *settler) noteFailure(it *item, a *attempt) {
	it.record.TooSmall = v1alpha1.Shortfall(a.TooSmall.Merge(it.history().TooSmall))
	switch counts := &s.status.Interventions; a.Outcome {
	case sizing.OutOfMemory:
		counts.MemoryKills++
	case sizing.OutOfDisk:
		counts.DiskEvictions++
	case sizing.OutOfTime:
		counts.DeadlineStops++
	}
}

// afterFailure carries out the policy's verdict on a failure.
func (s *settler) afterFailure(it *item, a *attempt) {
	counts := &s.status.Interventions
	event := Event{Warning: true, Pod: a.Pod.Name, Message: fmt.Sprintf("%s: %s", it, a.Message)}
	history, verdict := it.task.sizer.After(it.request(a.Note), a.Ending())
	it.setHistory(history)
	switch again := "running it again with " + it.task.sizer.Size(it.request(a.Note)).Reason; verdict {
	case sizing.Repeat:
		s.backOff(it, history.Losses-1)
		s.count(&counts.LostPods, event.saying("PodLost", "running it again"))
	case sizing.Raise:
		s.announceNth(counts.MemoryKills+counts.DiskEvictions+counts.DeadlineStops, event.saying(string(a.Outcome), again))
	case sizing.FallBack:
		if history.AsDeclared {
			again = "running it again exactly as declared"
		}
		s.count(&counts.Fallbacks, event.saying("FallingBack", again))
	case sizing.Count:
		s.countFailure(it, a, event)
	}
}

func (s *settler) countFailure(it *item, a *attempt, event Event) {
	record, retries := &it.record, it.task.Template.Retries
	record.Failures++
	if record.Failures <= retries {
		s.backOff(it, record.Failures)
		s.count(&s.status.Interventions.CountedFailures, event.saying("TaskRetrying", fmt.Sprintf("retry %d of %d", record.Failures, retries)))
		return
	}
	record.Failed, record.NotBefore = true, nil
	s.count(&s.status.Interventions.CountedFailures, event.saying("TaskFailed", "no retries are left"))
	if len(s.status.Failures) < maxFailuresShown {
		s.status.Failures = append(s.status.Failures, v1alpha1.Failure{
			Task: it.task.Name, Item: it.name(), Index: int32(it.index), Pod: a.Pod.Name, Reason: string(a.Outcome), Message: clip(a.Message),
		})
	}
	s.end(it, slices.DeleteFunc(slices.Clone(it.attempts), (*attempt).failed)...)
}

// backOff waits 0, 2, 4, 8 and more seconds as trouble repeats.
func (s *settler) backOff(it *item, repeats int32) {
	const maxDoublings = 16
	if repeats > 0 {
		it.record.NotBefore = stamp(s.seen.Now.Add(min(time.Second<<min(repeats, maxDoublings), maxBackoff)))
	}
}
