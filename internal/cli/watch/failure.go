package watch

import (
	"context"
	"fmt"
	"strconv"

	"k8s.io/apimachinery/pkg/api/meta"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/cli/kube"
	"snug.dev/snug/internal/cli/logs"
)

const (
	failuresWithLogs = 3
	logLinesShown    = 15
)

// showFailures names each task that failed and why, and says what to do next.
func showFailures(ctx context.Context, c *kube.Connection, wf *v1alpha1.Workflow, streams cmdutil.Streams) {
	failures := wf.Status.Failures
	if len(failures) == 0 {
		if end := meta.FindStatusCondition(wf.Status.Conditions, v1alpha1.ConditionSucceeded); end != nil {
			streams.Notef("The Workflow failed: %s", end.Message)
		}
		return
	}
	for i, failure := range failures {
		fmt.Fprintln(streams.Err)
		if failure.Item == "" {
			streams.Notef("Task %s failed: %s", failure.Task, failure.Message)
		} else {
			streams.Notef("Task %s failed on item %q: %s", failure.Task, failure.Item, failure.Message)
		}
		if i < failuresWithLogs {
			showLog(ctx, c, failure.Pod, streams)
		}
	}
	logsOfFirst := []string{"logs", wf.Name, failures[0].Task}
	if total := kube.TaskStatus(wf, failures[0].Task).Total; total != nil && *total > 1 {
		logsOfFirst = append(logsOfFirst, "--index", strconv.Itoa(int(failures[0].Index)))
	}
	fmt.Fprintln(streams.Err)
	streams.Notef("To see the whole log: %s", c.Suggest(logsOfFirst...))
	streams.Notef("To correct a template or a parameter: %s", c.SuggestKubectl("edit", "snugwf", wf.Name))
	streams.Notef("To run what failed again: %s", c.Suggest("retry", wf.Name))
}

func showLog(ctx context.Context, c *kube.Connection, pod string, streams cmdutil.Streams) {
	lines, err := logs.Tail(ctx, c, pod, logLinesShown)
	switch {
	case err != nil:
		streams.Notef("Its log cannot be read: %v", err)
	case len(lines) == 0:
		streams.Notef("Its log is empty (pod %s).", pod)
	default:
		streams.Notef("The end of its log (pod %s):", pod)
	}
	for _, line := range lines {
		fmt.Fprintln(streams.Err, "  |", line)
	}
}
