package webhook

import (
	"context"
	"errors"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/controllers/shared"
	"snug.dev/snug/internal/cluster/live"
	"snug.dev/snug/internal/engines"
	"snug.dev/snug/internal/profiles"
)

// catalog keeps each covered namespace decoded, so that an admission only has to look it up.
type catalog struct {
	cache    client.Reader
	profiles *profiles.Cache
	// namespaces maps a name to its *engines.Namespace.
	namespaces sync.Map
}

func (c *catalog) setup(mgr ctrl.Manager) error {
	byNamespace := handler.TypedEnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []string {
		return []string{object.GetNamespace()}
	})
	specChanged := builder.WithPredicates(shared.SpecChanged)
	return builder.TypedControllerManagedBy[string](mgr).Named("catalog").
		Watches(&v1alpha1.EstimationRuleSet{}, byNamespace, specChanged).
		Watches(&v1alpha1.TaskProfile{}, byNamespace, specChanged).
		Watches(&corev1.LimitRange{}, byNamespace).
		Watches(&corev1.ResourceQuota{}, byNamespace).
		WithOptions(shared.OnEveryReplica[string]()).
		Complete(c)
}

// Reconcile reads a namespace again.
func (c *catalog) Reconcile(ctx context.Context, namespace string) (ctrl.Result, error) {
	list := func(into client.ObjectList) error {
		return c.cache.List(ctx, into, client.InNamespace(namespace), client.UnsafeDisableDeepCopy)
	}
	var ruleSets v1alpha1.EstimationRuleSetList
	if err := list(&ruleSets); err != nil {
		return ctrl.Result{}, err
	}
	if !slices.ContainsFunc(ruleSets.Items, func(ruleSet v1alpha1.EstimationRuleSet) bool { return ruleSet.Spec.Pods != nil }) {
		c.namespaces.Delete(namespace)
		return ctrl.Result{}, nil
	}
	var learned v1alpha1.TaskProfileList
	constraints, err := live.Constraints(ctx, c.cache, namespace)
	if err := errors.Join(err, list(&learned)); err != nil {
		return ctrl.Result{}, err
	}
	objects := engines.Objects{RuleSets: ruleSets.Items, Profiles: learned.Items, Constraints: constraints}
	c.namespaces.Store(namespace, engines.NewNamespace(objects, c.profiles))
	return ctrl.Result{}, nil
}

// namespace returns nil if no rule set covers any pod there.
func (c *catalog) namespace(name string) *engines.Namespace {
	found, _ := c.namespaces.Load(name)
	namespace, _ := found.(*engines.Namespace)
	return namespace
}

func (c *catalog) nodes(ctx context.Context) []corev1.Node {
	var nodes corev1.NodeList
	if err := c.cache.List(ctx, &nodes, client.UnsafeDisableDeepCopy); err != nil {
		log.FromContext(ctx).Error(err, "Sizing a pod without regard to the nodes")
	}
	return nodes.Items
}
