package plan

import (
	"fmt"
	"time"

	"snug.dev/snug/internal/estimator"
)

const (
	// stragglerMargin multiplies the progress bound, which one healthy task in ten passes.
	stragglerMargin = 1.5
	// stragglerSlack allows for a container's start being known only to the second.
	stragglerSlack = 2 * time.Second
	// One second instance is allowed for this many items that have been started, and one more.
	itemsPerSecondInstance = 10
	// The same for second instances that lose, which show that the slowness lies in the tasks themselves.
	itemsPerLostRace = 100
)

// overtake gives a straggler a second instance, once. It returns the node that the
// straggler is on, and false if no second instance is to be made in this pass.
func (s *scheduler) overtake(it *item) (string, bool) {
	live, record := it.live(), &it.record
	if !it.task.Template.Idempotent || it.task.replicas() > 1 || len(live) != 1 || live[0].Started.IsZero() || live[0].Deleted() {
		return "", false
	}
	slow, number := live[0], it.freeNumbers(1)[0]
	if record.SecondInstance > 0 {
		return slow.Pod.Spec.NodeName, number == int(record.SecondInstance)
	}
	progress, ok := it.task.sizer.Delay(slow.Note.Task(), estimator.Progress)
	if !ok || !progress.Trusted() {
		return "", false
	}
	tolerated := time.Duration(stragglerMargin*float64(progress.Bound)) + stragglerSlack
	if !s.due(slow.Started.Add(tolerated)) || !s.mayOvertake() {
		return "", false
	}
	record.SecondInstance = int32(number)
	s.count(&s.status.Interventions.SecondInstances, Event{
		Reason: "SecondInstance", Pod: slow.Pod.Name,
		Message: fmt.Sprintf("%s: running for %s, where %d observations give a progress bound of %s; starting a second instance",
			it, slow.Elapsed(s.seen.Now).Round(time.Second), progress.Samples, progress.Bound),
	})
	return slow.Pod.Spec.NodeName, true
}

// mayOvertake keeps a cluster that is slow all over from being swamped.
func (s *scheduler) mayOvertake() bool {
	started, racing := s.underWay, 0
	for _, t := range s.tasks {
		started += t.succeeded.Len()
		for _, it := range t.items {
			if it.record.SecondInstance > 0 && len(it.attempts) > 0 {
				racing++
			}
		}
	}
	counts := s.status.Interventions
	lost := int(counts.SecondInstances-counts.SecondInstanceWins) - racing
	return int(counts.SecondInstances) <= started/itemsPerSecondInstance && lost <= started/itemsPerLostRace
}

// noteRace announces which of a straggler's two instances has won.
func (s *settler) noteRace(it *item, winner *attempt) {
	if it.record.SecondInstance == 0 {
		return
	}
	counts := &s.status.Interventions
	event := Event{Pod: winner.Pod.Name, Message: fmt.Sprintf("%s: finished after %s", it, winner.Elapsed(s.seen.Now))}
	if winner.number == int(it.record.SecondInstance) {
		s.count(&counts.SecondInstanceWins, event.saying("SecondInstanceWon", "stopping the straggler"))
	} else {
		s.announceNth(counts.SecondInstances-counts.SecondInstanceWins, event.saying("SecondInstanceLost", "stopping the second instance"))
	}
}
