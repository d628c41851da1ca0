package learner

import (
	"cmp"
	"context"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/controllers/shared"
	"snug.dev/snug/internal/engines"
)

// ensureChild gives a pipeline a rule set in which to show what is learned. No pod
// waits for it, so a failure is left for the pipeline's next pod to make good.
func ensureChild(ctx context.Context, c client.Client, application string, parent *v1alpha1.EstimationRuleSet) {
	err := c.Get(ctx, client.ObjectKey{Namespace: parent.Namespace, Name: application}, &v1alpha1.EstimationRuleSet{})
	if apierrors.IsNotFound(err) {
		err = client.IgnoreAlreadyExists(c.Create(ctx, engines.NewChild(application, parent)))
	}
	if err != nil {
		log.FromContext(ctx).Error(err, "Making a pipeline's rule set", "application", application)
	}
}

// children keeps the rule sets that snug has made in step with their parents.
type children struct{ client client.Client }

func parentOf(_ context.Context, ruleSet client.Object) []ctrl.Request {
	name := cmp.Or(engines.ParentOf(ruleSet.(*v1alpha1.EstimationRuleSet)), ruleSet.GetName())
	return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: ruleSet.GetNamespace(), Name: name}}}
}

// Reconcile passes one rule set's policy on to its children.
func (c *children) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	parent := &v1alpha1.EstimationRuleSet{}
	if err := c.client.Get(ctx, req.NamespacedName, parent); err != nil || parent.Spec.Pods == nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	var list v1alpha1.EstimationRuleSetList
	if err := c.client.List(ctx, &list, client.InNamespace(req.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return ctrl.Result{}, err
	}
	return shared.RequeueOnConflict(shared.ForEach(list.Items, func(child v1alpha1.EstimationRuleSet) error {
		if engines.ParentOf(&child) != parent.Name {
			return nil
		}
		if changed := engines.Inherit(&child, parent); !equality.Semantic.DeepEqual(changed, &child) {
			return client.IgnoreNotFound(c.client.Update(ctx, changed))
		}
		return nil
	}))
}
