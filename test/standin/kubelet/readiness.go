package kubelet

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"snug.dev/snug/test/standin/sandbox"
)

// eagerPeriod replaces a probe's period while its container is not ready, to spare tests the wait.
const eagerPeriod = 100 * time.Millisecond

func (r *run) watchReadiness(ctx context.Context, network *sandbox.Pod, wake func()) {
	probe := r.spec.ReadinessProbe
	if probe == nil {
		return
	}
	pause, failures := seconds(probe.InitialDelaySeconds), probe.FailureThreshold
	for {
		select {
		case <-r.process.Done():
			return
		case <-time.After(pause):
		}
		if failures++; r.passes(ctx, network, probe) {
			failures = 0
		}
		ready := failures < probe.FailureThreshold
		if r.ready.Swap(ready) != ready {
			wake()
		}
		if pause = eagerPeriod; ready {
			pause = seconds(probe.PeriodSeconds)
		}
	}
}

func seconds[T int32 | int64](n T) time.Duration { return time.Duration(n) * time.Second }

func (r *run) passes(ctx context.Context, network *sandbox.Pod, probe *corev1.Probe) bool {
	ctx, cancel := context.WithTimeout(ctx, seconds(probe.TimeoutSeconds))
	defer cancel()
	switch {
	case probe.HTTPGet != nil:
		return r.answers(ctx, network, probe.HTTPGet)
	case probe.TCPSocket != nil:
		conn, err := network.Dial(ctx, portNumber(probe.TCPSocket.Port, *r.spec))
		return err == nil && conn.Close() == nil
	case probe.Exec != nil:
		code, err := r.process.Exec(probe.Exec.Command, nil, io.Discard, io.Discard)
		return err == nil && code == 0
	}
	return false
}

func (r *run) answers(ctx context.Context, network *sandbox.Pod, get *corev1.HTTPGetAction) bool {
	transport := &http.Transport{
		DisableKeepAlives: true,
		TLSClientConfig:   &tls.Config{InsecureSkipVerify: true}, //nolint:gosec // The kubelet's probes verify no certificate.
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return network.Dial(ctx, portNumber(get.Port, *r.spec))
		},
	}
	url := strings.ToLower(string(get.Scheme)) + "://localhost/" + strings.TrimPrefix(get.Path, "/")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return false
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode < http.StatusBadRequest
}

// portNumber gives zero for a name that none of the containers has.
func portNumber(port intstr.IntOrString, containers ...corev1.Container) int {
	for _, container := range containers {
		for _, declared := range container.Ports {
			if port.Type == intstr.String && declared.Name == port.StrVal {
				return int(declared.ContainerPort)
			}
		}
	}
	return port.IntValue()
}
