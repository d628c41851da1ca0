package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/cli"
	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/test/harness"
)

// snug runs a command in the test's namespace, checks its exit code, and returns what it printed.
func snug(s *harness.Space, wantCode int, args ...string) (out, err string) {
	s.T.Helper()
	var stdout, stderr strings.Builder
	line := slices.Concat([]string{"snug"}, args, []string{"--kubeconfig", kubeconfig, "-n", s.Name})
	if code := cli.Main(s.T.Context(), line, cmdutil.Streams{Out: &stdout, Err: &stderr}); code != wantCode {
		s.T.Fatalf("%q exited with %d, want %d:\n%s%s", args, code, wantCode, &stdout, &stderr)
	}
	return strings.TrimSpace(stdout.String()), stderr.String()
}

func wantOutput(s *harness.Space, want string, args ...string) {
	s.T.Helper()
	if got, _ := snug(s, cmdutil.ExitOK, args...); got != want {
		s.T.Errorf("%q printed\n%s\nwant\n%s", args, got, want)
	}
}

func readFile(s *harness.Space, path ...string) string {
	s.T.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	s.Must(err)
	return string(content)
}

func TestCommandsFromAFailureToItsResults(t *testing.T) {
	s := newSpace(t, map[string]string{"pod-security.kubernetes.io/enforce": "restricted"})
	s.Create(harness.Manifest("EstimationRuleSet", "fix", "mode: Recommend"))
	s.Start("fix", `
application: fix
failurePolicy: Continue
parameters: {broken: b c}
workspace: {size: 1Gi}
templates:
- name: write
  securityContext: {runAsNonRoot: true, runAsUser: 1234, seccompProfile: {type: RuntimeDefault}}
  container:
    image: busybox
    securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
    command: [sh, -c, 'echo "try $SNUG_ATTEMPT" | tee $SNUG_OUT/file; ln -s /snug-probe $SNUG_OUT/outside; [ "$SNUG_ITEM" != "$SNUG_PARAM_BROKEN" ]']
tasks:
- {name: write, template: write, forEach: {items: [{name: a}, {name: b c}, {name: d}]}}`)

	followed, _ := snug(s, cmdutil.ExitOK, "logs", "fix", "write", "-f")
	harness.Contains(t, followed, "[a] try 0", "[b c] try 0", "[d] try 0")
	_, said := snug(s, cmdutil.ExitWorkflowFailed, "watch", "fix")
	harness.Contains(t, said, `Task write failed on item "b c": exit code 1`, "  | try 0")

	partial := t.TempDir()
	_, said = snug(s, cmdutil.ExitOK, "cp", "fix", partial)
	harness.Contains(t, said, "results for 2 items", `skipped the link "write/a/outside"`)
	if files, _ := filepath.Glob(partial + "/*/*/*"); !slices.Equal(files, []string{partial + "/write/a/file", partial + "/write/d/file"}) {
		t.Errorf("copied %q", files)
	}

	s.Must(harness.Edit(s, "fix", func(wf *v1alpha1.Workflow) { wf.Spec.Parameters = nil }))
	snug(s, cmdutil.ExitOK, "retry", "fix", "--watch")
	wantOutput(s, "[a] try 0\n[b c, attempt 1] try 1\n[d] try 0", "logs", "fix", "write")
	wantOutput(s, "try 0", "logs", "fix", "write", "--item", "b c", "--attempt", "0")
	whole := t.TempDir()
	snug(s, cmdutil.ExitOK, "cp", "fix", "write", whole)
	if got := readFile(s, whole, "write", "b c", "file"); got != "try 1\n" {
		t.Errorf("the accepted output is %q", got)
	}

	s.Settled()
	s.Must(s.Client.Delete(t.Context(), s.Pod(harness.Try{Workflow: "fix", Task: "write"}, func(*corev1.Pod) bool { return true })))
	s.Eventually(func() error {
		if left := s.Pods(nil); len(left) != 3 {
			return fmt.Errorf("%d pods are left, want those of three attempts", len(left))
		}
		return nil
	})
	_, said = snug(s, cmdutil.ExitOK, "logs", "fix", "write")
	harness.Contains(t, said, "the logs of 1 finished item are gone")
}
