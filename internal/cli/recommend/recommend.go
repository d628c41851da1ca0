// Package recommend is the command that prints sizes for people and for other engines.
package recommend

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/cli/kube"
	"snug.dev/snug/internal/cli/traceutil"
	"snug.dev/snug/internal/cluster"
	"snug.dev/snug/internal/eval/replay"
	"snug.dev/snug/internal/profiles"
	"snug.dev/snug/internal/sizing"
	"snug.dev/snug/internal/trace"
	"snug.dev/snug/internal/warmstart"
)

// The formats of engines' settings.
const (
	nextflow   cmdutil.Format = "nextflow"
	snakemake  cmdutil.Format = "snakemake"
	snakemake7 cmdutil.Format = "snakemake-7"
)

// fewObservations is the number below which sizes come with a warning.
const fewObservations = 5

type options struct {
	streams cmdutil.Streams
	cluster kube.Cluster
	format  cmdutil.Format
	reading trace.Options
}

// NewCommand returns "snug recommend".
func NewCommand(streams cmdutil.Streams) *cobra.Command {
	o := &options{streams: streams}
	cmd := &cobra.Command{
		Use:   "recommend (FILE... | APPLICATION)",
		Short: "Print sizes as a table, or as Nextflow or Snakemake settings",
		Long: `Print the sizes that snug would choose, from traces or from an application in the cluster.
A name that is no file's, or that comes with -n, is an application, and its rule set applies.

Sizes suit the largest input seen, and allow four attempts. Each gets more than the last, and
the fourth no less than was declared. A profile needs Snakemake 8 or later: for version 7,
-o snakemake-7 prints a file to include at the end of the Snakefile.`,
		Example: `  snug recommend trace.txt
  snug recommend trace.txt -o nextflow > snug.config
  snug recommend benchmarks/ -o snakemake > profiles/snug/config.yaml
  snug recommend rnaseq -n genomics -o json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return cmdutil.UsageError(errors.New("name a trace file, a folder of them, or an application"))
			}
			read := o.fromFiles
			if kube.NamesApplication(cmd, args) {
				read = o.fromCluster
			}
			apps, err := read(cmd.Context(), args)
			if err != nil {
				return err
			}
			return o.print(apps)
		},
	}
	o.cluster.AddNamespacedFlags(cmd)
	o.reading.AddFlags(cmd.Flags())
	cmdutil.AddFormatFlag(cmd, &o.format, nextflow, snakemake, snakemake7)
	return cmd
}

func (o *options) fromFiles(ctx context.Context, files []string) ([]application, error) {
	traces, err := traceutil.Read(ctx, o.streams, files, o.reading)
	if err != nil {
		return nil, err
	}
	var apps []application
	for _, app := range replay.Applications(traces) {
		learned, err := warmstart.FromRecords(ctx, app.Records)
		if err != nil {
			return nil, err
		}
		apps = append(apps, application{Name: app.Name, Synthetic: app.Synthetic, TaskTypes: sizesOf(learned, &sizing.Policy{})})
	}
	return apps, nil
}

func (o *options) fromCluster(ctx context.Context, names []string) ([]application, error) {
	c, opened, err := o.cluster.ConnectToApplication(ctx, o.streams, names[0])
	if err != nil {
		return nil, err
	}
	ruleSet, err := c.RuleSet(ctx, names[0])
	if err != nil {
		return nil, err
	}
	types := sizesOf(profiles.Learned(opened), cluster.PolicyOf(&ruleSet.Spec))
	return []application{{Name: names[0], TaskTypes: types, labelled: true}}, nil
}

func (o *options) print(apps []application) error {
	var names, doubtful []string
	var sized int
	for _, app := range apps {
		names, sized = append(names, app.Name), sized+len(app.TaskTypes)
		for _, s := range app.TaskTypes {
			if s.Observations < fewObservations {
				doubtful = append(doubtful, s.Name)
			}
		}
	}
	if sized == 0 {
		return errors.New("there is nothing to recommend: no task that succeeded has its memory, CPU or disk measured, and too few are timed")
	}
	if len(doubtful) > 0 {
		o.streams.Warnf("fewer than %d observations stand behind: %s", fewObservations, cmdutil.FirstFew(doubtful))
	}
	var text string
	switch {
	case o.format == cmdutil.Table:
		return writeTable(o.streams.Out, apps)
	case o.format == cmdutil.JSON:
		return cmdutil.WriteJSON(o.streams.Out, result{apps})
	case len(apps) > 1:
		return fmt.Errorf("settings are for one application, but the traces hold %d: %s", len(apps), cmdutil.FirstFew(names))
	case o.format == nextflow:
		text = nextflowConfig(o.keepNameable(apps[0], func(name string) bool { return name != "" }))
	case o.format == snakemake:
		text = snakemakeProfile(o.keepNameable(apps[0], ruleName.MatchString))
	default:
		text = snakemakeInclude(o.keepNameable(apps[0], ruleName.MatchString))
	}
	_, err := io.WriteString(o.streams.Out, text)
	return err
}

type result struct {
	Applications []application `json:"applications"`
}

// keepNameable leaves out the task types that an engine's settings could not refer to.
func (o *options) keepNameable(app application, nameable func(string) bool) application {
	var kept []sizes
	for _, s := range app.TaskTypes {
		if nameable(s.Name) {
			kept = append(kept, s)
		} else {
			o.streams.Warnf("the task type %.80q is left out, as the engine's settings cannot name it", s.Name)
		}
	}
	app.TaskTypes = kept
	return app
}
