package kubelet

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/cri-streaming/pkg/streaming/portforward"
	"k8s.io/cri-streaming/pkg/streaming/remotecommand"
	"k8s.io/klog/v2"
	utilexec "k8s.io/utils/exec"

	"snug.dev/snug/test/standin/logs"
)

const (
	idleTimeout  = 4 * time.Hour
	setUpTimeout = remotecommand.DefaultStreamCreationTimeout
)

// serve starts the kubelet's API, and the tunnel through which the API server reaches it.
func (k *Kubelet) serve(ctx context.Context) error {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.ParseIP(hostIP)})
	if err != nil {
		return err
	}
	k.address = listener.Addr().(*net.TCPAddr)

	api := http.NewServeMux()
	api.Handle("/containerLogs/{namespace}/{pod}/{container}", k.handle(serveLogs))
	api.Handle("/exec/{namespace}/{pod}/{container}", k.handle(serveExec))
	api.Handle("/portForward/{namespace}/{pod}", k.handle(servePortForward))
	go serveUntilDone(ctx, tls.NewListener(listener, k.TLS), api)
	go serveUntilDone(ctx, k.Tunnel, http.HandlerFunc(k.tunnel))
	return nil
}

func serveUntilDone(ctx context.Context, listener net.Listener, handler http.Handler) {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: setUpTimeout}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(listener); ctx.Err() == nil {
		klog.ErrorS(err, "Cannot serve", "address", listener.Addr())
	}
}

// handle finds the pod of a request. The handler returns an error only before it has answered.
func (k *Kubelet) handle(handler func(*worker, http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(response http.ResponseWriter, request *http.Request) {
		namespace, name := request.PathValue("namespace"), request.PathValue("pod")
		w := k.find(func(pod *corev1.Pod) bool { return pod.Namespace == namespace && pod.Name == name })
		if w == nil {
			http.Error(response, fmt.Sprintf("pod %q does not exist", name), http.StatusNotFound)
		} else if err := handler(w, response, request); err != nil {
			http.Error(response, err.Error(), http.StatusBadRequest)
		}
	}
}

// findRun returns a container's latest run, or the latest that has been replaced or is about to be.
func (w *worker) findRun(name string, previous bool) (*run, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	pod := w.latest.Load().Name
	for _, c := range w.containers {
		switch {
		case c.name != name, w.ending.removesContainers():
		case c.current == nil && w.pod != nil:
			return nil, fmt.Errorf("container %q in pod %q is waiting to start: %s", name, pod, w.stateBeforeStart(c, false).Waiting.Reason)
		case c.current != nil && (!previous || c.waiting != nil):
			return c.current, nil
		case c.previous != nil && !w.ending.over:
			return c.previous, nil
		}
	}
	return nil, fmt.Errorf("container %q in pod %q is not available", name, pod)
}

func serveLogs(w *worker, response http.ResponseWriter, request *http.Request) error {
	query := request.URL.Query()
	r, err := w.findRun(request.PathValue("container"), query.Get("previous") == "true")
	if err != nil {
		return err
	}
	out := flushing{response}
	if _, err := out.Write(nil); err == nil {
		_ = r.log.Copy(request.Context(), out, logOptions(query)) // The reader has left, or the pod has.
	}
	return nil
}

// logOptions reads a query that the API server has validated.
func logOptions(query url.Values) logs.Options {
	number := func(name string) *int64 {
		if n, err := strconv.ParseInt(query.Get(name), 10, 64); err == nil {
			return &n
		}
		return nil
	}
	options := logs.Options{
		Follow:     query.Get("follow") == "true",
		Timestamps: query.Get("timestamps") == "true",
		TailLines:  number("tailLines"),
		LimitBytes: number("limitBytes"),
	}
	if since, err := time.Parse(time.RFC3339, query.Get("sinceTime")); err == nil {
		options.Since = since
	} else if ago := number("sinceSeconds"); ago != nil {
		options.Since = time.Now().Add(-seconds(*ago))
	}
	return options
}

type flushing struct{ http.ResponseWriter }

func (f flushing) Write(p []byte) (int, error) {
	n, err := f.ResponseWriter.Write(p)
	return n, errors.Join(err, http.NewResponseController(f.ResponseWriter).Flush())
}

func serveExec(w *worker, response http.ResponseWriter, request *http.Request) error {
	options, err := remotecommand.NewOptions(request)
	if err != nil {
		return err
	}
	remotecommand.ServeExec(response, request, w, "", "", request.PathValue("container"), request.URL.Query()["command"],
		options, idleTimeout, setUpTimeout, remotecommand.SupportedStreamingProtocols)
	return nil
}

// ExecInContainer implements remotecommand.Executor.
func (w *worker) ExecInContainer(_ context.Context, _, _, name string, command []string,
	stdin io.Reader, stdout, stderr io.WriteCloser, tty bool, _ <-chan remotecommand.TerminalSize, _ time.Duration,
) error {
	r, err := w.findRun(name, false)
	switch {
	case err != nil:
		return err
	case tty:
		return errors.New("the stand-in kubelet has no terminals; leave out -t")
	case r.process == nil:
		return fmt.Errorf("container %q is not running", name)
	}
	code, err := r.process.Exec(command, stdin, stdout, stderr)
	if err == nil && code != 0 {
		return utilexec.CodeExitError{Err: fmt.Errorf("exit code %d", code), Code: code}
	}
	return err
}

func servePortForward(w *worker, response http.ResponseWriter, request *http.Request) error {
	options, err := portforward.NewV4Options(request)
	if err != nil {
		return err
	}
	portforward.ServePortForward(response, request, w, "", "", options, idleTimeout, setUpTimeout, portforward.SupportedProtocols)
	return nil
}

// PortForward implements portforward.PortForwarder.
func (w *worker) PortForward(ctx context.Context, _, _ string, port int32, stream io.ReadWriteCloser) error {
	conn, err := w.dial(ctx, int(port))
	if err == nil {
		splice(stream, conn)
	}
	return err
}
