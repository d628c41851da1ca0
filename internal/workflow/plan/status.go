package plan

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"snug.dev/snug/api/v1alpha1"
)

// report writes the pass into the status.
func (s *scheduler) report() {
	status, before := s.status, &s.seen.Workflow.Status
	status.ObservedGeneration = s.seen.Workflow.Generation
	if status.Phase == "" {
		status.Phase = v1alpha1.PhasePending
	}
	if len(s.tasks) > 0 {
		s.reportTasks()
		s.prune()
	}
	s.expire()
	// Whether pods are still refused shows only once they have been tried.
	if refusal := stallOf(before); s.stall == nil && refusal != nil && refusal.Reason == v1alpha1.ReasonPodRefused && s.next.makes() {
		s.stall = refusal
	}
	setConditions(status, s.spec.Suspend, s.stall, s.seen.Now)
	s.reportForecast(!equality.Semantic.DeepEqual(status, before))
	if stall := stallOf(status); stall != nil && (stallOf(before) == nil || stallOf(before).Reason != stall.Reason) {
		s.announce(Event{Warning: true, Reason: stall.Reason, Message: stall.Message})
	}
	if end := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionSucceeded); status.Phase.Finished() && !before.Phase.Finished() {
		s.announce(Event{Warning: status.Phase == v1alpha1.PhaseFailed, Reason: string(status.Phase), Message: end.Message})
	}
	s.next.Status = *status
}

func (s *scheduler) reportTasks() {
	succeeded, total, more := 0, 0, ""
	open, failing := false, s.failing()
	for _, t := range s.tasks {
		t.save()
		s.reportTask(t, failing)
		count, counted := t.total()
		if !counted {
			more = "+"
		}
		succeeded, total = succeeded+t.succeeded.Len(), total+count
		open = open || t.status.Active > 0 || !failing && t.ready().Len() > int(t.status.Failed)
	}
	s.status.Progress = fmt.Sprintf("%d/%d%s", succeeded, total, more)
	switch {
	case s.status.Phase.Finished():
	case !slices.ContainsFunc(s.tasks, func(t *task) bool { return !t.done }):
		s.status.Phase, s.status.FinishTime = v1alpha1.PhaseSucceeded, s.now()
	case open:
		s.status.Phase = v1alpha1.PhaseRunning
	default:
		s.status.Phase, s.status.FinishTime = v1alpha1.PhaseFailed, s.now()
	}
}

func (s *scheduler) reportTask(t *task, failing bool) {
	status := t.status
	if total, counted := t.total(); counted {
		status.Total = new(int32(min(total, maxItems+1)))
	}
	status.Succeeded, status.Active, status.Failed = int32(t.succeeded.Len()), 0, 0
	for _, it := range t.items {
		if it.record.Failed {
			status.Failed++
		} else if it.underWay() || s.served[it] {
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
	// The outlook covers only the items that remain, so later it could not be compared with the mean of all.
	if !status.Phase.Finished() && status.Succeeded == 0 {
		status.Estimated = t.outlook.typical
	}
	if !status.Phase.Finished() {
		status.FinishTime = nil
	} else if status.FinishTime == nil {
		status.FinishTime = s.now()
	}
	if n, sums := int64(status.Succeeded), status.Sums; n > 0 {
		status.Measured = needsOf(amount{float64(sums.InputBytes / n), sums.InputBytes > 0}, known(sums.MemoryBytes/n), known(sums.OutputBytes/n))
		status.Measured.RuntimeMilliseconds = sums.RuntimeMilliseconds / n
	}
}

func (n *Next) makes() bool { return n.Claim != nil || len(n.Create) > 0 }

// Refused returns the status that wf should have after the cluster has refused, or with a nil
// error admitted, the pods and the claim that a pass made. It reports whether that is a change.
func Refused(wf *v1alpha1.Workflow, refusal error, now time.Time) (v1alpha1.WorkflowStatus, bool) {
	stall := stallOf(&wf.Status)
	// The refusal names a different pod each time, so the first message is kept.
	if wasRefused := stall != nil && stall.Reason == v1alpha1.ReasonPodRefused; wasRefused == (refusal != nil) || stall != nil && !wasRefused {
		return wf.Status, false
	}
	stall = nil
	if refusal != nil {
		stall = &Stall{v1alpha1.ReasonPodRefused, fmt.Sprintf("%v: correct spec.templates or spec.workspace, or the namespace's policy; snug keeps trying", refusal)}
	}
	status := wf.Status.DeepCopy()
	setConditions(status, wf.Spec.Suspend, stall, now)
	return *status, true
}

func stallOf(status *v1alpha1.WorkflowStatus) *Stall {
	if condition := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionStalled); condition != nil {
		return &Stall{condition.Reason, condition.Message}
	}
	return nil
}

func setConditions(status *v1alpha1.WorkflowStatus, suspended bool, stall *Stall, now time.Time) {
	set := func(kind string, state metav1.ConditionStatus, reason, message string) {
		meta.SetStatusCondition(&status.Conditions, metav1.Condition{
			Type: kind, Status: state, Reason: reason, Message: clip(message),
			ObservedGeneration: status.ObservedGeneration, LastTransitionTime: *stamp(now),
		})
	}
	switch {
	case status.Phase == v1alpha1.PhaseSucceeded:
		set(v1alpha1.ConditionSucceeded, metav1.ConditionTrue, v1alpha1.ReasonAllTasksSucceeded, "All tasks have succeeded")
	case status.Phase == v1alpha1.PhaseFailed:
		reason, message := causeOfFailure(status)
		set(v1alpha1.ConditionSucceeded, metav1.ConditionFalse, reason, message)
	case stall != nil:
		set(v1alpha1.ConditionSucceeded, metav1.ConditionUnknown, stall.Reason, stall.Message)
	case suspended:
		set(v1alpha1.ConditionSucceeded, metav1.ConditionUnknown, v1alpha1.ReasonSuspended, "Suspended: no task starts until spec.suspend is false")
	case status.Workspace != nil && status.Workspace.SingleNode:
		set(v1alpha1.ConditionSucceeded, metav1.ConditionUnknown, v1alpha1.ReasonRunning, "Running on one node, as the workspace is not ReadWriteMany")
	default:
		set(v1alpha1.ConditionSucceeded, metav1.ConditionUnknown, v1alpha1.ReasonRunning, "Running")
	}
	if stall == nil {
		meta.RemoveStatusCondition(&status.Conditions, v1alpha1.ConditionStalled)
	} else {
		set(v1alpha1.ConditionStalled, metav1.ConditionTrue, stall.Reason, stall.Message)
	}
}

func causeOfFailure(status *v1alpha1.WorkflowStatus) (reason, message string) {
	if len(status.Failures) == 0 {
		i := max(0, slices.IndexFunc(status.Tasks, func(t v1alpha1.TaskStatus) bool { return t.Total != nil && *t.Total > maxItems }))
		return v1alpha1.ReasonTooManyItems, fmt.Sprintf("task %s has more than %d items: use fewer items or fewer values in forEach.across", status.Tasks[i].Name, maxItems)
	}
	first := status.Failures[0]
	if first.Item != "" {
		return v1alpha1.ReasonTaskFailed, fmt.Sprintf("task %s failed on item %q: %s", first.Task, first.Item, first.Message)
	}
	return v1alpha1.ReasonTaskFailed, fmt.Sprintf("task %s failed: %s", first.Task, first.Message)
}
