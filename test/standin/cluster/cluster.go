// Package cluster puts a real control plane, the stand-in kubelet and a provisioner together.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"

	"snug.dev/snug/test/standin/controlplane"
	"snug.dev/snug/test/standin/images"
	"snug.dev/snug/test/standin/kubelet"
	"snug.dev/snug/test/standin/sandbox"
	"snug.dev/snug/test/standin/storage"
)

var nodeNames = []string{"standin-1", "standin-2"}

// Cluster says where a cluster's parts are.
type Cluster struct {
	// Dir is an empty folder for its state and logs.
	Dir string
	// Programs holds etcd, the control plane's programs and standin-shim.
	Programs string
}

// Images returns the store that the cluster's pods run from.
func (c Cluster) Images() images.Store { return images.Store{Dir: filepath.Join(c.Dir, "images")} }

// Run calls ready once pods can be run. It returns when ctx ends or a server stops, and
// leaves only the logs behind.
func (c Cluster) Run(ctx context.Context, ready func()) (err error) {
	memoryDir, err := os.MkdirTemp("/dev/shm", "snug-standin-")
	if err != nil {
		return err
	}
	defer func() {
		err = errors.Join(err, sandbox.RemoveAll(memoryDir))
		for _, name := range []string{"etcd", "images", "pods", "volumes"} {
			err = errors.Join(err, sandbox.RemoveAll(filepath.Join(c.Dir, name)))
		}
	}()

	running, plane, err := controlplane.Start(ctx, c.Dir, c.Programs)
	if err != nil {
		return err
	}
	defer plane.Stop()
	node, err := c.startNode(running, plane, memoryDir)
	if err != nil {
		return err
	}
	defer node.Wait()
	if wait.PollUntilContextCancel(running, 100*time.Millisecond, false, takesPods(plane.Client)) == nil {
		ready()
	}
	<-running.Done()
	if ctx.Err() != nil {
		return nil
	}
	return context.Cause(running)
}

func (c Cluster) startNode(ctx context.Context, plane *controlplane.ControlPlane, memoryDir string) (*kubelet.Kubelet, error) {
	volumesDir := filepath.Join(c.Dir, "volumes")
	if err := (storage.Provisioner{Client: plane.Client, Dir: volumesDir}).Start(ctx); err != nil {
		return nil, err
	}
	serverTLS, err := plane.KubeletTLS()
	if err != nil {
		return nil, err
	}
	tunnel, err := listenIn(c.Dir, controlplane.TunnelSocket)
	if err != nil {
		return nil, err
	}
	return kubelet.Start(ctx, kubelet.Config{
		Client:       plane.Client,
		Nodes:        nodeNames,
		APIAddress:   plane.Address,
		APIServiceIP: controlplane.APIServiceIP,
		TLS:          serverTLS,
		Tunnel:       tunnel,
		Images:       c.Images(),
		ShimPath:     filepath.Join(c.Programs, "standin-shim"),
		PodsDir:      filepath.Join(c.Dir, "pods"),
		MemoryDir:    memoryDir,
		VolumesDir:   volumesDir,
	})
}

// listenIn goes by way of an open folder, since a socket's path holds only 107 bytes.
func listenIn(dir, name string) (net.Listener, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), name)})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	return listener, nil
}

// takesPods waits for the controller manager to untaint the nodes and furnish the default namespace.
func takesPods(client kubernetes.Interface) wait.ConditionWithContextFunc {
	tainted := func(node corev1.Node) bool { return len(node.Spec.Taints) > 0 }
	return func(ctx context.Context) (bool, error) {
		core := client.CoreV1()
		nodes, nodesErr := core.Nodes().List(ctx, metav1.ListOptions{})
		_, accountErr := core.ServiceAccounts(metav1.NamespaceDefault).Get(ctx, "default", metav1.GetOptions{})
		_, rootErr := core.ConfigMaps(metav1.NamespaceDefault).Get(ctx, "kube-root-ca.crt", metav1.GetOptions{})
		return errors.Join(nodesErr, accountErr, rootErr) == nil &&
			len(nodes.Items) == len(nodeNames) && !slices.ContainsFunc(nodes.Items, tainted), nil
	}
}
