// Package controlplane runs a real etcd, API server, controller manager and scheduler on loopback.
package controlplane

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
)

const (
	loopback = "127.0.0.1"
	// TunnelSocket is where, in the cluster's folder, the API server expects an HTTP CONNECT
	// proxy that leads to kubelets, pods and Services.
	TunnelSocket = "tunnel.sock"
)

const egressConfig = `apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
- name: cluster
  connection:
    proxyProtocol: HTTPConnect
    transport: {uds: {udsName: ` + TunnelSocket + `}}
`

// Network holds the addresses that the nodes use. The servers reach them only through the tunnel.
type Network struct {
	Services netip.Prefix
	// Node is the address of the kubelets, at which pods also find the API server's port.
	Node netip.Addr
}

// APIServiceIP returns the address of the Service named kubernetes.
func (n Network) APIServiceIP() netip.Addr { return n.Services.Addr().Next() }

// ControlPlane is a set of running servers.
type ControlPlane struct {
	// Address is the API server's host and port.
	Address string
	// Client has an administrator's rights.
	Client kubernetes.Interface

	dir, programs string
	network       Network
	stop          context.CancelCauseFunc
	running       sync.WaitGroup
}

// Start runs the servers found in the folder programs, with their state and logs in dir.
// The context that it returns ends, with the cause, as soon as any of them does.
func Start(ctx context.Context, dir, programs string, network Network) (context.Context, *ControlPlane, error) {
	c := &ControlPlane{dir: dir, programs: programs, network: network}
	ctx, c.stop = context.WithCancelCause(ctx)
	if err := c.start(ctx); err != nil {
		c.stop(err)
		c.Stop()
		return nil, nil, context.Cause(ctx)
	}
	return ctx, c, nil
}

// Stop kills the servers: all their state is thrown away, so none needs to shut down in order.
func (c *ControlPlane) Stop() {
	c.stop(nil)
	c.running.Wait()
}

func (c *ControlPlane) path(name string) string { return filepath.Join(c.dir, name) }

func (c *ControlPlane) start(ctx context.Context) error {
	ports, err := freePorts(3)
	if err != nil {
		return err
	}
	apiPort, etcdURL, peerURL := ports[0], "http://"+loopback+":"+ports[1], "http://"+loopback+":"+ports[2]
	c.Address = net.JoinHostPort(loopback, apiPort)
	if err := c.configure(); err != nil {
		return err
	}

	c.run(ctx, "etcd", "--data-dir=etcd", "--unsafe-no-fsync", "--log-level=warn",
		"--listen-client-urls="+etcdURL, "--advertise-client-urls="+etcdURL, "--listen-peer-urls="+peerURL,
		"--initial-advertise-peer-urls="+peerURL, "--initial-cluster=default="+peerURL)
	c.run(ctx, "kube-apiserver", apiServerFlags(apiPort, etcdURL, c.network)...)
	err = wait.PollUntilContextCancel(ctx, 100*time.Millisecond, false, func(ctx context.Context) (bool, error) {
		return c.Client.Discovery().RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error() == nil, nil
	})
	if err != nil {
		return err
	}

	client := []string{"--kubeconfig=" + kubeconfig, "--secure-port=0", "--leader-elect=false", "--kube-api-qps=500", "--kube-api-burst=1000"}
	c.run(ctx, "kube-scheduler", client...)
	c.run(ctx, "kube-controller-manager", append(client, "--root-ca-file="+caCert,
		"--service-account-private-key-file="+tokenKey, "--flex-volume-plugin-dir=flex")...)
	return nil
}

func (c *ControlPlane) configure() error {
	if err := writeCredentials(c.dir, c.network); err != nil {
		return err
	}
	if err := c.writeKubeconfig(); err != nil {
		return err
	}
	if err := os.WriteFile(c.path("egress.yaml"), []byte(egressConfig), 0o600); err != nil {
		return err
	}
	config, err := clientcmd.BuildConfigFromFlags("", c.path(kubeconfig))
	if err != nil {
		return err
	}
	config.QPS = -1
	c.Client, err = kubernetes.NewForConfig(config)
	return err
}

func apiServerFlags(port, etcdURL string, network Network) []string {
	endpoints := "lease"
	if network.Node.IsLoopback() {
		endpoints = "none" // Endpoints may not hold a loopback address.
	}
	return []string{
		"--etcd-servers=" + etcdURL,
		"--bind-address=" + loopback, "--secure-port=" + port,
		"--advertise-address=" + network.Node.String(), "--endpoint-reconciler-type=" + endpoints,
		"--tls-cert-file=" + serverCert, "--tls-private-key-file=" + serverKey, "--client-ca-file=" + caCert,
		"--authorization-mode=RBAC",
		"--enable-admission-plugins=OwnerReferencesPermissionEnforcement", // as strict as OpenShift
		"--service-cluster-ip-range=" + network.Services.String(),
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + tokenKey, "--service-account-signing-key-file=" + tokenKey,
		"--kubelet-client-certificate=" + adminCert, "--kubelet-client-key=" + adminKey,
		"--kubelet-certificate-authority=" + caCert, "--kubelet-preferred-address-types=InternalIP",
		"--egress-selector-config-file=egress.yaml",
	}
}

// run starts a server in the cluster's folder, which keeps the tunnel's path short enough for a socket.
func (c *ControlPlane) run(ctx context.Context, name string, args ...string) {
	c.running.Go(func() {
		log, err := os.Create(c.path(name + ".log"))
		if err != nil {
			c.stop(err)
			return
		}
		defer log.Close()
		server := exec.CommandContext(ctx, filepath.Join(c.programs, name), args...)
		server.Dir, server.Stdout, server.Stderr = c.dir, log, log
		server.Env = []string{} // No proxy, kubeconfig or ETCD_ setting of the user's applies.
		server.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		c.stop(fmt.Errorf("%s stopped (%v); see %s", name, server.Run(), log.Name())) //nolint:errorlint // It may be nil.
	})
}

func freePorts(count int) ([]string, error) {
	ports := make([]string, count)
	for i := range ports {
		listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.ParseIP(loopback)})
		if err != nil {
			return nil, err
		}
		defer listener.Close() // Held until all are chosen, so that they differ.
		ports[i] = strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	}
	return ports, nil
}
