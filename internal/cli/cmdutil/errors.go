package cmdutil

import (
	"fmt"

	"github.com/spf13/cobra"
)

// Exit codes.
const (
	ExitOK = iota
	// ExitFailure means that the command could not do its job.
	ExitFailure
	// ExitUsage means a mistake in flags or arguments.
	ExitUsage
	// ExitWorkflowFailed means that the Workflow that was followed ended in failure.
	ExitWorkflowFailed
	// ExitInterrupted is what a shell reports after Ctrl-C.
	ExitInterrupted = 130
)

// ExitError ends a command with a chosen exit code. With no Err, nothing is printed.
type ExitError struct {
	Code int
	Err  error
}

func (e *ExitError) Error() string {
	if e.Err == nil {
		return fmt.Sprintf("exit status %d", e.Code)
	}
	return e.Err.Error()
}

func (e *ExitError) Unwrap() error { return e.Err }

// UsageError marks err as a mistake in flags or arguments.
func UsageError(err error) error { return &ExitError{Code: ExitUsage, Err: err} }

// Args turns a validator's complaints into usage errors, which name the arguments.
func Args(validate cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if err := validate(cmd, args); err != nil {
			return UsageError(fmt.Errorf("%w\nusage: %s", err, cmd.UseLine()))
		}
		return nil
	}
}
