package cp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/streaming/pkg/httpstream"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/controllers"
	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/cli/kube"
	"snug.dev/snug/internal/graph"
	"snug.dev/snug/internal/pods"
	"snug.dev/snug/internal/probe/protocol"
)

const (
	// quietStart is how long the pod may take before the user is told why.
	quietStart = 10 * time.Second
	// startPatience allows for a new node and for a volume to move to it.
	startPatience   = 10 * time.Minute
	requestPatience = 30 * time.Second
	maxWarningBytes = 64 << 10
)

// source reads a Workflow's workspace through a pod.
type source struct {
	connection *kube.Connection
	workflow   *v1alpha1.Workflow
	streams    cmdutil.Streams
	// image is empty if it is to be found.
	image string
}

// read gives the tasks' outputs to unpack as a tar stream.
func (s source) read(ctx context.Context, tasks graph.Graph, unpack func(io.Reader) error) error {
	factory, err := s.factory(ctx)
	if err != nil {
		return err
	}
	pod, err := holdingPod(factory, tasks)
	if err != nil {
		return err
	}
	// Ctrl-C must not cut the request short, or the pod could exist without its name being known.
	creating, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestPatience)
	defer cancel()
	if err := s.connection.Create(creating, pod); err != nil {
		return fmt.Errorf("creating a pod to read the workspace: %w", err)
	}
	defer s.remove(ctx, pod)
	if err := s.awaitStart(ctx, pod); err != nil {
		return err
	}
	return s.pack(ctx, pod, unpack)
}

func (s source) factory(ctx context.Context) (pods.Factory, error) {
	c, factory := s.connection, pods.Factory{Workflow: s.workflow}
	claim := s.workflow.Status.Workspace.ClaimName
	if err := c.Get(ctx, c.Key(claim), &corev1.PersistentVolumeClaim{}); apierrors.IsNotFound(err) {
		return factory, fmt.Errorf("the results are gone: the PersistentVolumeClaim %s has been deleted", claim)
	}
	var err error
	if factory.Limits, err = controllers.LimitsIn(ctx, c, c.Namespace); err != nil {
		return factory, err
	}
	factory.Image, err = s.findImage(ctx)
	return factory, err
}

func (s source) findImage(ctx context.Context) (string, error) {
	const enoughPods = 50
	var list corev1.PodList
	err := s.connection.List(ctx, &list, client.InNamespace(s.workflow.Namespace), kube.PodsOf(s.workflow), client.Limit(enoughPods))
	if image := cmp.Or(s.image, probeImage(s.workflow, list.Items)); image != "" {
		return image, nil
	}
	return "", cmp.Or(err, errors.New("none of the Workflow's pods is left to say which image is snug's: pass the manager's with --image"))
}

func (s source) remove(ctx context.Context, pod *corev1.Pod) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestPatience)
	defer cancel()
	if err := s.connection.Delete(ctx, pod, client.GracePeriodSeconds(1)); client.IgnoreNotFound(err) != nil {
		s.streams.Warnf("the pod %s is left behind; delete it: %v", pod.Name, err)
	}
}

func (s source) awaitStart(ctx context.Context, pod *corev1.Pod) error {
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	sightings := kube.Watch[*corev1.Pod](ctx, s.connection, &corev1.PodList{}, kube.Named(pod.Name))
	slow := time.After(quietStart)
	for pod.Status.Phase != corev1.PodRunning {
		if pods.Terminal(pod) {
			return fmt.Errorf("the workspace cannot be read: %s", hindrance(pod))
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("the pod that reads the workspace has not started in %v: %s", startPatience, hindrance(pod))
		case <-slow:
			s.streams.Notef("Waiting for the pod %s to start: %s", pod.Name, hindrance(pod))
		case seen := <-sightings:
			if seen.Outage != nil {
				continue
			}
			var err error
			if pod, err = seen.Only(pod); err != nil {
				return err
			}
		}
	}
	return nil
}

// hindrance says why a pod is not running.
func hindrance(pod *corev1.Pod) string {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if ended := status.State.Terminated; ended != nil && ended.ExitCode != 0 {
			return cmp.Or(strings.TrimSpace(ended.Message), ended.Reason)
		}
		if waiting := status.State.Waiting; waiting != nil {
			return cmp.Or(waiting.Message, waiting.Reason)
		}
	}
	attempt := pods.Attempt{Pod: pod}
	return cmp.Or(pod.Status.Message, attempt.Condition(corev1.PodScheduled).Message, "it is "+string(pod.Status.Phase))
}

func (s source) pack(ctx context.Context, pod *corev1.Pod, unpack func(io.Reader) error) error {
	executor, err := s.executor(pod, protocol.ImageProbe, protocol.Pack)
	if err != nil {
		return err
	}
	// The executor would log what it also returns.
	ctx, cancel := context.WithCancel(logr.NewContext(ctx, logr.Discard()))
	defer cancel()
	archive, sink := io.Pipe()
	warnings := &head{room: maxWarningBytes}
	packed := make(chan error, 1)
	go func() {
		err := executor.StreamWithContext(ctx, remotecommand.StreamOptions{Stdout: sink, Stderr: warnings})
		sink.CloseWithError(err)
		packed <- err
	}()
	if err = unpack(archive); err != nil {
		cancel()
	}
	// The pod cannot end while something that it wrote is unread.
	_, _ = io.Copy(io.Discard, archive)
	err = cmp.Or(err, <-packed)
	for line := range strings.Lines(warnings.String()) {
		s.streams.Warnf("%s", strings.TrimPrefix(strings.TrimSpace(line), "snug-probe: "))
	}
	return err
}

// executor uses WebSockets and falls back to SPDY, as kubectl does.
func (s source) executor(pod *corev1.Pod, command ...string) (remotecommand.Executor, error) {
	options := &corev1.PodExecOptions{Container: protocol.Hold, Command: command, Stdout: true, Stderr: true}
	url := s.connection.Core.RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).
		SubResource("exec").VersionedParams(options, scheme.ParameterCodec).URL()
	socket, socketErr := remotecommand.NewWebSocketExecutor(s.connection.Config, http.MethodGet, url.String())
	spdy, spdyErr := remotecommand.NewSPDYExecutor(s.connection.Config, http.MethodPost, url)
	if err := errors.Join(socketErr, spdyErr); err != nil {
		return nil, err
	}
	return remotecommand.NewFallbackExecutor(socket, spdy, func(err error) bool {
		return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
	})
}

// head keeps the beginning of what is written to it. A cancelled stream may still be writing when it is read.
type head struct {
	mutex sync.Mutex
	text  bytes.Buffer
	room  int
}

func (h *head) Write(p []byte) (int, error) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.text.Write(p[:min(len(p), h.room-h.text.Len())])
	return len(p), nil
}

func (h *head) String() string {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return h.text.String()
}
