// Package ruleset is the controller that shows what has been learned.
package ruleset

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/controllers/profilestore"
	"snug.dev/snug/controllers/shared"
	"snug.dev/snug/internal/profiles"
)

// summaryDelay gathers a run's many changes to its profiles into one write of the rule set's status.
const summaryDelay = 2 * time.Second

// Reconciler shows what has been learned about an application, in the status of its
// rule set and of its TaskProfiles. No pod is sized from that status, so it may lag.
type Reconciler struct {
	Client   client.Client
	Profiles *profilestore.Store
}

// +kubebuilder:rbac:groups=snug.dev,resources=estimationrulesets,verbs=get;list;watch;create
// +kubebuilder:rbac:groups=snug.dev,resources=estimationrulesets/status;taskprofiles/status,verbs=update

// Reconcile sums up the application that the request names.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	opened, err := r.Profiles.List(ctx, req.NamespacedName)
	if err != nil {
		return ctrl.Result{}, err
	}
	err = errors.Join(
		shared.ForEach(opened, func(o profiles.Opened) error { return r.showProfile(ctx, o) }),
		r.showRules(ctx, req.NamespacedName, opened),
	)
	return shared.RequeueOnConflict(err)
}

func (r *Reconciler) showProfile(ctx context.Context, o profiles.Opened) error {
	if o.Object.Status.ObservedGeneration == o.Object.Generation {
		return nil
	}
	return r.Profiles.SaveStatus(ctx, o.Object, o.Status())
}

func (r *Reconciler) showRules(ctx context.Context, key client.ObjectKey, opened []profiles.Opened) error {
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

// Watches lists what wakes the reconciler.
func (r *Reconciler) Watches() []shared.Watch {
	type queue = workqueue.TypedRateLimitingInterface[ctrl.Request]
	soon := func(object client.Object, q queue) {
		application := client.ObjectKey{Namespace: object.GetNamespace(), Name: object.(*v1alpha1.TaskProfile).Spec.Application}
		q.AddAfter(ctrl.Request{NamespacedName: application}, summaryDelay)
	}
	return []shared.Watch{
		{Object: &v1alpha1.EstimationRuleSet{}, Handler: &handler.EnqueueRequestForObject{}, Predicate: shared.SpecChanged},
		{Object: &v1alpha1.TaskProfile{}, Predicate: shared.SpecChanged, Handler: handler.Funcs{
			CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) { soon(e.Object, q) },
			UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) { soon(e.ObjectNew, q) },
			DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) { soon(e.Object, q) },
		}},
	}
}
