package release

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const version = "9.8.7"

// A user has a clone, a cluster, and a folder of downloads in which commands are typed.
type user struct {
	*testing.T
	home string
	env  []string
}

func newUser(t *testing.T) user {
	t.Helper()
	if os.Getenv("SNUG_RELEASE_TEST") == "" {
		t.Skip("slow; run make dist-test")
	}
	if _, err := exec.LookPath("helm"); err != nil {
		t.Fatal("helm is not installed. To install it: micromamba install -c conda-forge kubernetes-helm")
	}
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	home, clone := t.TempDir(), t.TempDir()
	u := user{T: t, home: home, env: append(os.Environ(),
		"CHECKOUT="+filepath.Join(here, "../../.."), "TESTDATA="+filepath.Join(here, "testdata"), "CLONE="+clone,
		"V="+version, "ARCH="+runtime.GOARCH, "PLATFORMS=linux/"+runtime.GOARCH,
		"MAKEFLAGS=", "SNUG_CLUSTER_DIR=", "NODE=local",
		"KUBECONFIG="+clone+"/bin/kubeconfig", "KUBECACHEDIR="+home+"/.kube", "DOCKER_CONFIG="+home+"/.docker",
		"HELM_CACHE_HOME="+home+"/.helm", "HELM_CONFIG_HOME="+home+"/.helm", "HELM_DATA_HOME="+home+"/.helm",
		"PATH="+home+"/bin:"+os.Getenv("PATH"),
	)}
	t.Cleanup(func() {
		if out, err := u.command(context.Background(), `make -C "$CLONE" cluster-down`).CombinedOutput(); err != nil {
			t.Errorf("stopping the cluster: %v: %s", err, out)
		}
	})
	return u
}

func (u user) command(ctx context.Context, script string) *exec.Cmd {
	command := exec.CommandContext(ctx, "bash", "-euo", "pipefail", "-c", script)
	command.Dir, command.Env = u.home, u.env
	return command
}

// types runs a script that must succeed, and returns its standard output.
func (u user) types(script string) string {
	u.Helper()
	var complaint strings.Builder
	command := u.command(u.Context(), script)
	command.Stderr = &complaint
	out, err := command.Output()
	if err != nil {
		u.Fatalf("%s\n%v\n%s%s", script, err, out, &complaint)
	}
	return string(out)
}

func (u user) sees(script, want string) {
	u.Helper()
	if got := u.types(script); !strings.Contains(got, want) {
		u.Errorf("%s\ngave %q, want %q in it", script, got, want)
	}
}

// step stops the test if it fails, since each builds on the last.
func (u user) step(name string, do func(user)) {
	if !u.Run(name, func(t *testing.T) { do(user{T: t, home: u.home, env: u.env}) }) {
		u.FailNow()
	}
}

func (u user) runsAWorkflow() {
	u.Helper()
	u.types(`kubectl create -f "$TESTDATA/workflow.yaml"
		kubectl wait snugwf/count --for 'jsonpath={.status.phase}=Succeeded' --timeout 3m
		kubectl delete snugwf/count --cascade=foreground --timeout 3m`)
}
