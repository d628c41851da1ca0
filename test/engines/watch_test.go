package engines

import (
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	resourcehelper "k8s.io/component-helpers/resource"

	"snug.dev/snug/internal/pods"
	"snug.dev/snug/test/harness"
)

// reservation is what the scheduler has set aside.
type reservation struct{ mebibytes, cores float64 }

func (r reservation) String() string {
	return fmt.Sprintf("%.0fMi and %.1f cores", r.mebibytes, r.cores)
}

func (r reservation) plus(other reservation, times float64) reservation {
	return reservation{r.mebibytes + other.mebibytes*times, r.cores + other.cores*times}
}

func requestsOf(pod *corev1.Pod) reservation {
	requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
	return reservation{requests.Memory().AsApproximateFloat64() / (1 << 20), requests.Cpu().AsApproximateFloat64()}
}

// life is a pod as it was last seen, and the integral of its requests until it ended.
type life struct {
	pod         *corev1.Pod
	first, last time.Time
	integral    reservation
}

// mean lets a resize count only for the time after it.
func (l *life) mean() reservation {
	if !l.last.After(l.first) {
		return requestsOf(l.pod)
	}
	return reservation{}.plus(l.integral, 1/l.last.Sub(l.first).Seconds())
}

// witness sees every pod of a namespace, since most engines delete a pod when it has ended.
type witness struct {
	mu    sync.Mutex
	lives map[types.UID]*life
}

func newWitness(s *harness.Space) *witness {
	s.T.Helper()
	w := &witness{lives: map[types.UID]*life{}}
	factory := informers.NewSharedInformerFactoryWithOptions(kubernetes.NewForConfigOrDie(s.Config), 0, informers.WithNamespace(s.Name))
	_, err := factory.Core().V1().Pods().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: w.see, UpdateFunc: func(_, pod any) { w.see(pod) }, DeleteFunc: w.see,
	})
	s.Must(err)
	factory.Start(s.T.Context().Done())
	factory.WaitForCacheSync(s.T.Context().Done())
	return w
}

func (w *witness) see(object any) {
	pod, ok := object.(*corev1.Pod)
	if !ok {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	now, l := time.Now(), w.lives[pod.UID]
	if l == nil {
		l = &life{first: now, last: now}
		w.lives[pod.UID] = l
	} else if !pods.Terminal(l.pod) {
		l.integral, l.last = l.integral.plus(requestsOf(l.pod), now.Sub(l.last).Seconds()), now
	}
	l.pod = pod
}

// between returns the pods that were made after one pod and before another, once it has seen the second.
// With no first, that is all before the second.
func (w *witness) between(first, second types.UID) (made []life, seen bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	end, seen := w.lives[second]
	if !seen {
		return nil, false
	}
	var start time.Time
	if l := w.lives[first]; l != nil {
		start = l.first
	}
	for _, l := range w.lives {
		if l.first.After(start) && l.first.Before(end.first) && l.pod.Labels["role"] != "driver" {
			made = append(made, *l)
		}
	}
	return made, true
}
