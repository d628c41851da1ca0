package kubelet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"snug.dev/snug/test/standin/tunnel"
)

// tunnel serves the API server's CONNECT requests. It does the work of kube-proxy and of a
// pod network: the address asked for is looked up, and never dialled.
func (k *Kubelet) tunnel(response http.ResponseWriter, request *http.Request) {
	route := func() (net.Conn, error) { return k.route(request.Context(), request.Host) }
	tunnel.Serve(response, route, spliceConns)
}

func (k *Kubelet) route(ctx context.Context, address string) (net.Conn, error) {
	if address == k.address.String() {
		return net.DialTCP("tcp4", nil, k.address)
	}
	target, err := netip.ParseAddrPort(address)
	if err != nil {
		return nil, err
	}
	ip := target.Addr().String()
	if w := k.find(func(pod *corev1.Pod) bool { return pod.Status.PodIP == ip }); w != nil {
		return w.dial(ctx, int(target.Port()))
	}
	services, err := k.Client.CoreV1().Services(metav1.NamespaceAll).List(ctx, metav1.ListOptions{FieldSelector: "spec.clusterIP=" + ip})
	if err != nil {
		return nil, err
	}
	for _, service := range services.Items {
		for _, port := range service.Spec.Ports {
			if port.Port != int32(target.Port()) {
				continue
			}
			if w := k.find(func(pod *corev1.Pod) bool { return serves(pod, &service) }); w != nil {
				return w.dial(ctx, portNumber(port.TargetPort, w.latest.Load().Spec.Containers...))
			}
		}
	}
	return nil, fmt.Errorf("no ready pod serves %s", address)
}

func serves(pod *corev1.Pod, service *corev1.Service) bool {
	ready := func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue }
	return selects(service, pod) && pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, ready)
}

func selects(service *corev1.Service, pod *corev1.Pod) bool {
	return pod.Namespace == service.Namespace && len(service.Spec.Selector) > 0 &&
		labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(pod.Labels))
}

// calls reports whether a pod's commands or variables have the address of a Service that is not its own.
func calls(pod *corev1.Pod, service *corev1.Service) bool {
	var words []string
	for _, c := range pod.Spec.Containers {
		words = slices.Concat(words, c.Command, c.Args)
		for _, variable := range c.Env {
			words = append(words, variable.Value)
		}
	}
	names := func(word string) bool { return strings.Contains(word, service.Spec.ClusterIP+":") }
	return net.ParseIP(service.Spec.ClusterIP) != nil && !selects(service, pod) && slices.ContainsFunc(words, names)
}

func (w *worker) dial(ctx context.Context, port int) (net.Conn, error) {
	w.mu.Lock()
	network := w.network
	w.mu.Unlock()
	if network == nil {
		return nil, errors.New("the pod is not running")
	}
	return network.Dial(ctx, port)
}

// forwardAll passes every connection on to an address of the host, until the listener is closed.
func forwardAll(ctx context.Context, listener net.Listener, address string) {
	dial := func() (net.Conn, error) { return (&net.Dialer{}).DialContext(ctx, "tcp4", address) }
	tunnel.Relay(listener, dial, spliceConns)
}

func spliceConns(client, server net.Conn) { splice(client, server) }

// splice copies both ways until the server has no more to say, and closes both ends.
func splice(client io.ReadWriteCloser, server net.Conn) {
	defer client.Close()
	defer server.Close()
	go func() {
		_, _ = io.Copy(server, client) // However the client leaves, the server should see the end.
		_ = server.(*net.TCPConn).CloseWrite()
	}()
	_, _ = io.Copy(client, server)
}
