package controllers

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"snug.dev/snug/api/v1alpha1"
)

const (
	concurrentWorkflows = 8
	// passTimeout ends a pass that waits for a cache or a server which never answers.
	passTimeout = 2 * time.Minute
	// Errors are retried with a backoff between these two.
	minBackoff, maxBackoff = 50 * time.Millisecond, 30 * time.Second
	// summaryDelay gathers a run's many changes to its profiles into one write of the rule set's status.
	summaryDelay = 2 * time.Second
)

// Setup adds snug's controllers to a manager that was made with ManagerOptions.
func Setup(ctx context.Context, mgr ctrl.Manager, image string) error {
	for _, index := range Indexes() {
		if err := mgr.GetFieldIndexer().IndexField(ctx, index.Object, index.Field, index.Extract); err != nil {
			return fmt.Errorf("indexing %T: %w", index.Object, err)
		}
	}
	store := NewProfileStore(mgr.GetClient())
	workflows := &WorkflowReconciler{
		Client: mgr.GetClient(), Live: mgr.GetAPIReader(), Profiles: store,
		Recorder: mgr.GetEventRecorder("snug"), Clock: clock.RealClock{}, Image: image,
	}
	return errors.Join(workflows.setup(mgr), (&RuleSetReconciler{Client: mgr.GetClient(), Profiles: store}).setup(mgr))
}

func (r *WorkflowReconciler) setup(mgr ctrl.Manager) error {
	specChanged := predicate.GenerationChangedPredicate{}
	// After a broken watch, a deletion and a creation under the same name arrive as one update.
	replaced := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool { return e.ObjectOld.GetUID() != e.ObjectNew.GetUID() }}
	return ctrl.NewControllerManagedBy(mgr).
		For(&v1alpha1.Workflow{}, builder.WithPredicates(predicate.Or(specChanged, replaced, predicate.AnnotationChangedPredicate{}))).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(workflowOfPod)).
		Watches(&v1alpha1.EstimationRuleSet{}, handler.EnqueueRequestsFromMapFunc(r.workflowsOfRuleSet), builder.WithPredicates(specChanged)).
		WithOptions(controllerOptions(concurrentWorkflows)).
		Complete(r)
}

func (r *RuleSetReconciler) setup(mgr ctrl.Manager) error {
	specChanged := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	return ctrl.NewControllerManagedBy(mgr).
		For(&v1alpha1.EstimationRuleSet{}, specChanged).
		Watches(&v1alpha1.TaskProfile{}, ruleSetOfProfileSoon(), specChanged).
		WithOptions(controllerOptions(1)).
		Complete(r)
}

func controllerOptions(workers int) controller.Options {
	return controller.Options{
		MaxConcurrentReconciles: workers,
		ReconciliationTimeout:   passTimeout,
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](minBackoff, maxBackoff),
	}
}

// workflowOfPod goes by the label and not the owner, so that orphans are found too.
func workflowOfPod(_ context.Context, pod client.Object) []ctrl.Request {
	name := pod.GetLabels()[v1alpha1.LabelWorkflow]
	if name == "" {
		return nil
	}
	return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: pod.GetNamespace(), Name: name}}}
}

func (r *WorkflowReconciler) workflowsOfRuleSet(ctx context.Context, ruleSet client.Object) []ctrl.Request {
	var list v1alpha1.WorkflowList
	err := r.Client.List(ctx, &list, client.InNamespace(ruleSet.GetNamespace()), client.MatchingFields{byApplication: ruleSet.GetName()},
		client.UnsafeDisableDeepCopy, client.DisableReadYourWritesConsistency)
	if err != nil {
		log.FromContext(ctx).Error(err, "Listing a rule set's Workflows", "ruleSet", client.ObjectKeyFromObject(ruleSet))
	}
	var requests []ctrl.Request
	for i := range list.Items {
		if wf := &list.Items[i]; !wf.Status.Phase.Finished() {
			requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(wf)})
		}
	}
	return requests
}

func ruleSetOfProfileSoon() handler.EventHandler {
	type queue = workqueue.TypedRateLimitingInterface[ctrl.Request]
	enqueue := func(object client.Object, q queue) {
		application := client.ObjectKey{Namespace: object.GetNamespace(), Name: object.(*v1alpha1.TaskProfile).Spec.Application}
		q.AddAfter(ctrl.Request{NamespacedName: application}, summaryDelay)
	}
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) { enqueue(e.Object, q) },
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) { enqueue(e.ObjectNew, q) },
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) { enqueue(e.Object, q) },
	}
}
