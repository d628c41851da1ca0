package plan

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/workflow/graph"
)

// maxFailedItems ends a Workflow under any failure policy, which keeps its status bounded.
const maxFailedItems = 500

// start gives a new Workflow its first status. It reports false if the Workflow has to be held.
func (r *Run) start(g graph.Graph) bool {
	if r.seen.Workflow.Annotations[v1alpha1.AnnotationStarted] != "" {
		r.stalled(v1alpha1.ReasonRestoredWithoutStatus,
			"this Workflow has run before but has no status, as after a restore from a backup: "+
				"to run it again from the start, remove the annotation %s", v1alpha1.AnnotationStarted)
		return false
	}
	if r.spec.Suspend || !(keeper{r}).chooseWorkspace() {
		return false
	}
	r.status.StartTime, r.status.RetryRound = r.now(), r.spec.RetryRound
	r.status.Tasks = make([]v1alpha1.TaskStatus, len(g))
	for i, t := range g {
		r.status.Tasks[i].Name = t.Name
	}
	return true
}

// retry gives the failed items a fresh start when the user asks for another round.
func (s *settler) retry() {
	asked := s.spec.RetryRound > s.status.RetryRound
	// Attempts that are being stopped belong to the old round.
	if asked && s.failing() && !s.status.Phase.Finished() {
		return
	}
	s.status.RetryRound = s.spec.RetryRound
	if !asked || s.status.Phase == v1alpha1.PhaseSucceeded {
		return
	}
	for _, t := range s.tasks {
		for _, it := range t.items {
			it.record = v1alpha1.ItemRecord{Index: it.record.Index, TooSmall: it.record.TooSmall}
		}
		if t.status.Phase == v1alpha1.PhaseFailed {
			t.status.FinishTime = nil
		}
	}
	s.status.Phase, s.status.FinishTime, s.status.Failures = v1alpha1.PhaseRunning, nil, nil
	s.announce(Event{Reason: "Retrying", Message: "Running the failed tasks again"})
}

func (r *Run) failedItems() int {
	failed := 0
	for _, t := range r.tasks {
		for _, it := range t.items {
			if it.record.Failed {
				failed++
			}
		}
	}
	return failed
}

// failing reports whether the Workflow is to stop all that it has under way.
func (r *Run) failing() bool {
	failed := r.failedItems()
	return failed > 0 && r.spec.FailurePolicy != v1alpha1.FailurePolicyContinue || failed >= maxFailedItems || r.oversized() != nil
}

// oversized returns a task that has more items than any may have.
func (r *Run) oversized() *task {
	for _, t := range r.tasks {
		if total, _ := t.total(); total > maxItems {
			return t
		}
	}
	return nil
}

// expire waits for pods to be let go, so that their samples and their pruning are not cut short.
func (r reporter) expire() {
	ttl, finish := r.spec.TTLSecondsAfterFinished, r.status.FinishTime
	if ttl == nil || finish == nil {
		return
	}
	busy := len(r.tasks) > 0 && len(r.seen.Pods)+len(r.next.Create) > 0
	r.next.Expired = r.due(finish.Add(time.Duration(*ttl)*time.Second)) && !busy
}

// now has whole seconds, as it will once it has been stored.
func (r *Run) now() *metav1.Time { return stamp(r.seen.Now) }

func stamp(at time.Time) *metav1.Time { return &metav1.Time{Time: at.Truncate(time.Second)} }
