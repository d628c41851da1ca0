// Package learner holds the controllers that learn from other engines' pods as they end.
package learner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/lru"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/controllers/profilestore"
	"snug.dev/snug/controllers/shared"
	"snug.dev/snug/internal/engines"
	"snug.dev/snug/internal/profiles"
	"snug.dev/snug/internal/sizing"
)

const (
	// batchDelay gathers the pods of a fan-out into one write.
	batchDelay = 100 * time.Millisecond
	// maxWaiting endings of one task type are kept while its profile cannot be written.
	maxWaiting = 4096
)

// learner counts endings into TaskProfiles. No finalizer holds these pods, so it holds
// their endings instead. A crash can lose some; nothing can make one count twice.
type learner struct {
	client    client.Client
	profiles  *profilestore.Store
	namespace func(name string) *engines.Namespace
	recorder  events.EventRecorder

	meter *meter

	mutex   sync.Mutex
	waiting map[engines.Key]backlog
}

// backlog holds the endings that were seen to happen, and those of pods that were found ended.
type backlog struct{ witnessed, found []engines.Ending }

type keyQueue = workqueue.TypedRateLimitingInterface[engines.Key]

// Setup adds the controllers to a manager whose cache holds the watched pods.
func Setup(mgr ctrl.Manager, cache *profiles.Cache, namespace func(name string) *engines.Namespace, meterPeriod time.Duration) error {
	l := &learner{
		client: mgr.GetClient(), profiles: profilestore.New(mgr.GetClient(), cache), namespace: namespace,
		recorder: mgr.GetEventRecorder("snug-webhook"), waiting: map[engines.Key]backlog{}, meter: &meter{mgr.GetCache(), lru.New(meteredPods)},
	}
	poll := shared.Meter{Live: mgr.GetAPIReader(), Label: v1alpha1.LabelWatched, Period: meterPeriod, Take: l.meter.take}
	return errors.Join(l.setup(mgr), mgr.Add(poll), shared.Register(mgr, "children", 1, &children{mgr.GetClient()}, []shared.Watch{
		{Object: &v1alpha1.EstimationRuleSet{}, Handler: handler.EnqueueRequestsFromMapFunc(parentOf), Predicate: shared.SpecChanged},
	}))
}

// setup relies on workers starting only when all existing pods have been handled. Those that
// ended while there was no leader are then weighed against the profile together.
func (l *learner) setup(mgr ctrl.Manager) error {
	return builder.TypedControllerManagedBy[engines.Key](mgr).Named("learner").
		Watches(&corev1.Pod{}, handler.TypedFuncs[client.Object, engines.Key]{
			CreateFunc: func(ctx context.Context, e event.CreateEvent, q keyQueue) { l.see(ctx, nil, e.Object.(*corev1.Pod), q) },
			UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q keyQueue) {
				l.see(ctx, e.ObjectOld.(*corev1.Pod), e.ObjectNew.(*corev1.Pod), q)
			},
		}).
		WithOptions(shared.Options[engines.Key](1)).
		Complete(l)
}

func (l *learner) see(ctx context.Context, before, pod *corev1.Pod, queue keyQueue) {
	endings, err := engines.NewEndings(before, pod, time.Now())
	if err != nil {
		l.recorder.Eventf(pod, nil, corev1.EventTypeWarning, "BadAnnotation", "Learn", "Nothing is learned from %.500s", err)
	}
	for _, e := range endings {
		if e = l.meter.of(pod).Complete(e); before == nil {
			l.hold(ctx, e.Key, backlog{found: []engines.Ending{e}})
		} else {
			l.hold(ctx, e.Key, backlog{witnessed: []engines.Ending{e}})
			l.announce(pod, e)
		}
		queue.AddAfter(e.Key, batchDelay)
	}
}

func (l *learner) announce(pod *corev1.Pod, e engines.Ending) {
	switch {
	case e.Outcome == sizing.BadReport:
		l.recorder.Eventf(pod, nil, corev1.EventTypeWarning, "BadReport", "Learn",
			"Its use of resources is not learned: its termination message does not end with a sound report from the probe")
	case e.Blame == sizing.Caused:
		l.recorder.Eventf(pod, nil, corev1.EventTypeWarning, "FallingBack", "Learn",
			"Task type %.100s now runs as declared, since snug may have caused this failure: %.150s", e.TaskType, e.Message)
	}
}

func (l *learner) hold(ctx context.Context, key engines.Key, more backlog) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	held := l.waiting[key]
	if len(held.witnessed) >= maxWaiting {
		log.FromContext(ctx).V(1).Info("Dropping endings, as too many wait to be recorded", "taskType", key)
		return
	}
	l.waiting[key] = backlog{append(held.witnessed, more.witnessed...), append(held.found, more.found...)}
}

func (l *learner) take(key engines.Key) backlog {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	held := l.waiting[key]
	delete(l.waiting, key)
	return held
}

// Reconcile records one task type's waiting endings.
func (l *learner) Reconcile(ctx context.Context, key engines.Key) (ctrl.Result, error) {
	held := l.take(key)
	err := l.record(ctx, key, held)
	if err != nil {
		l.hold(ctx, key, held)
	}
	// The manager writes the status of the same profiles.
	if apierrors.IsConflict(err) {
		return ctrl.Result{RequeueAfter: batchDelay}, nil
	}
	return ctrl.Result{}, err
}

func (l *learner) record(ctx context.Context, key engines.Key, held backlog) error {
	all := slices.Concat(held.found, held.witnessed)
	if len(all) == 0 {
		return nil
	}
	// Anyone can label a pod. Only a rule set makes it snug's business.
	covering := &v1alpha1.EstimationRuleSet{}
	err := l.client.Get(ctx, client.ObjectKey{Namespace: key.Namespace, Name: all[len(all)-1].Note.Engine.RuleSet}, covering)
	if err != nil || covering.Spec.Pods == nil {
		return client.IgnoreNotFound(err)
	}
	recorded := false
	_, err = l.profiles.Add(ctx, profiles.New(key.Namespace, key.Application, key.TaskType), func(spec *v1alpha1.TaskProfileSpec) (*profilestore.Batch, error) {
		fresh := engines.Uncounted(spec, held.witnessed, held.found)
		if recorded = len(fresh) > 0; !recorded {
			return nil, nil
		}
		samples := engines.Record(spec, fresh)
		for i := range samples {
			samples[i].TypicalUse = l.namespace(key.Namespace).TypicalUse(key.Application)
		}
		// An old pod that returns is known by its date, so its fingerprint can go.
		return &profilestore.Batch{Samples: samples, MayReturn: func(string) bool { return false }}, nil
	})
	if err != nil {
		return fmt.Errorf("recording task type %s: %w", key.TaskType, err)
	}
	if recorded {
		ensureChild(ctx, l.client, key.Application, covering)
	}
	return nil
}
