// Package retry is the command that runs a Workflow's failed tasks again.
package retry

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/cli/kube"
	"snug.dev/snug/internal/cli/watch"
)

type options struct {
	watch.Options
	cluster kube.Cluster
}

// NewCommand returns "snug retry".
func NewCommand(streams cmdutil.Streams) *cobra.Command {
	o := &options{Options: watch.Options{Streams: streams}}
	cmd := &cobra.Command{
		Use:   "retry WORKFLOW",
		Short: "Run a Workflow's failed tasks again",
		Long: `Run a Workflow's failed tasks again, and then those that wait for them. Tasks that
succeeded are not repeated. A template or a parameter may be corrected first.`,
		Example: `  kubectl edit snugwf align-m4q9d
  snug retry align-m4q9d --watch`,
		Args:              cmdutil.Args(cobra.ExactArgs(1)),
		ValidArgsFunction: o.cluster.Complete(kube.WorkflowNames),
		RunE:              func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args[0]) },
	}
	o.cluster.AddNamespacedFlags(cmd)
	cmdutil.AddFormatFlag(cmd, &o.Format)
	cmd.Flags().BoolVarP(&o.Follow, "watch", "w", false, "follow the run to its end, and exit with 3 if it fails")
	return cmd
}

func (o *options) run(ctx context.Context, name string) error {
	c, wf, err := o.cluster.ConnectTo(ctx, name)
	if err != nil {
		return err
	}
	if err := checkRetryable(wf); err != nil {
		return err
	}
	// Counting from the status makes a repeated request the same request.
	patch := fmt.Appendf(nil, `{"metadata":{"uid":%q},"spec":{"retryRound":%d}}`, wf.UID, max(wf.Spec.RetryRound, wf.Status.RetryRound+1))
	if err := c.Patch(ctx, wf, client.RawPatch(types.MergePatchType, patch)); err != nil {
		return fmt.Errorf("raising spec.retryRound: %w", err)
	}
	return watch.Show(ctx, c, wf, o.Options)
}

func checkRetryable(wf *v1alpha1.Workflow) error {
	end := meta.FindStatusCondition(wf.Status.Conditions, v1alpha1.ConditionSucceeded)
	switch {
	case wf.Status.Phase == v1alpha1.PhaseSucceeded:
		return fmt.Errorf("%s has succeeded, so there is nothing to retry", wf.Name)
	case end != nil && end.Reason == v1alpha1.ReasonTooManyItems:
		return fmt.Errorf("%s would fail again: %s", wf.Name, end.Message)
	case wf.Status.Phase != v1alpha1.PhaseFailed && len(wf.Status.Failures) == 0:
		return fmt.Errorf("no task of %s has failed, so there is nothing to retry", wf.Name)
	}
	return nil
}
