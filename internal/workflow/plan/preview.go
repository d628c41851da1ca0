package plan

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/cluster"
	"snug.dev/snug/internal/profiles"
	"snug.dev/snug/internal/sizing"
	"snug.dev/snug/internal/workflow/graph"
)

// RunPreview is what a Workflow that has not started is expected to do.
type RunPreview struct {
	// Tasks are in the graph's order.
	Tasks []TaskPreview
	// CriticalPath names the chain of tasks that takes longest.
	CriticalPath []string
	// Duration is the best guess, and Latest an upper bound. Tasks without history add nothing to them.
	Duration, Latest time.Duration
}

// TaskPreview is what is expected of one task.
type TaskPreview struct {
	Name, Template string
	// Items is a guess unless ItemsKnown.
	Items      int
	ItemsKnown bool
	// HasHistory is false if no task of this type has been timed.
	HasHistory bool
	// Typical is the mean over the items.
	Typical v1alpha1.Needs
	// Declared and Size are for the item in the middle.
	Declared sizing.Grant
	Size     sizing.Decision
	// Finish is the time from the run's start until the task's last item has ended.
	Finish time.Duration
}

// Preview plans a Workflow from its spec alone, with the code that would run it.
func Preview(wf *v1alpha1.Workflow, ruleSet v1alpha1.EstimationRuleSetSpec, constraints cluster.Constraints, learned profiles.Application) (RunPreview, error) {
	fresh := &v1alpha1.Workflow{Spec: wf.Spec}
	fresh.Spec.Suspend = false
	if fresh.Spec.Workspace != nil {
		// Whether the user's claim exists makes no difference to the estimates.
		fresh.Spec.Workspace = &v1alpha1.Workspace{Size: cluster.BytesQuantity(1)}
	}
	r := oracle{Open(Seen{Workflow: fresh, RuleSet: ruleSet, Constraints: constraints})}
	if len(r.tasks) == 0 {
		return RunPreview{}, errors.New(cmp.Or(r.stall, &Stall{Message: "spec.tasks is empty"}).Message)
	}
	if t := r.oversized(); t != nil {
		return RunPreview{}, errors.New(tooManyItems(t.Name))
	}
	r.learn(learned)
	r.lookAhead()
	line := r.timeline()
	preview := RunPreview{Duration: sizing.Seconds(line.total.likely), Latest: sizing.Seconds(line.total.latest)}
	for i, t := range r.tasks {
		o := t.outlook
		task := TaskPreview{
			Name: t.Name, Template: t.Template.Name, Items: o.items, HasHistory: o.hasHistory, Typical: o.typical,
			Declared: r.noteOf(t).Declared, Finish: sizing.Seconds(line.ends[i].likely),
		}
		_, task.ItemsKnown = t.total()
		if o.items > 0 {
			task.Size = t.sizer.Size(t.item(o.items / 2).request(r.describe(t, o.items/2)))
		}
		preview.Tasks = append(preview.Tasks, task)
	}
	preview.CriticalPath = r.criticalPath(line)
	return preview, nil
}

// criticalPath walks back from the task that ends last, each time to the parent that ends last.
func (r oracle) criticalPath(line timeline) []string {
	var candidates []*graph.Task
	for _, t := range r.tasks {
		candidates = append(candidates, t.Task)
	}
	var path []string
	for len(candidates) > 0 {
		last := slices.MaxFunc(candidates, func(a, b *graph.Task) int {
			return cmp.Or(cmp.Compare(line.ends[a.Position].likely, line.ends[b.Position].likely), cmp.Compare(a.Position, b.Position))
		})
		path, candidates = append(path, last.Name), last.Parents()
	}
	slices.Reverse(path)
	return path
}
