package cli_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/test/harness"
)

func TestMistakesAreUsageErrors(t *testing.T) {
	for line, want := range map[string]string{
		"wacth":                      `did you mean watch?`,
		"completion cmd":             `unknown command "cmd"`,
		"run":                        "See 'snug run --help'",
		"logs a":                     "usage: snug logs WORKFLOW TASK",
		"run f.yaml --bogus":         "unknown flag",
		"run f.yaml -p chunks":       "write it as name=value",
		"run f.yaml -p a=1 -p a=2":   "a is given twice",
		"run f.yaml -w --dry-run":    "dry-run",
		"run f.yaml --name-column x": "needs --items",
		"logs a b --attempt -2":      "count from 0",
		"explain node/x":             "pod/NAME",
		"version -o yaml":            "choose one of table, json",
	} {
		start(t, append([]string{"snug"}, strings.Fields(line)...)...).exits(cmdutil.ExitUsage).says(want)
	}
}

func TestHelpFollowsTheProgramsName(t *testing.T) {
	start(t, "snug").exits(cmdutil.ExitOK).prints("Run Workflows: cp", "Usage: snug [flags]")
	start(t, "/bin/kubectl-snug", "watch", "--help").exits(cmdutil.ExitOK).
		prints("kubectl snug watch WORKFLOW", `kubectl snug watch "$(kubectl snug run wordcount.yaml)"`)
	start(t, "kubectl-snug", "logs").exits(cmdutil.ExitUsage).says("See 'kubectl snug logs --help'")
}

func TestAClusterWithoutSnugIsNamedAsSuch(t *testing.T) {
	u := newUser(t)
	u.intercept(func(w http.ResponseWriter, r *http.Request) bool {
		switch {
		case r.URL.Path == "/apis":
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, `{"kind": "APIGroupList", "groups": []}`)
		case strings.HasPrefix(r.URL.Path, "/apis/"):
			http.NotFound(w, r)
		default:
			return false
		}
		return true
	})
	u.snug("explain", "pipeline").exits(cmdutil.ExitFailure).says("snug: this cluster does not serve snug.dev/v1alpha1: install snug")
}

func TestVersion(t *testing.T) {
	got := decoded[struct{ Version, Platform string }](start(t, "snug", "version", "-o", "json"))
	start(t, "snug", "version").exits(cmdutil.ExitOK).prints("snug dev", got.Platform)
}

func TestCompletionNamesWhatIsInTheNamespace(t *testing.T) {
	u := newUser(t)
	u.Start("first", pipelineSpec)
	u.Start("second", pipelineSpec)
	u.Create(harness.Manifest("EstimationRuleSet", "ruled", "mode: Recommend"))
	u.teach("pipeline", "align")
	for _, tc := range []struct {
		words []string
		want  string
	}{
		{[]string{"watch", "f"}, "first :4"},
		{[]string{"logs", "second", ""}, "align merge :4"},
		{[]string{"cp", "second", "align", ""}, ":16"},
		{[]string{"explain", ""}, "pipeline ruled :4"},
		{[]string{"explain", "pipeline", ""}, "align :4"},
		{[]string{"retry", "-n", u.Name}, u.Name + " :4"},
	} {
		args := append([]string{"kubectl-snug", "__complete", tc.words[0], "--kubeconfig", u.kubeconfig, "-n", u.Name}, tc.words[1:]...)
		if got := strings.Join(strings.Fields(start(t, args...).exits(cmdutil.ExitOK).out.String()), " "); got != tc.want {
			t.Errorf("%q completes to %q, want %q", tc.words, got, tc.want)
		}
	}
}

func TestUsersTextCannotSteerTheTerminal(t *testing.T) {
	u := newUser(t)
	const steering = "\x1b]0;title\a\u009b2J\u202e"
	run := u.snug("run", u.file("f.yaml", pipeline), "-p", "note="+steering, "-p", "x"+steering+"=1", "-o", "json").exits(cmdutil.ExitOK)
	missing := u.snug("run", "no"+steering).exits(cmdutil.ExitFailure)
	if all := run.out.String() + run.err.String() + missing.err.String(); strings.ContainsAny(all, "\x1b\a\u009b\u202e") {
		t.Errorf("printed %q", all)
	}
	run.prints(`"note": "\u001b]0;title\u0007\u009b2J\u202e"`)
}

func TestKubectlsFlagsApply(t *testing.T) {
	u := newUser(t)
	u.Start("run", pipelineSpec)
	u.snug("watch", "run", "--as", "mallory").exits(cmdutil.ExitFailure).says(`User "mallory" cannot get resource "workflows"`)
	u.setStatus("run", failure())
	u.snug("watch", "run", "--as", "ada", "--as-group", "system:masters", "--token", "s3cret").exits(cmdutil.ExitWorkflowFailed).
		says("snug retry run -n " + u.Name + " --kubeconfig=" + u.kubeconfig + " --as=ada --as-group=system:masters\n")
	start(t, "snug", "watch", "run").exits(cmdutil.ExitFailure).says("no cluster is configured")
}
