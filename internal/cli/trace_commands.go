package cli

import (
	"github.com/spf13/cobra"

	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/cli/convert"
	"snug.dev/snug/internal/cli/generate"
	"snug.dev/snug/internal/cli/record"
)

func traceCommands(streams cmdutil.Streams) []*cobra.Command {
	return []*cobra.Command{convert.NewCommand(streams), generate.NewCommand(streams), record.NewCommand(streams)}
}
