// Package importer is the command that fills TaskProfiles from traces and restores backups.
package importer

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"snug.dev/snug/internal/backup"
	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/cli/kube"
	"snug.dev/snug/internal/cli/promutil"
	"snug.dev/snug/internal/engines"
	"snug.dev/snug/internal/trace"
)

type options struct {
	streams           cmdutil.Streams
	cluster           kube.Cluster
	format            cmdutil.Format
	reading           trace.Options
	source            promutil.Source
	application       string
	dryRun, overwrite bool
}

// NewCommand returns "snug import".
func NewCommand(streams cmdutil.Streams) *cobra.Command {
	o := &options{streams: streams}
	cmd := &cobra.Command{
		Use:   "import (TRACE... | BACKUP | --prometheus SERVER)",
		Short: "Warm TaskProfiles from traces or Prometheus, or restore a backup",
		Long: `Learn from traces of earlier runs, so that the first run in the cluster is already sized.
A task counts once, however often its file is imported, renamed or extended.
With --prometheus, learn from the batch pods that "snug scan" finds in the namespace.

Given a file from "snug export", restore it: to the namespaces that it names, or with -n
to another. An object that differs from the backup is kept unless --overwrite is given.`,
		Example: `  snug import trace.txt --application rnaseq --dry-run
  snug import benchmarks/ --application variants
  snug import --prometheus auto -n pipelines
  snug import snug.json.gz`,
		Args: cmdutil.Args(o.source.OrFiles()),
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.application != "" && len(validation.IsDNS1123Label(o.application)) > 0 {
				return cmdutil.UsageError(fmt.Errorf("--application takes up to 63 lower-case letters, digits and hyphens; a pipeline named %q has the application %s",
					o.application, engines.Application(o.application)))
			}
			return o.run(cmd.Context(), args)
		},
	}
	o.cluster.AddNamespacedFlags(cmd)
	o.reading.AddFlags(cmd.Flags())
	o.source.AddFlags(cmd, &o.cluster, "")
	cmdutil.AddFormatFlag(cmd, &o.format)
	cmd.Flags().StringVar(&o.application, "application", "", "the application that the traces belong to, or the only one to restore")
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "show what would change, and change nothing")
	cmd.Flags().BoolVar(&o.overwrite, "overwrite", false, "replace objects that differ from the backup, losing what was learned since")
	return cmd
}

func (o *options) run(ctx context.Context, paths []string) error {
	stdin := bufio.NewReaderSize(o.streams.In, backup.HeadBytes)
	o.streams.In = stdin
	var changes []change
	var err error
	switch i := slices.IndexFunc(paths, func(path string) bool { return backup.Detect(headOf(path, stdin)) }); {
	case i >= 0 && len(paths) > 1:
		return cmdutil.UsageError(fmt.Errorf("%s is a backup, which must be imported alone", paths[i]))
	case i >= 0:
		changes, err = o.restore(ctx, paths[0])
	case o.overwrite:
		return cmdutil.UsageError(errors.New("--overwrite is for backups: traces only add to what has been learned"))
	case o.source.Given():
		changes, err = o.learnFromPrometheus(ctx)
	default:
		changes, err = o.learn(ctx, paths)
	}
	if len(changes) == 0 {
		return err
	}
	// What was done before an error is shown too.
	printErr := o.print(changes)
	return cmp.Or(err, printErr, o.reportFailures(changes))
}

// headOf leaves it to the trace reader to say what is wrong with a path. It does not open a pipe, which can be read only once.
func headOf(path string, stdin *bufio.Reader) []byte {
	if path == "-" {
		head, _ := stdin.Peek(backup.HeadBytes)
		return head
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, backup.HeadBytes))
	return head
}
