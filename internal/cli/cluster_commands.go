package cli

import (
	"github.com/spf13/cobra"

	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/cli/manager"
)

func clusterCommands(streams cmdutil.Streams) []*cobra.Command {
	return []*cobra.Command{manager.NewCommand(streams)}
}
