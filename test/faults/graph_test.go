package faults

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/cluster"
	"snug.dev/snug/internal/probe/protocol"
	"snug.dev/snug/internal/sizing"
	"snug.dev/snug/test/harness"
)

const (
	application    = "app"
	declaredMemory = 1024 * sizing.MiB
	brokenImage    = "work:1"
	correctedImage = "work:2"
	usualRuntime   = 3 * time.Second
	rightDigest    = "right"
)

// item names one index of a task.
type item struct {
	task  string
	index int
}

// run is a random Workflow, and what its programs do. It knows the graph without asking the product.
type run struct {
	spec  v1alpha1.WorkflowSpec
	tasks []*task
	// doomed always fails until its image is corrected. Every other item can succeed as declared.
	doomed *item
	// mishaps counts the failures and the wrong outputs of each item.
	mishaps map[item]int
}

type task struct {
	v1alpha1.Task
	template v1alpha1.Template
	// width is the number of across values in its items, and entries the number of files that it leaves.
	items, width, entries int
	source                *task
	barriers              []*task
	// fussy programs exit with an error when they are given less than was declared.
	fussy bool
}

func randomRun(d dice, mayVote bool) *run {
	r := &run{mishaps: map[item]int{}, spec: v1alpha1.WorkflowSpec{
		Application: application, Parallelism: pick[int32](d, 1, 3, 8),
		Workspace:     &v1alpha1.Workspace{Size: resource.NewQuantity(1<<30, resource.BinarySI)},
		FailurePolicy: pick(d, v1alpha1.FailurePolicyStop, v1alpha1.FailurePolicyContinue),
	}}
	if d.oneIn(6) {
		r.spec.TTLSecondsAfterFinished = new(pick[int32](d, 0, 60))
	}
	r.spec.Templates = []v1alpha1.Template{randomTemplate(d, "even", mayVote), randomTemplate(d, "odd", mayVote)}
	for i := range 2 + d.IntN(3) {
		t := r.randomTask(d, fmt.Sprint("t", i), r.spec.Templates[i%2])
		r.tasks, r.spec.Tasks = append(r.tasks, t), append(r.spec.Tasks, t.Task)
	}
	if t := pick(d, r.tasks...); d.oneIn(3) && t.items > 0 {
		r.doomed = &item{t.Name, d.IntN(t.items)}
	}
	return r
}

func randomTemplate(d dice, name string, mayVote bool) v1alpha1.Template {
	template := v1alpha1.Template{Name: name, Retries: d.Int32N(3), Container: v1alpha1.Container{Image: brokenImage, Command: []string{"work"}}}
	memory := corev1.ResourceList{corev1.ResourceMemory: *resource.NewQuantity(declaredMemory, resource.BinarySI)}
	template.Container.Resources = pick(d, v1alpha1.Resources{}, v1alpha1.Resources{Requests: memory}, v1alpha1.Resources{Limits: memory})
	switch kind := d.IntN(8); {
	case kind == 0 && mayVote:
		template.Replicas = 2
	case kind == 1 && mayVote:
		template.Replicas, template.Quorum, template.MinQuorum = 3, pick[int32](d, 2, 3), 2
	case kind <= 4:
		template.Idempotent = true
	}
	return template
}

func (r *run) randomTask(d dice, name string, template v1alpha1.Template) *task {
	t := &task{Task: v1alpha1.Task{Name: name, Template: template.Name}, template: template, items: 1, width: 1, entries: d.IntN(4), fussy: d.oneIn(5)}
	switch {
	case len(r.tasks) > 0 && !d.oneIn(3):
		t.follow(d, pick(d, r.tasks...))
	case d.oneIn(4):
		t.items, t.ForEach = 2, &v1alpha1.ForEach{Items: []v1alpha1.Item{{Name: "a"}, {Name: "b"}}}
	case !d.oneIn(3):
		t.items = pick(d, 0, 1, 2, 3, 4)
		// A straggler is known only beside enough others.
		if template.Idempotent && d.oneIn(3) {
			t.items = 14
		}
		t.ForEach = &v1alpha1.ForEach{Count: new(int32(t.items))}
	}
	for _, parent := range r.tasks {
		if parent != t.source && d.oneIn(3) {
			t.barriers, t.DependsOn = append(t.barriers, parent), append(t.DependsOn, parent.Name)
		}
	}
	return t
}

// follow fans a task out behind source, in a way that suits it.
func (t *task) follow(d dice, source *task) {
	t.source = source
	switch {
	case source.ForEach == nil:
		t.items, t.ForEach = source.entries, &v1alpha1.ForEach{OutputOf: source.Name}
	case source.width > 1:
		t.items, t.ForEach = source.items/source.width, &v1alpha1.ForEach{GroupOf: source.Name}
	case source.items <= 3 && !d.oneIn(3):
		t.items, t.width, t.ForEach = 2*source.items, 2, &v1alpha1.ForEach{ItemOf: source.Name, Across: []string{"x", "y"}}
	default:
		t.items, t.ForEach = source.items, &v1alpha1.ForEach{ItemOf: source.Name}
	}
}

func (r *run) task(name string) *task {
	return r.tasks[slices.IndexFunc(r.tasks, func(t *task) bool { return t.Name == name })]
}

// inputs returns the items whose outputs an item reads.
func (r *run) inputs(of item) []item {
	var inputs []item
	add := func(parent *task, first, count int) {
		for index := range count {
			inputs = append(inputs, item{parent.Name, first + index})
		}
	}
	t := r.task(of.task)
	for _, parent := range t.barriers {
		add(parent, 0, parent.items)
	}
	switch {
	case t.source == nil:
	case t.ForEach.OutputOf != "":
		add(t.source, 0, 1)
	case t.ForEach.GroupOf != "":
		add(t.source, of.index*t.source.width, t.source.width)
	default:
		add(t.source, of.index/t.width, 1)
	}
	return inputs
}

// awaits reports whether a task comes after the named one, however indirectly.
func (t *task) awaits(name string) bool {
	through := func(parent *task) bool { return parent != nil && (parent.Name == name || parent.awaits(name)) }
	return through(t.source) || slices.ContainsFunc(t.barriers, through)
}

func (t *task) declared() sizing.Grant {
	resources := t.template.Container.Resources
	return cluster.GrantOf(corev1.ResourceRequirements{Requests: resources.Requests, Limits: resources.Limits}, 0)
}

// execute starts an attempt, and says how it ends if nothing stops it.
func (r *run) execute(d dice, pod *corev1.Pod, id protocol.Attempt) (program, harness.Exit) {
	t, it, memory := r.task(id.Task), item{id.Task, id.Index}, grantOf(pod).Memory
	runtime, peak := usualRuntime+d.upTo(time.Second), int64(60+d.IntN(10))*sizing.MiB
	if d.oneIn(12) {
		runtime = pick(d, 30*time.Second, 2*time.Minute, 20*time.Minute)
	}
	if id.Index%5 == 3 {
		peak *= 12
	}
	report := protocol.Report{
		RuntimeMillis: runtime.Milliseconds(), CPUMillis: runtime.Milliseconds() / 2, PeakMemoryBytes: peak, Digest: rightDigest,
		OutputBytes: new(int64(1+id.Index) * sizing.MiB),
		Entries:     new(protocol.SummariseEntries(t.entries, func(int) int64 { return sizing.MiB })),
	}
	switch {
	case t.fussy && memory.Limit > 0 && memory.Request < declaredMemory,
		r.doomed != nil && *r.doomed == it && pod.Spec.Containers[0].Image == brokenImage:
		report.ExitCode = 1
	case r.mishaps[it] < int(t.template.Retries) && d.oneIn(6):
		r.mishaps[it]++
		report.ExitCode = 1
	case r.mishaps[it] == 0 && t.template.Replicas > 1 && d.oneIn(6):
		r.mishaps[it]++
		report.Digest = "wrong"
	}
	return program{time.Now(), runtime, peak}, harness.Reported(report)
}
