package cli

import (
	"github.com/spf13/cobra"

	"snug.dev/snug/internal/cli/cleanup"
	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/cli/cp"
	"snug.dev/snug/internal/cli/explain"
	"snug.dev/snug/internal/cli/export"
	"snug.dev/snug/internal/cli/importer"
	"snug.dev/snug/internal/cli/logs"
	"snug.dev/snug/internal/cli/manager"
	"snug.dev/snug/internal/cli/recommend"
	"snug.dev/snug/internal/cli/report"
	"snug.dev/snug/internal/cli/retry"
	"snug.dev/snug/internal/cli/run"
	"snug.dev/snug/internal/cli/watch"
	"snug.dev/snug/internal/cli/webhook"
)

func workflowCommands(streams cmdutil.Streams) []*cobra.Command {
	return []*cobra.Command{
		run.NewCommand(streams),
		watch.NewCommand(streams),
		logs.NewCommand(streams),
		retry.NewCommand(streams),
		cp.NewCommand(streams),
	}
}

func applicationCommands(streams cmdutil.Streams) []*cobra.Command {
	return []*cobra.Command{
		explain.NewCommand(streams),
		report.NewCommand(streams),
		recommend.NewCommand(streams),
		importer.NewCommand(streams),
		export.NewCommand(streams),
	}
}

func operatorCommands(streams cmdutil.Streams) []*cobra.Command {
	return []*cobra.Command{
		manager.NewCommand(streams),
		webhook.NewCommand(streams),
		cleanup.NewCommand(streams),
	}
}
