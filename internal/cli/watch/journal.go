package watch

import (
	"fmt"
	"io"
	"time"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/cli/cmdutil"
)

// progressInterval keeps a run of many items from flooding a log.
const progressInterval = 10 * time.Second

// journal writes one line for each change, and is for pipes and files.
type journal struct {
	out io.Writer

	// These are what was last written.
	tasks                            map[string]v1alpha1.Phase
	phase                            v1alpha1.Phase
	progress, trouble, interventions string
	progressAt, interventionsAt      time.Time
}

func (j *journal) show(v view) {
	status := v.workflow.Status
	if v.phase() != j.phase || status.Progress != j.progress && v.now.Sub(j.progressAt) >= progressInterval {
		j.phase, j.progress, j.progressAt = v.phase(), status.Progress, v.now
		line := v.headline()
		if forecast := v.forecast(); forecast != "" {
			line += ". " + forecast
		}
		j.write(v, line)
	}
	j.showTasks(v)
	if text := v.interventions(); text != j.interventions && v.now.Sub(j.interventionsAt) >= progressInterval {
		j.interventions, j.interventionsAt = text, v.now
		j.write(v, text)
	}
	if text := v.trouble(); text != j.trouble {
		j.trouble = text
		j.write(v, text)
	}
}

func (j *journal) showTasks(v view) {
	for _, t := range v.workflow.Status.Tasks {
		if j.tasks[t.Name] != t.Phase && t.Phase != v1alpha1.PhasePending {
			j.write(v, fmt.Sprintf("task %s: %s, %s", t.Name, t.Phase, progress(t)))
		}
		j.tasks[t.Name] = t.Phase
	}
}

func (j *journal) finish(v view) {
	if j.phase != "" {
		j.showTasks(v)
	}
	j.write(v, v.headline())
	for _, line := range append(taskTable(v.workflow.Status.Tasks, false), v.totals()...) {
		fmt.Fprintln(j.out, line)
	}
}

func (j *journal) write(v view, text string) {
	if text != "" {
		fmt.Fprintln(j.out, v.now.Format(time.RFC3339), cmdutil.Printable(text))
	}
}
