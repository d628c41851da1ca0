package plan

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"

	"snug.dev/snug/api/v1alpha1"
)

// reporter is a Run while it writes the status.
type reporter struct {
	*Run
	// served holds the items that the scheduler has seen to.
	served map[*item]bool
}

// report writes the pass into the status.
func (r reporter) report() {
	status, before := r.status, &r.seen.Workflow.Status
	status.ObservedGeneration = r.seen.Workflow.Generation
	if status.Phase == "" {
		status.Phase = v1alpha1.PhasePending
	}
	if len(r.tasks) > 0 {
		r.reportTasks()
		keeper{r.Run}.prune()
	}
	r.expire()
	// Whether writes are still refused shows only once they have been tried.
	if refusal := stallOf(before); r.stall == nil && refusal.isRefusal() && r.next.Acts() {
		r.stall = refusal
	}
	setConditions(status, r.spec.Suspend, r.stall, r.seen.Now)
	oracle{r.Run}.reportForecast(!equality.Semantic.DeepEqual(status, before))
	if stall := stallOf(status); stall != nil && (stallOf(before) == nil || stallOf(before).Reason != stall.Reason) {
		r.announce(Event{Warning: true, Reason: stall.Reason, Message: stall.Message})
	}
	if end := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionSucceeded); status.Phase.Finished() && !before.Phase.Finished() {
		r.announce(Event{Warning: status.Phase == v1alpha1.PhaseFailed, Reason: string(status.Phase), Message: end.Message})
	}
	r.next.Status = *status
}

func (r reporter) reportTasks() {
	succeeded, total, more := 0, 0, ""
	open, failing := false, r.failing()
	for _, t := range r.tasks {
		t.save()
		r.reportTask(t, failing)
		count, counted := t.total()
		if !counted {
			more = "+"
		}
		succeeded, total = succeeded+t.succeeded.Len(), total+count
		open = open || t.status.Active > 0 || !failing && t.ready().Len() > int(t.status.Failed)
	}
	r.status.Progress = fmt.Sprintf("%d/%d%s", succeeded, total, more)
	switch {
	case r.status.Phase.Finished():
	case !slices.ContainsFunc(r.tasks, func(t *task) bool { return !t.done }):
		r.status.Phase, r.status.FinishTime = v1alpha1.PhaseSucceeded, r.now()
	case open:
		r.status.Phase = v1alpha1.PhaseRunning
	default:
		r.status.Phase, r.status.FinishTime = v1alpha1.PhaseFailed, r.now()
	}
	for _, t := range r.tasks {
		cutShort := failing || r.status.Phase == v1alpha1.PhaseFailed
		if status := t.status; cutShort && !status.Phase.Finished() && status.StartTime != nil && status.Active == 0 {
			status.Phase = v1alpha1.PhaseStopped
		}
	}
}

func (r reporter) reportTask(t *task, failing bool) {
	status := t.status
	if total, counted := t.total(); counted {
		status.Total = new(int32(min(total, maxItems+1)))
	}
	status.Succeeded, status.Active, status.Failed = int32(t.succeeded.Len()), 0, 0
	for _, it := range t.items {
		if it.record.Failed {
			status.Failed++
		} else if it.underWay() || r.served[it] {
			status.Active++
		}
	}
	switch {
	case t.done:
		status.Phase = v1alpha1.PhaseSucceeded
	case status.Failed > 0 && status.Active == 0:
		status.Phase = v1alpha1.PhaseFailed
	case status.Active > 0 || status.Succeeded > 0 && !failing:
		status.Phase = v1alpha1.PhaseRunning
	default:
		status.Phase = v1alpha1.PhasePending
	}
	if !status.Phase.Finished() {
		status.FinishTime = nil
	} else if status.FinishTime == nil {
		status.FinishTime = r.now()
	}
	if n, sums := int64(status.Succeeded), status.Sums; n > 0 {
		status.Measured = needsOf(amount{float64(sums.InputBytes / n), sums.InputBytes > 0}, known(sums.MemoryBytes/n), known(sums.OutputBytes/n))
		status.Measured.RuntimeMilliseconds = sums.RuntimeMilliseconds / n
	}
	r.reportEstimate(t)
}
