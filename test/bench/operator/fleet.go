package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/probe/protocol"
	"snug.dev/snug/internal/sizing"
	"snug.dev/snug/test/harness"
)

const steadyBytes = 200 * sizing.MiB

// fleet plays the kubelet and the probe for pods that never end.
type fleet struct {
	*rig
	// address is where the manager takes reports.
	address string
	// probes maps a pod's name to its *scriptedProbe.
	probes sync.Map
	// settled counts the pods on which the manager has recorded a first resize.
	settled atomic.Int64
}

// scriptedProbe paces its readings as the real one does.
type scriptedProbe struct {
	name    string
	conn    net.Conn
	started time.Time
	pacer   protocol.Pacer
	// roseAt is nil until its memory doubles, and answered then gets the time to the patch.
	roseAt   atomic.Pointer[time.Time]
	answered chan time.Duration
}

func (p *scriptedProbe) rise() { p.roseAt.Store(new(time.Now())) }

func (p *scriptedProbe) sample() error {
	reading := protocol.Reading{Millis: time.Since(p.started).Milliseconds(), MemoryBytes: steadyBytes}
	if p.roseAt.Load() != nil {
		reading.MemoryBytes *= 2
	}
	if !p.pacer.Due(reading) {
		return nil
	}
	p.pacer.Sent(reading)
	_, err := fmt.Fprint(p.conn, reading.Line())
	return err
}

func (f *fleet) all() (all []*scriptedProbe) {
	for _, p := range f.probes.Range {
		all = append(all, p.(*scriptedProbe))
	}
	return all
}

// start runs a released pod, and connects its probe.
func (f *fleet) start(ctx context.Context, pod *corev1.Pod) error {
	token := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
		Audiences: []string{protocol.Audience}, BoundObjectRef: &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: "Pod", Name: pod.Name},
	}}
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Spec.ServiceAccountName}}
	binding := &corev1.Binding{Target: corev1.ObjectReference{Name: "node"}}
	err := errors.Join(f.SubResource("binding").Create(ctx, pod.DeepCopy(), binding), f.grant(ctx, pod), f.SubResource("token").Create(ctx, account, token))
	if err != nil {
		return err
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", f.address)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	_, err = fmt.Fprintln(conn, token.Status.Token)
	f.probes.Store(pod.Name, &scriptedProbe{name: pod.Name, conn: conn, started: time.Now(), answered: make(chan time.Duration, 1)})
	return err
}

// grant shows a pod as running with what its spec asks for.
func (f *fleet) grant(ctx context.Context, pod *corev1.Pod) error {
	before := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name}}
	after := before.DeepCopy()
	after.Status = harness.Running(v1alpha1.TaskContainer, pod.CreationTimestamp.Time)
	after.Status.ContainerStatuses[0].Resources = &pod.Spec.Containers[0].Resources
	return f.Status().Patch(ctx, after, client.StrategicMergeFrom(before))
}

// run samples every probe, and grants every resize, until ctx ends.
func (f *fleet) run(ctx context.Context) error {
	go wait.UntilWithContext(ctx, func(ctx context.Context) {
		for _, p := range f.all() {
			if err := p.sample(); err != nil {
				complain(ctx, err)
				f.probes.Delete(p.name)
			}
		}
	}, protocol.MinInterval)
	pods, err := cache.New(f.config, cache.Options{})
	if err != nil {
		return err
	}
	informer, err := pods.GetInformer(ctx, &corev1.Pod{})
	if err != nil {
		return err
	}
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{UpdateFunc: func(before, after any) {
		f.follow(ctx, before.(*corev1.Pod), after.(*corev1.Pod))
	}})
	return errors.Join(err, pods.Start(ctx))
}

func (f *fleet) follow(ctx context.Context, before, pod *corev1.Pod) {
	if before.Annotations[v1alpha1.AnnotationResizes] == "" && pod.Annotations[v1alpha1.AnnotationResizes] != "" {
		f.settled.Add(1)
	}
	had, asked := harness.GrantOf(before), harness.GrantOf(pod)
	if had.Untimed() == asked.Untimed() || pod.Status.Phase != corev1.PodRunning {
		return
	}
	if known, ok := f.probes.Load(pod.Name); ok && had.Memory.Request < 2*steadyBytes && asked.Memory.Request >= 2*steadyBytes {
		if p := known.(*scriptedProbe); p.roseAt.Load() != nil {
			p.answered <- time.Since(*p.roseAt.Load())
		}
	}
	go func() { complain(ctx, f.grant(ctx, pod)) }()
}
