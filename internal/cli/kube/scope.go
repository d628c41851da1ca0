package kube

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/profiles"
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

// UnknownApplication is the error for a name that has nothing behind it.
func (c *Connection) UnknownApplication(ctx context.Context, name string) error {
	return fmt.Errorf("nothing has been learned about %q in the namespace %s; its applications are: %s",
		name, c.Namespace, cmdutil.FirstFew(ApplicationNames(ctx, c, nil)))
}

// NamesApplication reports whether the arguments of a command that also takes
// files name an application: one fit name, which is no file's or comes with -n.
func NamesApplication(cmd *cobra.Command, args []string) bool {
	if len(args) != 1 || len(validation.IsDNS1123Label(args[0])) > 0 {
		return false
	}
	_, err := os.Stat(args[0])
	return err != nil || cmd.Flags().Changed("namespace")
}

// ConnectToApplication connects, and returns those of an application's profiles that can be read.
func (c *Cluster) ConnectToApplication(ctx context.Context, streams cmdutil.Streams, name string) (*Connection, []profiles.Opened, error) {
	connection, err := c.Connect()
	if err != nil {
		return nil, nil, fmt.Errorf("%q is no file, and cannot be looked up as an application: %w", name, err)
	}
	opened, err := connection.Profiles(ctx, name)
	if err != nil {
		return nil, nil, fmt.Errorf("looking up the application %s: %w", name, err)
	}
	var readable []profiles.Opened
	for _, o := range opened {
		if o.Err != nil {
			streams.Warnf("TaskProfile %s is left out: %v", o.Object.Name, o.Err)
		} else {
			readable = append(readable, o)
		}
	}
	if len(readable) == 0 {
		return nil, nil, connection.UnknownApplication(ctx, name)
	}
	return connection, readable, nil
}
