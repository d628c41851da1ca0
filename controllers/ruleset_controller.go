package controllers

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/api/equality"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/profiles"
)

// RuleSetReconciler shows what has been learned about an application, in the status of its
// rule set and of its TaskProfiles. No pod is sized from that status, so it may lag.
type RuleSetReconciler struct {
	Client   client.Client
	Profiles *ProfileStore
}

// +kubebuilder:rbac:groups=snug.dev,resources=estimationrulesets,verbs=get;list;watch;create
// +kubebuilder:rbac:groups=snug.dev,resources=estimationrulesets/status;taskprofiles/status,verbs=update

// Reconcile sums up the application that the request names.
func (r *RuleSetReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	opened, err := r.Profiles.List(ctx, req.NamespacedName)
	if err != nil {
		return ctrl.Result{}, err
	}
	err = errors.Join(
		forEach(opened, func(o profiles.Opened) error { return r.showProfile(ctx, o) }),
		r.showRules(ctx, req.NamespacedName, opened),
	)
	return requeueOnConflict(err)
}

func (r *RuleSetReconciler) showProfile(ctx context.Context, o profiles.Opened) error {
	if o.Object.Status.ObservedGeneration == o.Object.Generation {
		return nil
	}
	return r.Profiles.SaveStatus(ctx, o.Object, o.Status())
}

func (r *RuleSetReconciler) showRules(ctx context.Context, key client.ObjectKey, opened []profiles.Opened) error {
	ruleSet := &v1alpha1.EstimationRuleSet{}
	if err := r.Client.Get(ctx, key, ruleSet); err != nil {
		return client.IgnoreNotFound(err)
	}
	status := profiles.RuleSetStatus(ruleSet, opened)
	if equality.Semantic.DeepEqual(ruleSet.Status, status) {
		return nil
	}
	ruleSet.Status = status
	return client.IgnoreNotFound(r.Client.Status().Update(ctx, ruleSet))
}
