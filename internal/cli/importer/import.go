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
	"strconv"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/internal/backup"
	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/cli/kube"
	"snug.dev/snug/internal/engines"
	"snug.dev/snug/internal/trace"
)

type options struct {
	streams           cmdutil.Streams
	cluster           kube.Cluster
	format            cmdutil.Format
	reading           trace.Options
	application       string
	dryRun, overwrite bool
}

// NewCommand returns "snug import".
func NewCommand(streams cmdutil.Streams) *cobra.Command {
	o := &options{streams: streams}
	cmd := &cobra.Command{
		Use:   "import (TRACE... | BACKUP)",
		Short: "Warm TaskProfiles from traces, or restore a backup",
		Long: `Learn from traces of earlier runs, so that the first run in the cluster is already sized.
A task counts once, however often its file is imported, renamed or extended.

Given a file from "snug export", restore it: to the namespaces that it names, or with -n
to another. An object that differs from the backup is kept unless --overwrite is given.`,
		Example: `  snug import trace.txt --application rnaseq --dry-run
  snug import benchmarks/ --application variants
  snug import snug.json.gz`,
		Args: cmdutil.Args(cobra.MinimumNArgs(1)),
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
	cmdutil.AddFormatFlag(cmd, &o.format)
	cmd.Flags().StringVar(&o.application, "application", "", "the application that the traces belong to, or the only one to restore")
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "show what would change, and change nothing")
	cmd.Flags().BoolVar(&o.overwrite, "overwrite", false, "replace objects that differ from the backup, losing what was learned since")
	return cmd
}

// outcome is what became of one object.
type outcome string

const (
	created   outcome = "created"
	updated   outcome = "updated"
	unchanged outcome = "unchanged"
	replaced  outcome = "replaced"
	// kept and failed come with a reason.
	kept   outcome = "kept"
	failed outcome = "failed"
)

type change struct {
	Kind      string  `json:"kind"`
	Namespace string  `json:"namespace"`
	Name      string  `json:"name"`
	TaskType  string  `json:"taskType,omitempty"`
	Outcome   outcome `json:"outcome"`
	// Imported counts observations, and Repeated those that were there already.
	Imported int64  `json:"imported"`
	Repeated int64  `json:"repeated"`
	Reason   string `json:"reason,omitempty"`
}

type result struct {
	DryRun  bool     `json:"dryRun"`
	Changes []change `json:"changes"`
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
	default:
		changes, err = o.learn(ctx, paths)
	}
	if len(changes) == 0 {
		return err
	}
	return cmp.Or(err, o.print(changes), o.verdict(changes))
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

func (o *options) print(changes []change) error {
	if o.format == cmdutil.JSON {
		return cmdutil.WriteJSON(o.streams.Out, result{o.dryRun, changes})
	}
	rows := make([][]string, len(changes))
	for i, c := range changes {
		rows[i] = []string{
			c.Namespace, c.Kind, c.Name, cmp.Or(c.TaskType, cmdutil.None),
			strconv.FormatInt(c.Imported, 10), strconv.FormatInt(c.Repeated, 10), string(c.Outcome),
		}
	}
	return cmdutil.WriteTable(o.streams.Out, []string{"NAMESPACE", "KIND", "NAME", "TASK TYPE", "IMPORTED", "REPEATED", "OUTCOME"}, rows)
}

func (o *options) verdict(changes []change) error {
	if o.dryRun {
		o.streams.Notef("This was a dry run: nothing was changed.")
	}
	var left int
	for _, c := range changes {
		if c.Reason != "" {
			o.streams.Warnf("%s %s/%s: %s", c.Kind, c.Namespace, c.Name, c.Reason)
			left++
		}
	}
	if left > 0 {
		return fmt.Errorf("%d of %s could not be imported", left, cmdutil.Count(len(changes), "object"))
	}
	return nil
}

// patience outlasts an operator that writes the same profile several times a second.
var patience = wait.Backoff{Steps: 40, Duration: 20 * time.Millisecond, Factor: 1.1, Jitter: 1}

// againIfRaced repeats a read and a write until nobody else has written in between.
func againIfRaced(readAndWrite func() error) error {
	return retry.OnError(patience, func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }, readAndWrite)
}

// save creates an object, or updates the version that was read. The API server also checks a dry run.
func (o *options) save(ctx context.Context, c client.Client, object client.Object) error {
	if o.dryRun {
		c = client.NewDryRunClient(c)
	}
	if object.GetResourceVersion() == "" {
		return c.Create(ctx, object)
	}
	return c.Update(ctx, object)
}

// note records an error that concerns one object, and returns any that would meet the others too.
func (c *change) note(err error) error {
	switch _, damaged := errors.AsType[unreadable](err); {
	case err == nil:
		return nil
	case damaged || apierrors.IsInvalid(err) || apierrors.IsNotFound(err) || apierrors.IsConflict(err):
		c.Outcome, c.Reason = failed, err.Error()
		return nil
	}
	return fmt.Errorf("importing %s %s/%s: %w", c.Kind, c.Namespace, c.Name, err)
}

// unreadable marks an error in a TaskProfile's own content.
type unreadable struct{ error }
