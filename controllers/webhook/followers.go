package webhook

import (
	"context"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/engines"
)

// ensureFollower gives a pipeline a rule set in which to show what is learned. No pod
// waits for it, so a failure is left for the pipeline's next pod to make good.
func ensureFollower(ctx context.Context, c client.Client, application string, covering *v1alpha1.EstimationRuleSet) {
	follower := &v1alpha1.EstimationRuleSet{ObjectMeta: metav1.ObjectMeta{Namespace: covering.Namespace, Name: application}}
	err := c.Get(ctx, client.ObjectKeyFromObject(follower), follower)
	if apierrors.IsNotFound(err) {
		engines.Follow(follower, covering)
		err = client.IgnoreAlreadyExists(c.Create(ctx, follower))
	}
	if err != nil {
		log.FromContext(ctx).Error(err, "Making a pipeline's rule set", "application", application)
	}
}

// followers keeps the rule sets that snug has made in step with the ones that cover them.
type followers struct{ client client.Client }

func (f *followers) setup(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).Named("followers").
		For(&v1alpha1.EstimationRuleSet{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WithOptions(controllerOptions[ctrl.Request](true)).
		Complete(f)
}

// Reconcile copies one rule set's policy to those that follow it.
func (f *followers) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	covering := &v1alpha1.EstimationRuleSet{}
	if err := f.client.Get(ctx, req.NamespacedName, covering); err != nil || covering.Spec.Pods == nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	var list v1alpha1.EstimationRuleSetList
	if err := f.client.List(ctx, &list, client.InNamespace(req.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return ctrl.Result{}, err
	}
	for i := range list.Items {
		if engines.Follows(&list.Items[i]) != covering.Name {
			continue
		}
		follower := list.Items[i].DeepCopy()
		if engines.Follow(follower, covering); equality.Semantic.DeepEqual(follower.Spec, list.Items[i].Spec) {
			continue
		}
		if err := f.client.Update(ctx, follower); client.IgnoreNotFound(err) != nil {
			return ctrl.Result{}, err
		}
	}
	return ctrl.Result{}, nil
}
