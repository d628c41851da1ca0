package controllers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/workflow/plan"
	"snug.dev/snug/internal/workflow/pods"
)

const (
	refusalRetryInterval = 5 * time.Second
	// concurrentWrites is how many of one pass's pod writes are in flight at once.
	concurrentWrites = 16
)

// +kubebuilder:rbac:groups="",resources=pods,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=pods/resize,verbs=patch

// act carries out a pass whose status is saved. Every write is safe to repeat.
// A refusal is the cluster's "no" to a pod or a claim, which trying at once would not change.
func (r *WorkflowReconciler) act(ctx context.Context, wf *v1alpha1.Workflow, next *plan.Next) (refusal, err error) {
	if next.MarkStarted {
		patch := client.MergeFromWithOptions(wf.DeepCopy(), client.MergeFromWithOptimisticLock{})
		metav1.SetMetaDataAnnotation(&wf.ObjectMeta, v1alpha1.AnnotationStarted, wf.Status.StartTime.UTC().Format(time.RFC3339))
		if err := r.Client.Patch(ctx, wf, patch); err != nil {
			return nil, fmt.Errorf("marking the start: %w", err)
		}
	}
	// Pods that are waiting go first, since a chain of tasks is only as fast as they are.
	updateErr := forEach(next.Update, func(u plan.Update) error { return r.update(ctx, u) })
	if refusal = r.createAll(ctx, wf, next); !refused(refusal) {
		refusal, err = nil, refusal
	}
	return refusal, errors.Join(err, updateErr,
		forEach(next.Stop, func(pod *corev1.Pod) error { return r.stop(ctx, pod) }),
		forEach(next.Untrack, func(u plan.Untrack) error { return r.untrack(ctx, u) }),
		r.expire(ctx, wf, next),
	)
}

// createAll doubles its batches, so that a full quota or a bad template costs few requests.
func (r *WorkflowReconciler) createAll(ctx context.Context, wf *v1alpha1.Workflow, next *plan.Next) error {
	if next.Claim != nil {
		err := r.Client.Create(ctx, next.Claim, client.DisableReadYourWritesConsistency)
		if client.IgnoreAlreadyExists(err) != nil {
			return err
		}
	}
	for rest, size := next.Create, 1; len(rest) > 0; size *= 2 {
		batch := rest[:min(size, len(rest))]
		if err := forEach(batch, func(c plan.Creation) error { return r.create(ctx, wf, c) }); err != nil {
			return err
		}
		rest = rest[len(batch):]
	}
	return nil
}

func (r *WorkflowReconciler) create(ctx context.Context, wf *v1alpha1.Workflow, c plan.Creation) error {
	err := r.Client.Create(ctx, c.Pod)
	if refused(err) && c.AsDeclared != nil && (!c.QuotaMayFree || !strings.Contains(err.Error(), "exceeded quota")) {
		err = r.Client.Create(ctx, c.AsDeclared())
	}
	if !apierrors.IsAlreadyExists(err) {
		return err
	}
	// Mostly the cache has just not seen the pod yet.
	existing := &corev1.Pod{}
	if err := r.Live.Get(ctx, client.ObjectKeyFromObject(c.Pod), existing); apierrors.IsNotFound(err) {
		return errStale
	} else if err != nil {
		return err
	}
	if !metav1.IsControlledBy(existing, wf) {
		return apierrors.NewForbidden(corev1.Resource("pods"), existing.Name, errors.New("a pod that snug did not make has this name: delete it"))
	}
	if existing.Labels[v1alpha1.LabelTracked] == "" {
		// Someone has removed the label. The pod's outcome is still needed.
		return r.patch(ctx, existing, func(pod *corev1.Pod) { pod.Labels = c.Pod.Labels })
	}
	return nil
}

// update resizes before it lifts a gate, so a pod never starts at a size that its note does not give.
func (r *WorkflowReconciler) update(ctx context.Context, u plan.Update) error {
	pod := u.Pod
	if u.Resize != nil {
		pod = pod.DeepCopy()
		u.Resize(pod)
		err := r.Client.SubResource("resize").Patch(ctx, pod, client.StrategicMergeFrom(u.Pod, client.MergeFromWithOptimisticLock{}))
		switch {
		case err == nil:
		case !refused(err) && !apierrors.IsNotFound(err):
			return fmt.Errorf("resizing pod %s: %w", u.Pod.Name, err)
		case u.Remake:
			return r.stop(ctx, u.Pod)
		default:
			log.FromContext(ctx).V(1).Info("Leaving a pod at its size", "pod", u.Pod.Name, "refusal", err)
			return nil
		}
	}
	err := r.patch(ctx, pod, u.Patch)
	if refused(err) && u.Remake {
		return r.stop(ctx, pod)
	}
	return err
}

// stop deletes a pod only if it is still as it was seen: one that a node has taken meanwhile gets another look.
func (r *WorkflowReconciler) stop(ctx context.Context, pod *corev1.Pod) error {
	return client.IgnoreNotFound(r.Client.Delete(ctx, pod.DeepCopy(), client.Preconditions{UID: &pod.UID, ResourceVersion: &pod.ResourceVersion}))
}

// untrack keeps the label on a pod that is to be deleted, so that a crash in between leaves none behind.
func (r *WorkflowReconciler) untrack(ctx context.Context, u plan.Untrack) error {
	pod := &corev1.Pod{ObjectMeta: u.Pod.ObjectMeta}
	err := r.patch(ctx, pod, func(pod *corev1.Pod) {
		controllerutil.RemoveFinalizer(pod, v1alpha1.Finalizer)
		if u.Keep {
			delete(pod.Labels, v1alpha1.LabelTracked)
		} else {
			// This clears them. Nobody needs them any more, and updating them is half of the API server's work.
			pod.ManagedFields = []metav1.ManagedFieldsEntry{{}}
		}
	})
	if err != nil || u.Keep || pod.DeletionTimestamp != nil {
		return err
	}
	return client.IgnoreNotFound(r.Client.Delete(ctx, pod, client.Preconditions{UID: &pod.UID}))
}

// patch writes a change to a copy of the pod, unless it changes nothing.
func (r *WorkflowReconciler) patch(ctx context.Context, pod *corev1.Pod, change func(*corev1.Pod)) error {
	changed := pod.DeepCopy()
	change(changed)
	if pods.Gated(pod) == pods.Gated(changed) && sameMetadata(pod, changed) {
		return nil
	}
	err := r.Client.Patch(ctx, changed, client.StrategicMergeFrom(pod, client.MergeFromWithOptimisticLock{}))
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("patching pod %s: %w", pod.Name, err)
	}
	return nil
}

func sameMetadata(a, b *corev1.Pod) bool {
	return maps.Equal(a.Labels, b.Labels) && maps.Equal(a.Annotations, b.Annotations) && slices.Equal(a.Finalizers, b.Finalizers)
}

func (r *WorkflowReconciler) expire(ctx context.Context, wf *v1alpha1.Workflow, next *plan.Next) error {
	if !next.Expired {
		return nil
	}
	return client.IgnoreNotFound(r.Client.Delete(ctx, wf, client.Preconditions{UID: &wf.UID, ResourceVersion: &wf.ResourceVersion}))
}

// forEach does all of the writes, a few at once, and returns the first error.
func forEach[T any](items []T, write func(T) error) error {
	var group errgroup.Group
	group.SetLimit(concurrentWrites)
	for _, item := range items {
		group.Go(func() error { return write(item) })
	}
	return group.Wait()
}
