package cp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/streaming/pkg/httpstream"

	"snug.dev/snug/internal/probe/protocol"
)

const maxWarningBytes = 64 << 10

// pack has the pod write its files as a tar stream, and gives that to unpack.
func (s source) pack(ctx context.Context, pod *corev1.Pod, unpack func(io.Reader) error) error {
	executor, err := s.executor(pod, protocol.ImageProbe, protocol.Pack)
	if err != nil {
		return err
	}
	// The executor would log what it also returns.
	ctx, cancel := context.WithCancel(logr.NewContext(ctx, logr.Discard()))
	defer cancel()
	archive, sink := io.Pipe()
	warnings := &limitedBuffer{room: maxWarningBytes}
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

// limitedBuffer keeps the beginning of what is written to it. A cancelled stream may still be writing when it is read.
type limitedBuffer struct {
	mutex sync.Mutex
	text  bytes.Buffer
	room  int
}

func (h *limitedBuffer) Write(p []byte) (int, error) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.text.Write(p[:min(len(p), h.room-h.text.Len())])
	return len(p), nil
}

func (h *limitedBuffer) String() string {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return h.text.String()
}
