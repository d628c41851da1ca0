package faults

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/controllers"
)

// operator is the real reconcilers, with caches that lag and a queue that wakes it as a manager would.
type operator struct {
	*world
	// faultOf says what befalls the nth write.
	faultOf func(n int) fault
	// lag is the most by which each kind's cache is behind. No cache reads the operator's own writes.
	lag map[string]time.Duration
	// plant may put a bug into each new reconciler.
	plant func(*controllers.WorkflowReconciler)

	passes, writes int
	// rehearsing says that a pass is only being asked what it would write.
	rehearsing bool
	*process
}

// process is all that a crash loses.
type process struct {
	reconciler *controllers.WorkflowReconciler
	ruleSets   *controllers.RuleSetReconciler
	cache      objects
	// delivered is when each kind's latest change reaches the cache.
	delivered map[string]time.Time
	// queue holds one time for each Workflow and rule set: as in controller-runtime, an earlier wake-up replaces a later one.
	queue    map[key]time.Time
	failures map[key]int
	crashed  bool
}

func newOperator(w *world) *operator {
	o := &operator{world: w, lag: map[string]time.Duration{}, plant: func(*controllers.WorkflowReconciler) {}}
	for _, kind := range []string{"Pod", "Workflow", "TaskProfile", "EstimationRuleSet"} {
		o.lag[kind] = pick(w.dice, 0, 0, 50*time.Millisecond, 300*time.Millisecond, time.Second)
	}
	rarity := pick(w.dice, 6, 15, 50)
	o.faultOf = func(int) fault {
		if !w.oneIn(rarity) {
			return none
		}
		return pick(w.dice, crashBefore, crashAfter, failBefore, failAfter, collide, refuse, deny)
	}
	return o
}

func (o *operator) start() {
	c := &faultyClient{operator: o}
	o.process = &process{
		cache: objects{}, delivered: map[string]time.Time{}, queue: map[key]time.Time{}, failures: map[key]int{},
		reconciler: &controllers.WorkflowReconciler{
			Client: c, Live: liveReader{c}, Recorder: &events.FakeRecorder{}, Clock: clock.RealClock{}, Image: "snug",
		},
	}
	o.plant(o.reconciler)
	o.reconciler.Profiles = controllers.NewProfileStore(o.reconciler.Client)
	o.ruleSets = &controllers.RuleSetReconciler{Client: o.reconciler.Client, Profiles: o.reconciler.Profiles}
	for _, object := range o.server.objects {
		o.deliver(change{after: object})
	}
}

func (o *operator) watch(c change) {
	p, kind := o.process, kindOf(c.object())
	if p == nil {
		return
	}
	if at := time.Now().Add(o.upTo(o.lag[kind])); at.After(p.delivered[kind]) {
		p.delivered[kind] = at
	}
	o.after(time.Until(p.delivered[kind]), func() {
		if o.process == p {
			o.deliver(c)
		}
	})
}

// breakWatch holds back all news of a kind for a while.
func (o *operator) breakWatch(kind string, outage time.Duration) {
	if until := time.Now().Add(outage); o.process != nil && until.After(o.delivered[kind]) {
		o.note("the watch on %s breaks for %s", kind, outage)
		o.delivered[kind] = until
	}
}

// deliver follows the caches and the watches of controllers.ManagerOptions and controllers.Setup.
func (o *operator) deliver(c change) {
	k := keyOf(c.object())
	before, after := o.cache[k], c.after
	if k.kind == "Pod" && after != nil && after.GetLabels()[v1alpha1.LabelTracked] == "" {
		after = nil
	}
	if o.cache[k] = after; after == nil {
		delete(o.cache, k)
	}
	specChanged := before == nil || after == nil || before.GetGeneration() != after.GetGeneration()
	switch object := c.object().(type) {
	case *corev1.Pod:
		if before != nil || after != nil {
			o.wake(key{"Workflow", object.Labels[v1alpha1.LabelWorkflow]}, 0)
		}
	case *v1alpha1.Workflow:
		if specChanged || !maps.Equal(before.GetAnnotations(), after.GetAnnotations()) {
			o.wake(k, 0)
		}
	case *v1alpha1.TaskProfile:
		if specChanged || before.GetUID() != after.GetUID() {
			o.wake(key{"EstimationRuleSet", object.Spec.Application}, 2*time.Second)
		}
	case *v1alpha1.EstimationRuleSet:
		if specChanged {
			o.wake(k, 0)
		}
		for _, wf := range o.cache.ofKind("Workflow") {
			if specChanged && !wf.(*v1alpha1.Workflow).Status.Phase.Finished() {
				o.wake(keyOf(wf), 0)
			}
		}
	}
}

func (o *operator) wake(name key, delay time.Duration) {
	at := time.Now().Add(delay)
	if due, queued := o.queue[name]; !queued || at.Before(due) {
		o.queue[name] = at
	}
}

func (o *operator) next() (name key, due time.Time, woken bool) {
	if o.process == nil || len(o.queue) == 0 {
		return key{}, time.Time{}, false
	}
	name = slices.MinFunc(slices.Collect(maps.Keys(o.queue)), func(a, b key) int {
		return cmp.Or(o.queue[a].Compare(o.queue[b]), cmp.Compare(a.name, b.name))
	})
	return name, o.queue[name], true
}

func (o *operator) pass(name key) {
	const minBackoff, maxDoublings = 50 * time.Millisecond, 6
	delete(o.queue, name)
	o.passes++
	result, err := o.reconcile(name)
	switch {
	case o.crashed:
		o.process = nil
		o.after(o.upTo(pick(o.dice, time.Second, time.Minute)), o.start)
	case err != nil:
		o.wake(name, minBackoff<<min(o.failures[name], maxDoublings))
		o.failures[name]++
	default:
		delete(o.failures, name)
		if result.RequeueAfter > 0 {
			o.wake(name, result.RequeueAfter)
		}
	}
}

func (o *operator) reconcile(k key) (ctrl.Result, error) {
	request := ctrl.Request{NamespacedName: client.ObjectKey{Namespace: namespace, Name: k.name}}
	if k.kind == "EstimationRuleSet" {
		return o.ruleSets.Reconcile(context.Background(), request)
	}
	return o.reconciler.Reconcile(context.Background(), request)
}

// checkNothingIsOverdue rehearses a pass when the cluster is at rest. A running Workflow is
// looked at now and then for its forecast, so a lost wake-up would otherwise only make it slow.
func (o *operator) checkNothingIsOverdue() {
	const soon = 5 * time.Second
	o.rehearsing = true
	for _, wf := range o.server.objects.ofKind("Workflow") {
		if due, queued := o.queue[keyOf(wf)]; !queued || time.Until(due) > soon {
			if _, err := o.reconcile(keyOf(wf)); err != nil {
				o.audit.violate("a pass fails in a cluster at rest: %v", err)
			}
		}
	}
	o.rehearsing = false
}
