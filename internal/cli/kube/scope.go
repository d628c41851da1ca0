package kube

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/cli/cmdutil"
)

// Scope is one application, one namespace or the whole cluster.
type Scope struct {
	// Application is empty for all of them.
	Application   string
	AllNamespaces bool
}

// AddFlags adds -A.
func (s *Scope) AddFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&s.AllNamespaces, "all-namespaces", "A", false, "cover every namespace")
}

// Complete takes the application from a command's arguments, if there is one.
func (s *Scope) Complete(args []string) error {
	if len(args) == 0 {
		return nil
	}
	if s.Application = args[0]; s.AllNamespaces {
		return cmdutil.UsageError(errors.New("a name belongs to one namespace: leave out the name or -A"))
	}
	return nil
}

func (s Scope) covers(application string) bool {
	return s.Application == "" || s.Application == application
}

// EachProfile visits the TaskProfiles in a scope.
func (c *Connection) EachProfile(ctx context.Context, scope Scope, visit func(*v1alpha1.TaskProfile)) error {
	return eachPage(ctx, c, scope, "TaskProfiles", func(list *v1alpha1.TaskProfileList) {
		for i := range list.Items {
			if scope.covers(list.Items[i].Spec.Application) {
				visit(&list.Items[i])
			}
		}
	})
}

// EachRuleSet visits the rule sets in a scope.
func (c *Connection) EachRuleSet(ctx context.Context, scope Scope, visit func(*v1alpha1.EstimationRuleSet)) error {
	return eachPage(ctx, c, scope, "EstimationRuleSets", func(list *v1alpha1.EstimationRuleSetList) {
		for i := range list.Items {
			if scope.covers(list.Items[i].Name) {
				visit(&list.Items[i])
			}
		}
	})
}

// EachPod visits the pods in a scope's namespaces.
func (c *Connection) EachPod(ctx context.Context, scope Scope, visit func(*corev1.Pod)) error {
	return eachPage(ctx, c, scope, "pods", func(list *corev1.PodList) {
		// A pod that is kept must not keep its whole page.
		for _, pod := range list.Items {
			visit(&pod)
		}
	})
}

// eachPage spares the API server one answer that holds every store in the cluster.
func eachPage[List any, Pointer interface {
	*List
	client.ObjectList
}](ctx context.Context, c *Connection, scope Scope, kind string, visit func(Pointer)) error {
	const pageSize = 200
	namespace := c.Namespace
	if scope.AllNamespaces {
		namespace = ""
	}
	for next := ""; ; {
		list := Pointer(new(List))
		if err := c.List(ctx, list, client.InNamespace(namespace), client.Limit(pageSize), client.Continue(next)); err != nil {
			return fmt.Errorf("listing %s: %w", kind, err)
		}
		visit(list)
		if next = list.GetContinue(); next == "" {
			return nil
		}
	}
}
