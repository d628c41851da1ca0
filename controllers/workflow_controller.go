package controllers

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/workflow/plan"
)

// WorkflowReconciler runs Workflows.
type WorkflowReconciler struct {
	// Client may read from a cache that lags. Live reads from the API server.
	Client   client.Client
	Live     client.Reader
	Profiles *ProfileStore
	Recorder events.EventRecorder
	Clock    clock.PassiveClock
	// Image is snug's own, which holds the probe.
	Image string
}

// +kubebuilder:rbac:groups=snug.dev,resources=workflows,verbs=get;list;watch;patch;delete
// +kubebuilder:rbac:groups=snug.dev,resources=workflows/status;workflows/finalizers,verbs=update
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// Reconcile makes one pass over a Workflow. A finished pod is let go only after both its
// sample and its outcome are saved, and saving either twice changes nothing.
func (r *WorkflowReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	wf := &v1alpha1.Workflow{}
	if err := r.Client.Get(ctx, req.NamespacedName, wf); client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	} else if err != nil || wf.DeletionTimestamp != nil {
		return requeueOnConflict(r.untrackOrphans(ctx, req.NamespacedName))
	}
	next, err := r.decide(ctx, wf)
	if err != nil {
		return requeueOnConflict(err)
	}
	if err := r.commit(ctx, wf, &next); err != nil {
		return requeueOnConflict(err)
	}
	refusal, err := r.act(ctx, wf, &next)
	if err != nil {
		return requeueOnConflict(err)
	}
	if status, changed := plan.Refused(wf, refusal, r.Clock.Now()); changed {
		if err := r.commit(ctx, wf, &plan.Next{Status: status}); err != nil {
			return requeueOnConflict(err)
		}
	}
	if refusal != nil {
		return ctrl.Result{RequeueAfter: refusalRetryInterval}, nil
	}
	return ctrl.Result{RequeueAfter: next.WakeAfter}, nil
}

// decide learns from the pods that have ended before it sizes those that follow them.
func (r *WorkflowReconciler) decide(ctx context.Context, wf *v1alpha1.Workflow) (plan.Next, error) {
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
func (r *WorkflowReconciler) commit(ctx context.Context, wf *v1alpha1.Workflow, next *plan.Next) error {
	if equality.Semantic.DeepEqual(wf.Status, next.Status) {
		if !next.Acts() {
			return nil
		}
		live, err := r.liveWorkflow(ctx, client.ObjectKeyFromObject(wf))
		if err == nil && (live == nil || live.ResourceVersion != wf.ResourceVersion) {
			return errStale
		}
		return err
	}
	if err := forEach(next.Confirm, func(pod *corev1.Pod) error { return r.confirm(ctx, pod) }); err != nil {
		return err
	}
	wf.Status = next.Status
	if err := r.Client.Status().Update(ctx, wf); apierrors.IsNotFound(err) {
		return errStale
	} else if err != nil {
		return fmt.Errorf("saving status: %w", err)
	}
	for _, event := range next.Events {
		r.announce(wf, event)
	}
	return nil
}

// confirm returns errStale unless the API server has the pod as it was seen.
func (r *WorkflowReconciler) confirm(ctx context.Context, seen *corev1.Pod) error {
	live := &corev1.Pod{}
	if err := r.Live.Get(ctx, client.ObjectKeyFromObject(seen), live); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("getting pod %s: %w", seen.Name, err)
	}
	if live.ResourceVersion != seen.ResourceVersion {
		return errStale
	}
	return nil
}

// liveWorkflow returns nil if there is none.
func (r *WorkflowReconciler) liveWorkflow(ctx context.Context, key client.ObjectKey) (*metav1.PartialObjectMetadata, error) {
	live := &metav1.PartialObjectMetadata{}
	live.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("Workflow"))
	if err := r.Live.Get(ctx, key, live); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return live, nil
}

// untrackOrphans lets go of the pods of a Workflow that has been deleted.
func (r *WorkflowReconciler) untrackOrphans(ctx context.Context, key client.ObjectKey) error {
	orphans, err := r.trackedPods(ctx, key)
	if err != nil || len(orphans) == 0 {
		return err
	}
	if live, err := r.liveWorkflow(ctx, key); err != nil {
		return err
	} else if live != nil && live.DeletionTimestamp == nil {
		return errStale
	}
	return forEach(orphans, func(pod corev1.Pod) error { return r.untrack(ctx, plan.UntrackStray(&pod)) })
}

func (r *WorkflowReconciler) announce(wf *v1alpha1.Workflow, event plan.Event) {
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
