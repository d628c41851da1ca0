// Package convert is the command that turns any trace into native CSV.
package convert

import (
	"context"

	"github.com/spf13/cobra"

	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/cli/traceutil"
	"snug.dev/snug/internal/trace"
)

type options struct {
	streams     cmdutil.Streams
	paths       []string
	read        trace.Options
	application string
}

// NewCommand returns the convert command.
func NewCommand(streams cmdutil.Streams) *cobra.Command {
	o := options{streams: streams}
	cmd := &cobra.Command{
		Use:   "convert FILE...",
		Short: "Turn traces into one native CSV table",
		Long: `Turn traces into one native CSV table on standard output.

The format is found from the content: native CSV, WfFormat, a Nextflow trace,
Snakemake benchmarks, SWF, Slurm sacct, PBS accounting or BOINC results, packed
with gzip or bzip2 or not. A folder stands for the files in it, and - for standard
input. Nothing is written unless every file reads.`,
		Example: `  snug convert trace.txt > trace.csv
  snug convert --application rnaseq benchmarks/ > rnaseq.csv
  sacct --parsable2 -S 2025-01-01 -o JobID,JobName,User,Submit,Start,Elapsed,State,ReqMem,MaxRSS | snug convert -
  snug convert jobs.csv --column type=tool --column peak_memory_bytes=mem:MiB`,
		Args: cmdutil.Args(cobra.MinimumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.paths = args
			return run(cmd.Context(), o)
		},
	}
	o.read.AddFlags(cmd.Flags())
	cmd.Flags().StringVar(&o.application, "application", "", "the application of rows that have none")
	return cmd
}

func run(ctx context.Context, o options) error {
	traces, err := traceutil.Read(ctx, o.streams, o.paths, o.read)
	if err != nil {
		return err
	}
	for _, t := range traces {
		for i := range t.Records {
			if r := &t.Records[i]; r.Application == "" {
				r.Application = o.application
			}
		}
	}
	return trace.WriteCSV(o.streams.Out, traces...)
}
