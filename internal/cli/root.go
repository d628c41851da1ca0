// Package cli puts snug's commands together.
package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/cli/cmdutil"
)

// grace is how long an interrupted command has to end by itself.
const grace = 400 * time.Millisecond

// Main runs the command line and returns its exit code. The daemons are the commands that run the controllers.
func Main(ctx context.Context, args []string, streams cmdutil.Streams, daemons ...*cobra.Command) int {
	root := newRoot(streams, daemons)
	if strings.HasPrefix(filepath.Base(args[0]), "kubectl-") {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl snug"}
		rewriteExamples(root)
	}
	root.SetArgs(args[1:])
	// A command may be deep in a calculation, or in a read that no context ends.
	var abandon <-chan time.Time
	done := make(chan int, 1)
	if cmd, _, err := root.Find(args[1:]); err == nil && cmd.Annotations[tidiesUp] == "" {
		timer := time.NewTimer(math.MaxInt64)
		defer context.AfterFunc(ctx, func() { timer.Reset(grace) })()
		abandon = timer.C
	}
	go func() { done <- execute(ctx, root, streams) }()
	select {
	case code := <-done:
		return code
	case <-abandon:
		return cmdutil.ExitInterrupted
	}
}

func execute(ctx context.Context, root *cobra.Command, streams cmdutil.Streams) int {
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return cmdutil.ExitOK
	case ctx.Err() != nil:
		return cmdutil.ExitInterrupted
	}
	return reportError(streams, cmd, err)
}

func reportError(streams cmdutil.Streams, cmd *cobra.Command, err error) int {
	exit, ok := errors.AsType[*cmdutil.ExitError](err)
	if !ok {
		exit = &cmdutil.ExitError{Code: cmdutil.ExitFailure, Err: err}
	}
	if exit.Err == nil {
		return exit.Code
	}
	if meta.IsNoMatchError(err) {
		err = fmt.Errorf("this cluster does not serve %s: install snug there, or choose another with --context", v1alpha1.GroupVersion)
	}
	prefix := "snug: "
	for line := range strings.SplitSeq(err.Error(), "\n") {
		streams.Notef("%s%s", prefix, line)
		prefix = "      "
	}
	_, unreachable := errors.AsType[*url.Error](err)
	switch {
	case exit.Code == cmdutil.ExitUsage:
		streams.Notef("See '%s --help'.", cmd.CommandPath())
	case unreachable:
		streams.Notef("The cluster does not answer. Check that it is running, and that --kubeconfig and --context name it.")
	}
	return exit.Code
}

func newRoot(streams cmdutil.Streams, daemons []*cobra.Command) *cobra.Command {
	root := &cobra.Command{
		Use:   "snug",
		Short: "Size workflow tasks from what earlier tasks used",
		Long: `snug measures every task of a pipeline, learns how its needs follow its input,
and sizes each pod just before it runs.

Exit codes: 0 done, 1 the command failed, 2 a mistake in flags or arguments,
3 the Workflow that was followed failed, 130 interrupted.`,
		Example: `  snug scan
  snug run wordcount.yaml --watch
  snug explain wordcount
  snug eval`,
		SilenceUsage:               true,
		SilenceErrors:              true,
		SuggestionsMinimumDistance: 2,
		PersistentPreRunE:          checkFlags,
	}
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return cmdutil.UsageError(err) })
	addCommands(root, streams, daemons)
	root.InitDefaultCompletionCmd()
	refuseUnknownCommands(root)
	return root
}

// checkFlags runs cobra's own checks early, to mark their complaints as usage errors.
func checkFlags(cmd *cobra.Command, _ []string) error {
	if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
		return cmdutil.UsageError(err)
	}
	return nil
}

// refuseUnknownCommands makes a misspelt command a usage error, where cobra might print help and succeed.
func refuseUnknownCommands(cmd *cobra.Command) {
	for _, child := range cmd.Commands() {
		refuseUnknownCommands(child)
	}
	if cmd.Runnable() {
		return
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		problem := fmt.Sprintf("unknown command %q", args[0])
		if similar := cmd.SuggestionsFor(args[0]); len(similar) > 0 {
			problem += "; did you mean " + strings.Join(similar, " or ") + "?"
		}
		return cmdutil.UsageError(errors.New(problem))
	}
}

var invocation = regexp.MustCompile(`(?m)(^\s*|\| |\$\()snug `)

// rewriteExamples has examples call the program by the name under which it was started.
func rewriteExamples(cmd *cobra.Command) {
	cmd.Example = invocation.ReplaceAllString(cmd.Example, "${1}"+cmd.Root().DisplayName()+" ")
	for _, child := range cmd.Commands() {
		rewriteExamples(child)
	}
}
