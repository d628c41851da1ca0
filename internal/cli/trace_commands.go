package cli

import (
	"github.com/spf13/cobra"

	"snug.dev/snug/internal/cli/cmdutil"
)

func traceCommands(cmdutil.Streams) []*cobra.Command { return nil }
