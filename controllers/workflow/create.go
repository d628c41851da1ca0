package workflow

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/controllers/shared"
	"snug.dev/snug/internal/cluster"
	"snug.dev/snug/internal/cluster/live"
	"snug.dev/snug/internal/workflow/plan"
)

// refusal is the cluster's "no" to a pod or a claim, which trying at once would not change.
type refusal struct {
	error
	// quotaFull says that the cause is a quota, and willFree that some of it is about to be given back.
	quotaFull, willFree bool
}

// createAll doubles its batches, so that a full quota or a bad template costs few requests.
func (r *Reconciler) createAll(ctx context.Context, wf *v1alpha1.Workflow, next *plan.Next) error {
	if next.Claim != nil {
		err := r.Client.Create(ctx, next.Claim, client.DisableReadYourWritesConsistency)
		if shared.Refused(ctx, r.Client, err, shared.Access{Namespace: wf.Namespace, Verb: "create", Resource: "persistentvolumeclaims"}) {
			return refusal{error: err}
		} else if client.IgnoreAlreadyExists(err) != nil {
			return err
		}
	}
	for rest, size := next.Create, 1; len(rest) > 0; size *= 2 {
		batch := rest[:min(size, len(rest))]
		willFree := next.QuotaWillFree || size > 1
		if err := shared.ForEach(batch, func(c plan.Creation) error { return r.create(ctx, wf, c, willFree) }); err != nil {
			return err
		}
		rest = rest[len(batch):]
	}
	return nil
}

func (r *Reconciler) create(ctx context.Context, wf *v1alpha1.Workflow, c plan.Creation, quotaWillFree bool) error {
	err := r.Client.Create(ctx, c.Pod)
	if r.refused(ctx, err, c.Pod, "create", "") {
		err = r.createRefused(ctx, wf, c, refusal{error: err, willFree: quotaWillFree})
	}
	if !apierrors.IsAlreadyExists(err) {
		return err
	}
	// Mostly the cache has just not seen the pod yet.
	existing := &corev1.Pod{}
	if err := r.Live.Get(ctx, client.ObjectKeyFromObject(c.Pod), existing); apierrors.IsNotFound(err) {
		return shared.ErrStale
	} else if err != nil {
		return err
	}
	if !metav1.IsControlledBy(existing, wf) {
		return refusal{error: fmt.Errorf("a pod that snug did not make has the name %s: delete it", existing.Name)}
	}
	if existing.Labels[v1alpha1.LabelTracked] == "" {
		// Someone has removed the label. The pod's outcome is still needed.
		return r.patch(ctx, existing, func(pod *corev1.Pod) { pod.Labels = c.Pod.Labels })
	}
	return nil
}

// createRefused waits for a quota that is only full for now, and otherwise tries the pod as it was declared.
func (r *Reconciler) createRefused(ctx context.Context, wf *v1alpha1.Workflow, c plan.Creation, refused refusal) error {
	constraints, err := live.Constraints(ctx, r.Live, wf.Namespace)
	if err != nil {
		return err
	}
	var others []*corev1.Pod
	switch exhausted := constraints.Exhausted(c.Pod); {
	case exhausted == cluster.PodObjects:
		if err := r.deleteKeptPods(ctx, wf); err != nil {
			return err
		}
		refused.quotaFull = true
		return refused
	case exhausted != "":
		if refused.quotaFull = true; refused.willFree || !r.quotaWaits.overdue(client.ObjectKeyFromObject(wf), r.Clock.Now()) {
			return refused
		}
	case len(constraints.Quotas) > 0:
		// A quota may have had room made in it since.
		others = append(others, c.Pod)
	}
	if c.AsDeclared != nil {
		others = append(others, c.AsDeclared())
	}
	for _, pod := range others {
		if refused.error = r.Client.Create(ctx, pod); !r.refused(ctx, refused.error, pod, "create", "") {
			return refused.error
		}
	}
	return refused
}

// deleteKeptPods gives up logs to make room under a quota that was not there when their pods ended.
func (r *Reconciler) deleteKeptPods(ctx context.Context, wf *v1alpha1.Workflow) error {
	kept, err := labels.Parse(v1alpha1.LabelWorkflow + ",!" + v1alpha1.LabelTracked)
	if err != nil {
		return err
	}
	var list corev1.PodList
	if err := r.Live.List(ctx, &list, client.InNamespace(wf.Namespace), client.MatchingLabelsSelector{Selector: kept}); err != nil {
		return fmt.Errorf("listing finished pods: %w", err)
	}
	return shared.ForEach(plan.Expendable(wf, list.Items), func(pod *corev1.Pod) error {
		// The cache does not hold these pods, so it would never show that they have gone.
		return client.IgnoreNotFound(r.Client.Delete(ctx, pod, client.Preconditions{UID: &pod.UID}, client.DisableReadYourWritesConsistency))
	})
}
