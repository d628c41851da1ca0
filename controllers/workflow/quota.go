package workflow

import (
	"cmp"
	"context"
	"sync"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/internal/workflow/plan"
)

// quotaLag is how long a quota may take to give back what a pod that has ended was charged.
const quotaLag = 10 * time.Second

// quotaWaits holds since when each Workflow has been kept waiting by a full quota, with nothing
// under way. Losing it only delays a pod or a report.
type quotaWaits struct {
	mutex sync.Mutex
	since map[client.ObjectKey]time.Time
}

// stallOf returns nil for a Workflow that is only waiting for its turn under a quota.
func (r *Reconciler) stallOf(workflow client.ObjectKey, refused refusal) *plan.Stall {
	if refused.willFree || !refused.quotaFull {
		r.quotaWaits.end(workflow)
	}
	if refused.quotaFull && !r.quotaWaits.overdue(workflow, r.Clock.Now()) {
		return nil
	}
	return plan.PodRefused(refused)
}

// overdue notes that a Workflow waits, and reports whether it has done so for longer than a quota lags.
func (w *quotaWaits) overdue(workflow client.ObjectKey, now time.Time) bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.since == nil {
		w.since = map[client.ObjectKey]time.Time{}
	}
	w.since[workflow] = cmp.Or(w.since[workflow], now)
	return now.Sub(w.since[workflow]) >= quotaLag
}

func (w *quotaWaits) end(workflow client.ObjectKey) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	delete(w.since, workflow)
}

// in returns the Workflows that wait in a quota's namespace.
func (w *quotaWaits) in(_ context.Context, quota client.Object) (requests []ctrl.Request) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for workflow := range w.since {
		if workflow.Namespace == quota.GetNamespace() {
			requests = append(requests, ctrl.Request{NamespacedName: workflow})
		}
	}
	return requests
}
