package kubelet

import (
	"context"
	"errors"
	"net"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"

	"snug.dev/snug/test/standin/resolve"
	"snug.dev/snug/test/standin/sandbox"
	"snug.dev/snug/test/standin/tunnel"
	"snug.dev/snug/test/standin/volumes"
)

const (
	// retryPeriod is the wait before trying again whatever kept a pod from starting, and
	// between measurements of its disk use.
	retryPeriod = 500 * time.Millisecond
	// refreshPeriod is how often the files of projected volumes are written again.
	refreshPeriod = 10 * time.Second
)

// A worker runs one pod. Each pass looks at the pod and its containers, does what is due,
// and reports. A pass follows every change, and every time that a pass asked to be woken at.
type worker struct {
	kubelet *Kubelet
	dir, ip string
	latest  atomic.Pointer[corev1.Pod]
	woken   chan struct{}
	cancel  context.CancelFunc
	// tenancy lets the node measure the pod without waiting for a pass. It is nil while the pod holds no memory.
	tenancy atomic.Pointer[tenancy]
	// eviction is the node's message, once it has chosen this pod to give up its memory.
	eviction atomic.Pointer[string]

	// mu is held during a pass, and by the server when it looks up a container.
	mu         sync.Mutex
	pod        *corev1.Pod
	nextPass   time.Time
	startTime  metav1.Time
	containers []*container
	volumes    volumes.Set
	refreshAt  time.Time
	network    *sandbox.Pod
	bridges    []net.Listener
	resizing   *corev1.PodCondition
	ending     ending
	reported   corev1.PodStatus
}

func newWorker(k *Kubelet, pod *corev1.Pod, ip string) *worker {
	dir := filepath.Join(k.PodsDir, string(pod.UID))
	w := &worker{
		kubelet:    k,
		dir:        dir,
		ip:         ip,
		woken:      make(chan struct{}, 1),
		startTime:  wholeSecond(),
		containers: containersOf(pod),
		volumes: volumes.Set{
			Dir:           filepath.Join(dir, "volumes"),
			MemoryDir:     filepath.Join(k.MemoryDir, string(pod.UID)),
			PersistentDir: k.VolumesDir,
		},
	}
	w.latest.Store(pod)
	return w
}

func wholeSecond() metav1.Time { return metav1.NewTime(time.Now().Truncate(time.Second)) }

func (w *worker) wake() {
	select {
	case w.woken <- struct{}{}:
	default:
	}
}

// due says whether a time has come, and arranges a pass at that time if not.
func (w *worker) due(at time.Time) bool {
	if !time.Now().Before(at) {
		return true
	}
	if w.nextPass.IsZero() || at.Before(w.nextPass) {
		w.nextPass = at
	}
	return false
}

func (w *worker) passAgainSoon() { w.due(time.Now().Add(retryPeriod)) }

// run returns when the pod has left the API, or the stand-in stops.
func (w *worker) run(ctx context.Context) {
	for ctx.Err() == nil {
		var alarm <-chan time.Time
		if next := w.pass(ctx); !next.IsZero() {
			alarm = time.After(time.Until(next))
		}
		select {
		case <-w.woken:
		case <-alarm:
		case <-ctx.Done():
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := errors.Join(w.release(), sandbox.RemoveAll(w.dir)); err != nil {
		klog.ErrorS(err, "Cannot clean up", "pod", klog.KObj(w.latest.Load()))
	}
}

func (w *worker) pass(ctx context.Context) (next time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pod, w.nextPass = w.latest.Load(), time.Time{}

	if !terminal(w.reported.Phase) {
		w.drive(ctx)
		w.publishTenancy()
	}
	err := w.report(ctx)
	if err == nil && terminal(w.reported.Phase) {
		err = errors.Join(w.release(), w.confirmDeletion(ctx))
	}
	if err != nil && ctx.Err() == nil {
		if !apierrors.IsNotFound(err) {
			klog.ErrorS(err, "Cannot update a pod", "pod", klog.KObj(w.pod))
		}
		w.passAgainSoon()
	}
	return w.nextPass
}

func terminal(phase corev1.PodPhase) bool {
	return phase == corev1.PodSucceeded || phase == corev1.PodFailed
}

func (w *worker) drive(ctx context.Context) {
	for _, c := range w.containers {
		c.observe()
	}
	w.decideEnding()
	if w.ending.begun() {
		w.stopContainers()
		w.tearDown()
		return
	}
	if !w.prepare(ctx) {
		return
	}
	for _, c := range w.containers {
		w.advance(ctx, c)
		if !c.letsNextStart() {
			break
		}
	}
	w.resize()
}

// prepare says whether the pod's volumes and network are ready.
func (w *worker) prepare(ctx context.Context) bool {
	if w.network == nil {
		if w.warn("FailedMount", w.volumes.Prepare(ctx, w.source())) || w.warn("FailedCreatePodSandBox", w.connect(ctx)) {
			w.passAgainSoon()
			return false
		}
		w.refreshAt = time.Now().Add(refreshPeriod)
	} else if w.due(w.refreshAt) {
		w.warn("FailedMount", w.volumes.Refresh(ctx, w.source()))
		w.refreshAt = time.Now().Add(refreshPeriod)
	}
	w.due(w.refreshAt)
	return true
}

// warn records an event if there is an error, and says whether there was one.
func (w *worker) warn(reason string, err error) bool {
	if err != nil {
		w.kubelet.events.Event(w.pod, corev1.EventTypeWarning, reason, err.Error())
	}
	return err != nil
}

func (w *worker) source() resolve.Source {
	pod := *w.pod
	pod.Status.HostIP, pod.Status.PodIP = hostIP, w.ip
	return resolve.Source{Client: w.kubelet.Client, Pod: &pod, Allocatable: w.allocatable()}
}

func (w *worker) allocatable() corev1.ResourceList {
	return w.kubelet.Nodes[w.pod.Spec.NodeName].allocatable()
}

// connect gives the pod a network in which it can reach the API server, and the Services that its commands or variables name.
// A way to any other would only take a port that its own programs may want.
func (w *worker) connect(ctx context.Context) error {
	services, err := w.kubelet.Client.CoreV1().Services(metav1.NamespaceAll).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	if w.network, err = sandbox.NewPod(w.kubelet.ShimPath); err != nil {
		return err
	}
	for _, service := range services.Items {
		for _, port := range service.Spec.Ports {
			address := net.JoinHostPort(service.Spec.ClusterIP, strconv.Itoa(int(port.Port)))
			if service.Spec.ClusterIP != w.kubelet.APIServiceIP && !calls(w.pod, &service) {
				continue
			}
			bridge, err := w.network.Listen(ctx, address)
			if err != nil {
				return errors.Join(err, w.disconnect())
			}
			if w.bridges = append(w.bridges, bridge); service.Spec.ClusterIP == w.kubelet.APIServiceIP {
				go forwardAll(ctx, bridge, w.kubelet.APIAddress)
			} else {
				go tunnel.Relay(bridge, func() (net.Conn, error) { return w.kubelet.route(ctx, address) }, spliceConns)
			}
		}
	}
	return nil
}

func (w *worker) disconnect() error {
	err := w.network.Close()
	for _, bridge := range w.bridges {
		err = errors.Join(err, bridge.Close())
	}
	w.network, w.bridges = nil, nil
	return err
}

// release kills whatever still runs, and frees all that the pod holds but its logs.
func (w *worker) release() error {
	defer w.tenancy.Store(nil)
	w.kubelet.allocations.free(w.pod.UID)
	var err error
	if w.network != nil {
		err = w.disconnect()
	}
	for _, c := range w.containers {
		if c.current != nil {
			<-c.current.cleaned
		}
	}
	return errors.Join(err, w.volumes.Remove())
}

// confirmDeletion tells the API server that nothing is left of a pod that is being deleted.
func (w *worker) confirmDeletion(ctx context.Context) error {
	if grace := w.pod.DeletionGracePeriodSeconds; grace == nil || *grace == 0 {
		return nil
	}
	options := metav1.NewDeleteOptions(0)
	options.Preconditions = metav1.NewUIDPreconditions(string(w.pod.UID))
	// The deletion ends ctx, perhaps before the answer is read.
	return w.kubelet.Client.CoreV1().Pods(w.pod.Namespace).Delete(context.WithoutCancel(ctx), w.pod.Name, *options)
}
