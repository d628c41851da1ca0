// Package manager is the command that runs the operator.
package manager

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	ctrl "sigs.k8s.io/controller-runtime"

	"snug.dev/snug/controllers"
	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/cli/daemon"
)

// NewCommand returns "snug manager".
func NewCommand(streams cmdutil.Streams) *cobra.Command {
	o := &daemon.Options{Streams: streams, Lease: "snug-manager"}
	cmd := &cobra.Command{
		Use:   "manager",
		Short: "Run the operator",
		Long:  "Run the operator, which runs Workflows and learns from their pods. Its Deployment starts this command.",
		Example: `  # Run it outside the cluster, with pods taking the probe from the image snug:dev
  snug manager --image snug:dev --health-probe-bind-address 0 --metrics-bind-address 0`,
		Args: cmdutil.Args(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error { return run(cmd.Context(), o) },
	}
	o.AddFlags(cmd)
	return cmd
}

func run(ctx context.Context, o *daemon.Options) error {
	return o.Run(ctx, controllers.ManagerOptions(), func(mgr ctrl.Manager) error {
		if err := controllers.Setup(ctx, mgr, o.Image); err != nil {
			return fmt.Errorf("setting up the controllers; are the CRDs installed? %w", err)
		}
		return nil
	})
}
