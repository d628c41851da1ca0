package run

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/cli/kube"
	"snug.dev/snug/internal/cluster"
	"snug.dev/snug/internal/cluster/live"
	"snug.dev/snug/internal/profiles"
	"snug.dev/snug/internal/sizing"
	"snug.dev/snug/internal/workflow/plan"
)

// estimate is the result of --dry-run. Tasks without history add nothing to its times and totals.
type estimate struct {
	Application  string         `json:"application"`
	Mode         v1alpha1.Mode  `json:"mode"`
	Tasks        []taskEstimate `json:"tasks"`
	CriticalPath []string       `json:"criticalPath"`
	// LatestMilliseconds is an upper bound on DurationMilliseconds.
	DurationMilliseconds int64           `json:"durationMilliseconds"`
	LatestMilliseconds   int64           `json:"latestMilliseconds"`
	MemoryMiBSeconds     v1alpha1.Totals `json:"memoryMiBSeconds"`
	OutputBytes          int64           `json:"outputBytes"`
}

type taskEstimate struct {
	Name     string `json:"name"`
	Template string `json:"template"`
	// Items is a guess unless ItemsKnown.
	Items      int  `json:"items"`
	ItemsKnown bool `json:"itemsKnown"`
	HasHistory bool `json:"hasHistory"`
	// Estimated is the mean over the items. Declared, Granted and Reason are for the item in the middle.
	Estimated v1alpha1.Needs `json:"estimated"`
	Declared  sizing.Grant   `json:"declared"`
	Granted   sizing.Grant   `json:"granted"`
	Reason    string         `json:"reason"`
	// FinishMilliseconds counts from the run's start.
	FinishMilliseconds int64 `json:"finishMilliseconds"`
}

func (o *options) preview(ctx context.Context, c *kube.Connection, r validated) (err error) {
	application := r.workflow.Spec.Application
	if r.ruleSet == nil {
		if r.ruleSet, err = c.RuleSet(ctx, application); err != nil {
			return err
		}
	}
	opened, err := c.Profiles(ctx, application)
	if err != nil {
		return err
	}
	for _, profile := range opened {
		if profile.Err != nil {
			o.streams.Warnf("TaskProfile %s: %v", profile.Object.Name, profile.Err)
		}
	}
	constraints, err := live.Constraints(ctx, c, c.Namespace)
	if err != nil {
		return err
	}
	preview, err := plan.Preview(r.workflow, r.ruleSet.Spec, constraints, profiles.Learned(opened))
	if err != nil {
		return err
	}
	e := estimateOf(preview)
	e.Application, e.Mode = application, r.ruleSet.Spec.Mode
	if o.format == cmdutil.JSON {
		return cmdutil.WriteJSON(o.streams.Out, e)
	}
	return e.write(o.streams.Out)
}

func estimateOf(preview plan.RunPreview) estimate {
	e := estimate{
		CriticalPath:         preview.CriticalPath,
		DurationMilliseconds: preview.Duration.Milliseconds(), LatestMilliseconds: preview.Latest.Milliseconds(),
	}
	for _, t := range preview.Tasks {
		e.Tasks = append(e.Tasks, taskEstimate{
			Name: t.Name, Template: t.Template, Items: t.Items, ItemsKnown: t.ItemsKnown, HasHistory: t.HasHistory,
			Estimated: t.Typical, Declared: t.Declared, Granted: t.Size.Grant, Reason: t.Size.Reason,
			FinishMilliseconds: t.Finish.Milliseconds(),
		})
		if !t.HasHistory {
			continue
		}
		// As in a Workflow's status, each item's time is rounded up to a whole second.
		seconds := float64(t.Items) * float64(max(1, sizing.Whole(float64(t.Typical.RuntimeMilliseconds)/1000)))
		area := func(bytes int64) int64 { return sizing.Whole(float64(bytes) / sizing.MiB * seconds) }
		memory := &e.MemoryMiBSeconds
		memory.Declared += area(t.Declared.Memory.Request)
		memory.Recommended += area(t.Size.Recommended.Memory.Request)
		memory.Reserved += area(t.Size.Grant.Memory.Request)
		memory.Used += area(cluster.Bytes(t.Typical.Memory))
		e.OutputBytes += sizing.Whole(float64(t.Items) * float64(cluster.Bytes(t.Typical.Output)))
	}
	return e
}

func (e estimate) write(w io.Writer) error {
	rows := make([][]string, len(e.Tasks))
	for i, t := range e.Tasks {
		rows[i] = t.row()
	}
	if err := cmdutil.WriteTable(w, []string{"TASK", "ITEMS", "INPUT", "DECLARED", "MEMORY", "CPU", "TIME", "DONE AFTER"}, rows); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "\n%s\n", strings.Join(e.summary(), "\n"))
	return err
}

func (t taskEstimate) row() []string {
	items, time, finish := strconv.Itoa(t.Items), "no history", cmdutil.None
	switch {
	case t.ItemsKnown:
	case t.HasHistory:
		items = "about " + items
	default:
		items = "?"
	}
	if t.HasHistory {
		time, finish = cmdutil.Milliseconds(t.Estimated.RuntimeMilliseconds), cmdutil.Milliseconds(t.FinishMilliseconds)
	} else if t.Items == 0 {
		time = cmdutil.None
	}
	return []string{
		t.Name, items, cmdutil.SizeOrNone(t.Estimated.Input),
		cmdutil.Amount(t.Declared.Memory.Request, cmdutil.Size), cmdutil.Amount(t.Granted.Memory.Request, cmdutil.Size),
		cmdutil.Amount(t.Granted.CPU.Request, cmdutil.Cores), time, finish,
	}
}

func (e estimate) summary() []string {
	var lines, unknown []string
	timed := false
	for _, t := range e.Tasks {
		if timed = timed || t.HasHistory; !t.HasHistory && t.Items > 0 {
			unknown = append(unknown, t.Name)
		}
	}
	if timed {
		lines = append(lines,
			"Sizes and times are those of a typical item.",
			"Critical path: "+strings.Join(e.CriticalPath, " -> "),
			fmt.Sprintf("Expected to take %s (at most %s), and to leave %s of output",
				cmdutil.Milliseconds(e.DurationMilliseconds), cmdutil.Milliseconds(e.LatestMilliseconds), cmdutil.Size(e.OutputBytes)),
			cmdutil.MemoryUsage(v1alpha1.Usage{MemoryMiBSeconds: e.MemoryMiBSeconds}))
	}
	switch {
	case !timed:
		lines = append(lines, fmt.Sprintf("No task has a history in the application %s, so there are no times or totals yet.", e.Application))
	case len(unknown) > 0:
		lines = append(lines, "These add nothing to the times and totals, as they have no history: "+strings.Join(unknown, ", "))
	}
	if e.Mode == v1alpha1.ModeRecommend {
		lines = append(lines, "The rule set only recommends, so every pod runs as declared.")
	}
	return append(lines, "Nothing was created.")
}
