// Package testenv starts a real etcd and API server on loopback, with snug's CRDs installed.
// There is no scheduler, controller manager or node: a test plays those parts itself.
package testenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// timeout is how long a server may take to start or stop on a busy machine.
const timeout = 3 * time.Minute

// New returns an environment that is ready for its Start method, for TestMain and for
// tests that change flags or add webhooks first. The first call on a machine fetches the
// servers, unless KUBEBUILDER_ASSETS names a folder that holds them.
func New() (*envtest.Environment, error) {
	root, err := Root()
	if err != nil {
		return nil, err
	}
	fetch := exec.Command(filepath.Join(root, "hack", "tool.sh"), "envtest")
	fetch.Stderr = os.Stderr
	assets, err := fetch.Output()
	if err != nil {
		return nil, fmt.Errorf("getting etcd and kube-apiserver: %w", err)
	}

	env := &envtest.Environment{
		BinaryAssetsDirectory:    strings.TrimSpace(string(assets)),
		CRDDirectoryPaths:        []string{filepath.Join(root, "config", "crd", "bases")},
		CRDInstallOptions:        envtest.CRDInstallOptions{MaxTime: timeout},
		ControlPlaneStartTimeout: timeout,
		ControlPlaneStopTimeout:  timeout,
		// Otherwise USE_EXISTING_CLUSTER could aim the tests at the user's own cluster.
		UseExistingCluster: ptr.To(false),
	}
	env.ControlPlane.GetAPIServer().Configure().
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none") // Endpoints may not hold a loopback address.
	return env, nil
}

// Start runs an environment until the test ends. Its Config is an administrator's.
func Start(t testing.TB) *envtest.Environment {
	t.Helper()
	env, err := New()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := env.Stop(); err != nil {
			t.Errorf("stopping the API server: %v", err)
		}
	})
	if _, err := env.Start(); err != nil {
		t.Fatalf("starting the API server: %v", err)
	}
	return env
}

// Root returns the top of the checkout that holds the working directory.
func Root() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "hack", "tool.sh")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("the working directory is not inside a checkout of snug")
}
