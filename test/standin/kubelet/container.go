package kubelet

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"snug.dev/snug/test/standin/resolve"
)

type role int

const (
	app role = iota
	initializer
	sidecar
)

// The kubelet's wait between restarts, after a first restart that comes at once.
const (
	firstBackOff = 10 * time.Second
	maxBackOff   = 5 * time.Minute
)

// A container is one entry of a pod's spec, which may be run many times.
type container struct {
	name   string
	role   role
	policy corev1.RestartPolicy

	current, previous *run
	restarts          int32
	// waiting says what keeps it from starting, and retryAt when it may try again.
	waiting *corev1.ContainerStateWaiting
	retryAt time.Time
}

// A startError is a reason for a container to wait.
type startError struct {
	reason string
	error
}

func containersOf(pod *corev1.Pod) []*container {
	var all []*container
	for _, spec := range pod.Spec.InitContainers {
		c := &container{name: spec.Name, role: initializer, policy: pod.Spec.RestartPolicy}
		if ptr.Deref(spec.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways {
			c.role, c.policy = sidecar, corev1.RestartPolicyAlways
		} else if c.policy == corev1.RestartPolicyAlways {
			c.policy = corev1.RestartPolicyOnFailure
		}
		all = append(all, c)
	}
	for _, spec := range pod.Spec.Containers {
		all = append(all, &container{name: spec.Name, role: app, policy: pod.Spec.RestartPolicy})
	}
	return all
}

// observe notes that the container has ended, so that one pass sees one state throughout.
func (c *container) observe() {
	if !c.running() {
		return
	}
	select {
	case c.current.ended = <-c.current.ending:
		if c.restarts > 0 {
			c.retryAt = time.Now().Add(min(firstBackOff<<min(c.restarts-1, 5), maxBackOff))
		}
	default:
	}
}

func (c *container) running() bool { return c.current != nil && c.current.ended == nil }

func (c *container) succeeded() bool {
	return c.current != nil && c.current.ended != nil && c.current.ended.ExitCode == 0
}

// finished says whether the container has ended and will not be restarted.
func (c *container) finished() bool {
	if c.current == nil || c.running() {
		return false
	}
	return c.policy == corev1.RestartPolicyNever || c.policy == corev1.RestartPolicyOnFailure && c.succeeded()
}

func (c *container) letsNextStart() bool {
	return c.role == app || c.role == sidecar && c.current != nil || c.succeeded()
}

func (c *container) ready() bool {
	if c.role == initializer {
		return c.succeeded()
	}
	return c.running() && c.current.ready.Load()
}

// advance starts the container if its turn and its time have come.
func (w *worker) advance(ctx context.Context, c *container) {
	if c.running() || c.finished() {
		return
	}
	if !w.due(c.retryAt) {
		if c.waiting == nil {
			c.waiting = &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff", Message: "back-off restarting failed container " + c.name}
		}
		return
	}

	started, err := w.start(ctx, resolve.Container(w.pod, c.name))
	if err != nil {
		c.waiting = waitingFor(err, c.waiting)
		w.warn("Failed", err)
		c.retryAt = time.Now().Add(retryPeriod)
		w.due(c.retryAt)
		return
	}
	if c.current != nil {
		c.restarts++
	}
	c.current, c.previous, c.waiting = started, c.current, nil
}

func waitingFor(err error, before *corev1.ContainerStateWaiting) *corev1.ContainerStateWaiting {
	waiting := &corev1.ContainerStateWaiting{Reason: "CreateContainerError", Message: err.Error()}
	if known, ok := errors.AsType[startError](err); ok {
		waiting.Reason = known.reason
	}
	if waiting.Reason == errImagePull && before != nil && (before.Reason == errImagePull || before.Reason == imagePullBackOff) {
		waiting.Reason, waiting.Message = imagePullBackOff, fmt.Sprintf("Back-off pulling image: %s: %v", errImagePull, err)
	}
	return waiting
}
