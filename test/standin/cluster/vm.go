package cluster

import (
	"context"
	"fmt"
	"net"
	"os"

	"snug.dev/snug/test/standin/controlplane"
	"snug.dev/snug/test/standin/vm"
)

// RunVM runs a cluster with one real node until ctx ends, and calls ready once it takes pods.
// The cluster's folder holds what the machine boots from, and cgroup is v1 or v2.
func (c Cluster) RunVM(ctx context.Context, cgroup string, ready func()) error {
	run := func(ctx context.Context, plane *controlplane.ControlPlane, tunnel net.Listener) error {
		machine := vm.Machine{Dir: c.Dir, Cgroup: cgroup, APIAddress: plane.Address, Credentials: plane.NodeFiles()}
		return machine.Run(ctx, tunnel)
	}
	return c.run(ctx, nodes{count: 1, network: controlplane.Network{Services: vm.Services, Node: vm.NodeIP}, run: run}, ready)
}

// LoadIntoVM gives an archive of images to the running machine, and returns what its runtime said.
func (c Cluster) LoadIntoVM(ctx context.Context, archive string) (string, error) {
	file, err := os.Open(archive)
	if err != nil {
		return "", err
	}
	defer file.Close()
	folder, err := os.Open(c.Dir)
	if err != nil {
		return "", err
	}
	defer folder.Close()
	said, err := vm.LoadImages(ctx, socketIn(folder, controlplane.TunnelSocket), file)
	if err != nil {
		return "", fmt.Errorf("loading %s: %w", archive, err)
	}
	return said, nil
}
