package eval

import (
	"context"

	"github.com/spf13/cobra"

	"snug.dev/snug/internal/eval/replay"
	"snug.dev/snug/internal/trace"
)

// evaluation is one subcommand of eval.
type evaluation struct {
	kind                 replay.Kind
	short, long, example string
	// methods run by default. --method accepts them, and the extra ones.
	methods, extraMethods []string
	// predicted, if set, run by default when --predictions is given, so that the file has one row for each task.
	predicted []string
	// addFlags adds the evaluation's own flags. It is called both for its subcommand
	// and for eval itself, so no two evaluations may share a flag's name.
	addFlags func(*cobra.Command)
	// validate checks the values of those flags before any file is read. It is told of --paper.
	validate func(paper bool) error
	// fits returns nil, or says what the trace lacks for this evaluation.
	fits func(*trace.Trace) error
	// suits, if set, narrows fits for when the user has named no evaluation.
	suits func(*trace.Trace) error
	// run replays traces that all fit.
	run func(context.Context, []*trace.Trace, replay.Options) ([]replay.Result, error)
}

func evaluations() []evaluation {
	return []evaluation{sizingEvaluation(), workflowEvaluation(), walltimeEvaluation(), delaysEvaluation(), elasticEvaluation()}
}
