// Package profile implements snug profile.
package profile

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/cli/traceutil"
	"snug.dev/snug/internal/replay"
	"snug.dev/snug/internal/trace"
)

type options struct {
	streams   cmdutil.Streams
	files     []string
	reading   trace.Options
	threshold float64
	format    cmdutil.Format
}

// NewCommand returns the profile command.
func NewCommand(streams cmdutil.Streams) *cobra.Command {
	opts := options{streams: streams}
	cmd := &cobra.Command{
		Use:   "profile FILE...",
		Short: "Show what each task type uses, and how that follows its input size",
		Long: `Show each task type's mean use and its spread, how each target correlates with
input size, the clusters that the regression tree finds, and its rules in words.
Runs of one application are profiled together.`,
		Example: `  # All the runs in a folder
  snug profile runs/

  # A Nextflow trace, as JSON
  snug profile trace.txt -o json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if opts.files = args; len(args) == 0 {
				return cmdutil.UsageError(errors.New("name a trace file or a folder of them"))
			}
			if err := traceutil.ValidateThreshold(opts.threshold); err != nil {
				return cmdutil.UsageError(err)
			}
			return run(cmd.Context(), opts)
		},
	}
	opts.reading.AddFlags(cmd.Flags())
	traceutil.AddThresholdFlag(cmd, &opts.threshold)
	cmdutil.AddFormatFlag(cmd, &opts.format)
	return cmd
}

// application is the history of one application, wherever it comes from, and its tables.
type application struct {
	Name      string         `json:"application"`
	Synthetic bool           `json:"synthetic"`
	Tables    []replay.Table `json:"tables"`
	types     []replay.TaskType
}

type result struct {
	Applications []application `json:"applications"`
}

func run(ctx context.Context, opts options) error {
	apps, err := fromFiles(ctx, opts)
	if err != nil {
		return err
	}
	sections := make([]traceutil.Section, len(apps))
	for i := range apps {
		app := &apps[i]
		if app.Tables, err = replay.Characterise(ctx, app.types, opts.threshold); err != nil {
			return err
		}
		sections[i] = traceutil.Section{Heading: replay.Label(app.Name, app.Synthetic), Tables: app.Tables}
	}
	if opts.format == cmdutil.JSON {
		return cmdutil.WriteJSON(opts.streams.Out, result{apps})
	}
	return traceutil.WriteSections(opts.streams.Out, sections)
}

func fromFiles(ctx context.Context, opts options) ([]application, error) {
	traces, err := traceutil.Read(ctx, opts.streams, opts.files, opts.reading)
	if err != nil {
		return nil, err
	}
	apps := []application{}
	for _, app := range replay.Applications(traces) {
		apps = append(apps, application{Name: app.Name, Synthetic: app.Synthetic, types: app.TaskTypes()})
	}
	return apps, nil
}
