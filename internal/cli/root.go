// Package cli puts snug's commands together.
package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"snug.dev/snug/internal/cli/cmdutil"
)

// Main runs the command line and returns its exit code.
func Main(ctx context.Context, args []string, streams cmdutil.Streams) int {
	root := newRoot(streams)
	root.SetArgs(args[1:])
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return cmdutil.ExitOK
	}
	if ctx.Err() != nil {
		return cmdutil.ExitInterrupted
	}
	exit, ok := errors.AsType[*cmdutil.ExitError](err)
	if !ok {
		exit = &cmdutil.ExitError{Code: cmdutil.ExitFailure, Err: err}
	}
	if exit.Err != nil {
		_, _ = fmt.Fprintf(streams.Err, "snug: %v\n", err)
		if exit.Code == cmdutil.ExitUsage {
			_, _ = fmt.Fprintf(streams.Err, "See '%s --help'.\n", cmd.CommandPath())
		}
	}
	return exit.Code
}

func newRoot(streams cmdutil.Streams) *cobra.Command {
	root := &cobra.Command{
		Use:           "snug",
		Short:         "Size workflow tasks from what earlier tasks used",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return cmdutil.UsageError(err) })
	root.AddCommand(clusterCommands(streams)...)
	root.AddCommand(evaluationCommands(streams)...)
	root.AddCommand(traceCommands(streams)...)
	return root
}
