// Package workflow is the controller that runs Workflows.
package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/controllers/profilestore"
	"snug.dev/snug/controllers/shared"
	"snug.dev/snug/internal/workflow/plan"
)

const (
	refusalRetryInterval = 5 * time.Second
	// reportTimeout is for saying why a pass has run out of its own time.
	reportTimeout = 10 * time.Second
)

// Reconciler runs Workflows.
type Reconciler struct {
	// Client may read from a cache that lags. Live reads from the API server.
	Client   client.Client
	Live     client.Reader
	Profiles *profilestore.Store
	Recorder events.EventRecorder
	Clock    clock.PassiveClock
	// Image is snug's own, which holds the probe.
	Image string
	// LiveService may be nil.
	LiveService *shared.LiveService

	quotaWaits quotaWaits
}

// +kubebuilder:rbac:groups=snug.dev,resources=workflows,verbs=get;list;watch;patch;delete
// +kubebuilder:rbac:groups=snug.dev,resources=workflows/status;workflows/finalizers,verbs=update
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// Reconcile makes one pass over a Workflow. A finished pod is let go only after both its
// sample and its outcome are saved, and saving either twice changes nothing.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	wf := &v1alpha1.Workflow{}
	if err := r.Client.Get(ctx, req.NamespacedName, wf); client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	} else if err != nil || wf.DeletionTimestamp != nil {
		r.quotaWaits.end(req.NamespacedName)
		return shared.RequeueOnConflict(r.untrackOrphans(ctx, req.NamespacedName))
	}
	wait, err := r.pass(ctx, wf)
	var stall *plan.Stall
	refused, isRefusal := errors.AsType[refusal](err)
	switch {
	case isRefusal:
		stall, wait, err = r.stallOf(req.NamespacedName, refused), refusalRetryInterval, nil
	case err == nil:
		r.quotaWaits.end(req.NamespacedName)
	case apierrors.IsForbidden(err), apierrors.IsTimeout(err) && ctx.Err() != nil:
		// A cache that may not list its kind never fills, and the pass waits for it to the end.
		stall = plan.PermissionDenied(err)
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), reportTimeout)
		defer cancel()
	default:
		return shared.RequeueOnConflict(err)
	}
	if status, changed := plan.AfterWrites(wf, stall, r.Clock.Now()); changed {
		err = cmp.Or(err, r.commit(ctx, wf, &plan.Next{Status: status}))
	}
	if err != nil {
		return shared.RequeueOnConflict(err)
	}
	return ctrl.Result{RequeueAfter: wait}, nil
}

// pass returns when to look again even if nothing changes.
func (r *Reconciler) pass(ctx context.Context, wf *v1alpha1.Workflow) (time.Duration, error) {
	next, err := r.decide(ctx, wf)
	if err != nil {
		return 0, err
	}
	if err := r.commit(ctx, wf, &next); err != nil {
		return 0, err
	}
	return next.WakeAfter, r.act(ctx, wf, &next)
}

// decide learns from the pods that have ended before it sizes those that follow them.
func (r *Reconciler) decide(ctx context.Context, wf *v1alpha1.Workflow) (plan.Next, error) {
	seen, err := r.observe(ctx, wf)
	if err != nil {
		return plan.Next{}, err
	}
	application := client.ObjectKey{Namespace: wf.Namespace, Name: wf.Spec.Application}
	learned, err := r.Profiles.Learned(ctx, application)
	if err != nil {
		return plan.Next{}, err
	}
	run := plan.Open(seen)
	if err := r.Profiles.Count(ctx, application, run.Settle(learned), learned); err != nil {
		return plan.Next{}, err
	}
	return run.Schedule(learned), nil
}

// commit saves the status and announces its events. Acting on a stale Workflow could run a
// task again, so when there is no write to prove that wf is current, the API server is asked.
func (r *Reconciler) commit(ctx context.Context, wf *v1alpha1.Workflow, next *plan.Next) error {
	if equality.Semantic.DeepEqual(wf.Status, next.Status) {
		if !next.Acts() {
			return nil
		}
		current, err := r.liveWorkflow(ctx, client.ObjectKeyFromObject(wf))
		if err == nil && (current == nil || current.ResourceVersion != wf.ResourceVersion) {
			return shared.ErrStale
		}
		return err
	}
	if err := shared.ForEach(next.Confirm, func(pod *corev1.Pod) error { return r.confirm(ctx, pod) }); err != nil {
		return err
	}
	saved := wf.Status
	wf.Status = next.Status
	if err := r.Client.Status().Update(ctx, wf); err != nil {
		if wf.Status = saved; apierrors.IsNotFound(err) {
			return shared.ErrStale
		}
		return fmt.Errorf("saving status: %w", err)
	}
	for _, event := range next.Events {
		r.announce(wf, event)
	}
	return nil
}

// confirm returns shared.ErrStale unless the API server has the pod as it was seen.
func (r *Reconciler) confirm(ctx context.Context, seen *corev1.Pod) error {
	current := &corev1.Pod{}
	if err := r.Live.Get(ctx, client.ObjectKeyFromObject(seen), current); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("getting pod %s: %w", seen.Name, err)
	}
	if current.ResourceVersion != seen.ResourceVersion {
		return shared.ErrStale
	}
	return nil
}

// liveWorkflow returns nil if there is none.
func (r *Reconciler) liveWorkflow(ctx context.Context, key client.ObjectKey) (*metav1.PartialObjectMetadata, error) {
	current := &metav1.PartialObjectMetadata{}
	current.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("Workflow"))
	if err := r.Live.Get(ctx, key, current); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return current, nil
}

// untrackOrphans lets go of the pods of a Workflow that has been deleted.
func (r *Reconciler) untrackOrphans(ctx context.Context, key client.ObjectKey) error {
	orphans, err := r.trackedPods(ctx, key)
	if err != nil || len(orphans) == 0 {
		return err
	}
	if current, err := r.liveWorkflow(ctx, key); err != nil {
		return err
	} else if current != nil && current.DeletionTimestamp == nil {
		return shared.ErrStale
	}
	return shared.ForEach(orphans, func(pod corev1.Pod) error { return r.untrack(ctx, plan.UntrackStray(&pod)) })
}

func (r *Reconciler) announce(wf *v1alpha1.Workflow, event plan.Event) {
	kind := corev1.EventTypeNormal
	if event.Warning {
		kind = corev1.EventTypeWarning
	}
	// Events that differ only in their message are merged, so each names its pod.
	related := &corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: wf.Namespace, Name: event.Pod}
	if event.Pod == "" {
		r.Recorder.Eventf(wf, nil, kind, event.Reason, "Run", "%s", event.Message)
	} else {
		r.Recorder.Eventf(wf, related, kind, event.Reason, "Run", "%s", event.Message)
	}
}
