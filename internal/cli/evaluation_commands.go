package cli

import (
	"github.com/spf13/cobra"

	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/cli/eval"
	"snug.dev/snug/internal/cli/profile"
)

func evaluationCommands(streams cmdutil.Streams) []*cobra.Command {
	return []*cobra.Command{eval.NewCommand(streams), profile.NewCommand(streams)}
}
