// Package export is the command that backs up what has been learned.
package export

import (
	"context"

	"github.com/spf13/cobra"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/backup"
	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/cli/kube"
	"snug.dev/snug/internal/profiles"
)

type options struct {
	streams cmdutil.Streams
	cluster kube.Cluster
	scope   kube.Scope
}

// NewCommand returns "snug export".
func NewCommand(streams cmdutil.Streams) *cobra.Command {
	o := &options{streams: streams}
	cmd := &cobra.Command{
		Use:   "export [APPLICATION]",
		Short: "Back up TaskProfiles and their rule sets",
		Long: `Write the TaskProfiles and rule sets of an application, a namespace or the cluster
to standard output, as JSON that "snug import" restores.`,
		Example: `  snug export rnaseq > rnaseq.json
  snug export -A | gzip > snug.json.gz`,
		Args:              cmdutil.Args(cobra.MaximumNArgs(1)),
		ValidArgsFunction: o.cluster.Complete(kube.ApplicationNames),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := o.scope.Complete(args); err != nil {
				return err
			}
			return o.run(cmd.Context())
		},
	}
	o.cluster.AddNamespacedFlags(cmd)
	o.scope.AddFlags(cmd)
	return cmd
}

func (o *options) run(ctx context.Context) error {
	c, err := o.cluster.Connect()
	if err != nil {
		return err
	}
	file := backup.New()
	err = c.EachRuleSet(ctx, o.scope, func(ruleSet *v1alpha1.EstimationRuleSet) {
		file.RuleSets = append(file.RuleSets, backup.ObjectOf(ruleSet.ObjectMeta, ruleSet.Spec))
	})
	if err != nil {
		return err
	}
	err = c.EachProfile(ctx, o.scope, func(tp *v1alpha1.TaskProfile) {
		if _, err := profiles.Decode(tp); err != nil {
			o.streams.Warnf("TaskProfile %s/%s is saved as it is, but cannot be read: %v", tp.Namespace, tp.Name, err)
		}
		file.Profiles = append(file.Profiles, backup.ObjectOf(tp.ObjectMeta, tp.Spec))
	})
	if err != nil {
		return err
	}
	if o.scope.Application != "" && len(file.RuleSets)+len(file.Profiles) == 0 {
		return c.UnknownApplication(ctx, o.scope.Application)
	}
	if err := cmdutil.WriteJSON(o.streams.Out, file); err != nil {
		return err
	}
	o.streams.Notef("Exported %s and %s.", cmdutil.Count(len(file.Profiles), "TaskProfile"), cmdutil.Count(len(file.RuleSets), "rule set"))
	return nil
}
