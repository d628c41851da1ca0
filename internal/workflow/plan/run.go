package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/packed"
	"snug.dev/snug/internal/workflow/graph"
	"snug.dev/snug/internal/workflow/indexset"
	"snug.dev/snug/internal/workflow/pods"
)

// Run is a Workflow for the length of one pass.
type Run struct {
	seen    Seen
	spec    *v1alpha1.WorkflowSpec
	status  *v1alpha1.WorkflowStatus
	factory pods.Factory
	// tasks is in the graph's order. It is empty if the Workflow is held.
	tasks []*task
	// invalid says that the spec has a mistake, so no task may start.
	invalid bool
	// pruner is the pod that removes the files of instances that lost.
	pruner *corev1.Pod

	samples []pods.Sample
	stall   *Stall
	next    Next
}

// Open reads a Workflow's status and pods.
func Open(seen Seen) *Run {
	// The Workflow's copy shares the spec, which can be large, and has a status of its own.
	wf := *seen.Workflow
	wf.Status = *wf.Status.DeepCopy()
	r := &Run{
		seen: seen, spec: &wf.Spec, status: &wf.Status,
		factory: pods.Factory{Workflow: &wf, Image: seen.Image, Limits: seen.Limits},
	}
	if !r.openGraph() {
		r.untrackStrays()
		return r
	}
	r.next.MarkStarted = wf.Annotations[v1alpha1.AnnotationStarted] == ""
	r.checkWorkspace()
	r.readPods()
	return r
}

// openGraph reports false if the Workflow is held.
func (r *Run) openGraph() bool {
	g, err := graph.Compile(r.spec)
	if err != nil {
		r.stalled(v1alpha1.ReasonInvalidSpec, "%v", err)
		r.invalid = true
		// Pods that are under way are still recorded, or their finalizers would hold up a node's drain.
		if g, err = graph.Resolve(r.spec); err != nil || r.status.StartTime == nil {
			return false
		}
	}
	if r.status.StartTime == nil && !r.start(g) {
		return false
	}
	if r.tasks, err = openTasks(g, r.status.Tasks); err != nil {
		r.stalled(v1alpha1.ReasonDamagedStatus, "status.tasks cannot be read (%v): create a new Workflow", err)
	}
	return err == nil
}

// untrackStrays spares the pods of an earlier Workflow of this name from waiting for one that is held.
func (r *Run) untrackStrays() {
	for i := range r.seen.Pods {
		if pod := &r.seen.Pods[i]; !metav1.IsControlledBy(pod, r.seen.Workflow) {
			r.next.Untrack = append(r.next.Untrack, UntrackStray(pod))
		}
	}
}

func (r *Run) readPods() {
	byName := make(map[string]*task, len(r.tasks))
	for _, t := range r.tasks {
		byName[t.Name] = t
	}
	for i := range r.seen.Pods {
		pod := &r.seen.Pods[i]
		if r.isPruner(pod) {
			r.pruner = pod
			continue
		}
		id, ours := pods.IDOf(r.seen.Workflow, pod)
		t := byName[id.Task]
		if !ours || t == nil || id.Index >= maxItems {
			r.next.Untrack = append(r.next.Untrack, UntrackStray(pod))
			continue
		}
		// Without its note a pod can still be judged. It is taken to have snug's size, which is the safe side.
		note, err := pods.NoteOf(pod)
		if err != nil || note.TaskType != t.Template.Name {
			note = r.noteOf(t)
			note.Resizable = true
		}
		it := t.item(id.Index)
		it.attempts = append(it.attempts, &attempt{Attempt: pods.Read(pod, note, v1alpha1.TaskContainer, r.seen.Now), number: id.Number})
	}
}

// UntrackStray lets go of a tracked pod that belongs to no present Workflow. It is deleted
// only if snug made it and it is of no more use: its Workflow is gone, or it can never start.
func UntrackStray(pod *corev1.Pod) Untrack {
	return Untrack{Pod: pod, Keep: !pods.OwnedByWorkflow(pod) && !pods.Gated(pod)}
}

func (r *Run) noteOf(t *task) pods.Note {
	if t.note == nil {
		t.note = new(r.factory.Note(t.Template))
	}
	return *t.note
}

// stalled records the first problem of the pass.
func (r *Run) stalled(reason, format string, args ...any) {
	if r.stall == nil {
		r.stall = &Stall{reason, fmt.Sprintf(format, args...)}
	}
}

// due reports whether a moment has come. If not, it asks for a pass when it does.
func (r *Run) due(at time.Time) bool {
	wait := at.Sub(r.seen.Now)
	if wait > 0 && (r.next.WakeAfter == 0 || wait < r.next.WakeAfter) {
		r.next.WakeAfter = wait
	}
	return wait <= 0
}

func openTasks(g graph.Graph, statuses []v1alpha1.TaskStatus) ([]*task, error) {
	if len(statuses) != len(g) {
		return nil, fmt.Errorf("it has %d tasks and the spec has %d", len(statuses), len(g))
	}
	byName := make(map[string]*v1alpha1.TaskStatus, len(g))
	for i := range statuses {
		byName[statuses[i].Name] = &statuses[i]
	}
	tasks := make([]*task, len(g))
	for i, node := range g {
		t := &task{Task: node, status: byName[node.Name], items: map[int]*item{}, all: tasks}
		if t.status == nil {
			return nil, fmt.Errorf("task %s is missing", node.Name)
		}
		if err := t.load(); err != nil {
			return nil, fmt.Errorf("task %s: %w", node.Name, err)
		}
		tasks[i] = t
	}
	return tasks, nil
}

// load decodes the task's record. save is its inverse.
func (t *task) load() error {
	var errs [4]error
	t.succeeded, errs[0] = indexset.Parse(t.status.SucceededIndexes)
	t.loweredQuorum, errs[1] = indexset.Parse(t.status.LoweredQuorumIndexes)
	t.winners, errs[2] = packed.Decode(t.status.Winners)
	t.outputSizes, errs[3] = packed.Decode(t.status.OutputSizes)
	for _, record := range t.status.Retried {
		ended, err := indexset.Parse(record.Ended)
		if err != nil || record.Index < 0 {
			return cmp.Or(err, errors.New("an index is negative"))
		}
		it := t.item(int(record.Index))
		it.record, it.ended = record, ended
	}
	return errors.Join(errs[:]...)
}

func (t *task) save() {
	t.status.SucceededIndexes, t.status.LoweredQuorumIndexes = t.succeeded.String(), t.loweredQuorum.String()
	if t.tablesChanged {
		t.status.Winners, t.status.OutputSizes = t.winners.Encode(), t.outputSizes.Encode()
	}
	t.status.Retried = nil
	for _, it := range t.itemsInOrder() {
		it.record.Ended = it.ended.String()
		if it.hasHistory() && !t.succeeded.Has(it.index) {
			t.status.Retried = append(t.status.Retried, it.record)
		}
	}
}

func (t *task) itemsInOrder() []*item {
	return slices.SortedFunc(maps.Values(t.items), func(a, b *item) int { return cmp.Compare(a.index, b.index) })
}
