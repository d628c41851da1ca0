package testenv

import (
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"k8s.io/client-go/discovery"
)

func TestStartServesEveryCRDOnLoopback(t *testing.T) {
	t.Setenv("USE_EXISTING_CLUSTER", "true")
	t.Setenv("KUBECONFIG", os.DevNull)
	env := Start(t)

	server, err := url.Parse(env.Config.Host)
	if err != nil || server.Hostname() != "127.0.0.1" {
		t.Errorf("the API server is at %q, want 127.0.0.1", env.Config.Host)
	}
	files, err := filepath.Glob(filepath.Join(env.CRDDirectoryPaths[0], "*.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	if len(env.CRDs) != len(files) {
		t.Errorf("installed %d CRDs from %d files", len(env.CRDs), len(files))
	}
	client := discovery.NewDiscoveryClientForConfigOrDie(env.Config)
	for _, crd := range env.CRDs {
		if _, err := client.ServerResourcesForGroupVersion(crd.Spec.Group + "/" + crd.Spec.Versions[0].Name); err != nil {
			t.Errorf("%s is not served: %v", crd.Name, err)
		}
	}
}
