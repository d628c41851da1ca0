package controllers

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/sizing"
	"snug.dev/snug/internal/workflow/plan"
	"snug.dev/snug/internal/workflow/pods"
)

// +kubebuilder:rbac:groups="",resources=limitranges;resourcequotas;nodes,verbs=list;watch
// +kubebuilder:rbac:groups="",resources=persistentvolumeclaims,verbs=get;create

// observe does all of a pass's reading.
func (r *WorkflowReconciler) observe(ctx context.Context, wf *v1alpha1.Workflow) (plan.Seen, error) {
	seen := plan.Seen{Workflow: wf, Image: r.Image}
	var err error
	if seen.Pods, err = r.trackedPods(ctx, client.ObjectKeyFromObject(wf)); err != nil {
		return seen, err
	}
	if seen.Policy, err = r.policy(ctx, wf); err != nil {
		return seen, err
	}
	if seen.Limits, err = LimitsIn(ctx, r.Client, wf.Namespace); err != nil {
		return seen, err
	}
	if seen.Claim, err = r.unboundClaim(ctx, wf); err != nil {
		return seen, err
	}
	var nodes corev1.NodeList
	if err := r.Client.List(ctx, &nodes, client.UnsafeDisableDeepCopy); err != nil {
		return seen, fmt.Errorf("listing nodes: %w", err)
	}
	seen.Nodes, seen.Now = nodes.Items, r.Clock.Now()
	return seen, nil
}

// trackedPods returns the cache's own objects, which must be copied before any change.
func (r *WorkflowReconciler) trackedPods(ctx context.Context, workflow client.ObjectKey) ([]corev1.Pod, error) {
	var list corev1.PodList
	err := r.Client.List(ctx, &list, client.InNamespace(workflow.Namespace),
		client.MatchingFields{byWorkflow: workflow.Name}, client.UnsafeDisableDeepCopy)
	if err != nil {
		return nil, fmt.Errorf("listing pods: %w", err)
	}
	return list.Items, nil
}

// policy returns the application's rule set, and makes the default one if there is none.
func (r *WorkflowReconciler) policy(ctx context.Context, wf *v1alpha1.Workflow) (*sizing.Policy, error) {
	ruleSet := &v1alpha1.EstimationRuleSet{ObjectMeta: metav1.ObjectMeta{Namespace: wf.Namespace, Name: wf.Spec.Application}}
	err := r.Client.Get(ctx, client.ObjectKeyFromObject(ruleSet), ruleSet)
	if apierrors.IsNotFound(err) {
		err = nil
		if !wf.Status.Phase.Finished() {
			err = r.Client.Create(ctx, ruleSet)
		}
	}
	switch {
	case apierrors.IsAlreadyExists(err):
		// The user's own may say Recommend, so it has to be waited for.
		return nil, errStale
	case refused(err):
		log.FromContext(ctx).Error(err, "Using the default policy without a rule set")
	case err != nil:
		return nil, fmt.Errorf("getting the rule set: %w", err)
	}
	return (*sizing.Policy)(&ruleSet.Spec), nil
}

// LimitsIn reads what a namespace's LimitRanges and quotas allow.
func LimitsIn(ctx context.Context, reader client.Reader, namespace string) (sizing.Limits, error) {
	var ranges corev1.LimitRangeList
	if err := reader.List(ctx, &ranges, client.InNamespace(namespace)); err != nil {
		return sizing.Limits{}, fmt.Errorf("listing LimitRanges: %w", err)
	}
	var quotas corev1.ResourceQuotaList
	if err := reader.List(ctx, &quotas, client.InNamespace(namespace)); err != nil {
		return sizing.Limits{}, fmt.Errorf("listing ResourceQuotas: %w", err)
	}
	return sizing.LimitsOf(ranges.Items, quotas.Items), nil
}

// unboundClaim returns nil if the claim does not exist, or no longer needs to be looked at.
func (r *WorkflowReconciler) unboundClaim(ctx context.Context, wf *v1alpha1.Workflow) (*corev1.PersistentVolumeClaim, error) {
	name := pods.ClaimName(wf)
	if name == "" || wf.Status.Workspace != nil && wf.Status.Workspace.Bound {
		return nil, nil
	}
	claim := &corev1.PersistentVolumeClaim{}
	if err := r.Live.Get(ctx, client.ObjectKey{Namespace: wf.Namespace, Name: name}, claim); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return claim, nil
}
