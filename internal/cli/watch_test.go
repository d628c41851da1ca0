package cli_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/cli/cmdutil"
)

// intercept puts a proxy between the user and the API server. It passes on the requests that answer does not take.
func (u *user) intercept(answer func(http.ResponseWriter, *http.Request) bool) *httptest.Server {
	target, err := url.Parse(config.Host)
	u.Must(err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	proxy.Transport, err = rest.TransportFor(config)
	u.Must(err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !answer(w, r) {
			proxy.ServeHTTP(w, r)
		}
	}))
	u.T.Cleanup(server.Close)
	u.kubeconfig = u.file("proxied", fmt.Sprintf(
		"{current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q}}]}", server.URL))
	return server
}

// unreliable returns a switch that cuts the user off from the API server.
func (u *user) unreliable() (setDown func(bool)) {
	var down atomic.Bool
	server := u.intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		if !down.Load() {
			return false
		}
		http.Error(w, "restarting", http.StatusBadGateway)
		return true
	})
	return func(isDown bool) {
		down.Store(isDown)
		server.CloseClientConnections()
	}
}

func progress(phase v1alpha1.Phase, succeeded int32) v1alpha1.WorkflowStatus {
	return v1alpha1.WorkflowStatus{
		Phase: phase, Progress: fmt.Sprintf("%d/2", succeeded),
		Tasks: []v1alpha1.TaskStatus{{Name: "align", Phase: phase, Total: new(int32(2)), Succeeded: succeeded}},
	}
}

func failure() v1alpha1.WorkflowStatus {
	status := progress(v1alpha1.PhaseFailed, 1)
	status.Failures = []v1alpha1.Failure{{Task: "align", Item: "b", Index: 1, Pod: "gone", Reason: "Error", Message: "exit code 7"}}
	return status
}

func TestWatchSurvivesAnOutage(t *testing.T) {
	u := newUser(t)
	setDown := u.unreliable()
	u.Start("run", pipelineSpec)
	watch := u.snug("watch", "workflow.snug.dev/run")
	u.awaitOutput(watch, "run: Pending")

	stalled := progress(v1alpha1.PhaseRunning, 1)
	stalled.Conditions = []metav1.Condition{{
		Type: v1alpha1.ConditionStalled, Status: metav1.ConditionTrue, Reason: "Unschedulable", Message: "no node", LastTransitionTime: metav1.Now(),
	}}
	u.setStatus("run", stalled)
	u.awaitOutput(watch, "Stalled: no node")

	setDown(true)
	u.awaitOutput(watch, "The cluster does not answer")
	u.setStatus("run", progress(v1alpha1.PhaseSucceeded, 2))
	setDown(false)
	watch.exits(cmdutil.ExitOK).prints("task align: Running, 1/2", "task align: Succeeded, 2/2", "run: Succeeded, 2/2 done")
}

func TestWatchReportsAWorkflowThatIsNotThere(t *testing.T) {
	u := newUser(t)
	u.Start("run-abcde", pipelineSpec)
	u.snug("watch", "run").exits(cmdutil.ExitFailure).says(`no Workflow "run"`, "run-abcde")

	watch := u.snug("watch", "run-abcde")
	u.awaitOutput(watch, "Pending")
	u.Must(u.Client.Delete(t.Context(), u.workflow("run-abcde")))
	watch.exits(cmdutil.ExitFailure).says("run-abcde has been deleted")
}

func TestRetryFollowsTheNewRoundAndNotTheOldFailure(t *testing.T) {
	u := newUser(t)
	u.Start("run", pipelineSpec)
	u.snug("retry", "run").exits(cmdutil.ExitFailure).says("no task of run has failed")
	u.setStatus("run", failure())
	u.snug("watch", "run").exits(cmdutil.ExitWorkflowFailed).
		says(`Task align failed on item "b": exit code 7`, "Its log cannot be read", "snug logs run align --index 1 -n "+u.Name,
			"kubectl edit snugwf run -n "+u.Name, "snug retry run")

	u.snug("retry", "run").exits(cmdutil.ExitOK).prints("run")
	retry := u.snug("retry", "run", "--watch")
	u.awaitOutput(retry, "run: Pending")
	if round := u.workflow("run").Spec.RetryRound; round != 1 {
		t.Errorf("two requests before the operator saw either gave round %d", round)
	}
	done := progress(v1alpha1.PhaseSucceeded, 2)
	done.RetryRound = 1
	u.setStatus("run", done)
	retry.exits(cmdutil.ExitOK)
	u.snug("retry", "run").exits(cmdutil.ExitFailure).says("has succeeded")
}

func TestLogsAndCpSayWhyThereIsNothing(t *testing.T) {
	u := newUser(t)
	u.Start("run", pipelineSpec)
	refuses := func(want string, args ...string) {
		t.Helper()
		u.snug(args...).exits(cmdutil.ExitFailure).says(want)
	}
	refuses("choose one of align, merge", "logs", "run", "trim")
	refuses(`has no item "c"`, "logs", "run", "align", "--item", "c")
	refuses("no log yet: add -f", "logs", "run", "align")
	refuses("nothing to copy", "cp", "run", u.folder)
	refuses(`"merge" is taken as the folder`, "cp", "run", "merge")

	status := failure()
	status.Tasks[0].StartTime = new(metav1.Now())
	status.Workspace = &v1alpha1.WorkspaceStatus{ClaimName: "claim", Path: "snug/run"}
	u.setStatus("run", status)
	refuses("its pod is gone (finished pods are kept only for", "logs", "run", "align", "-f")
	refuses("has only 2 items", "logs", "run", "align", "--index", "2")
	refuses("merge never started", "logs", "run", "merge")
	refuses("the PersistentVolumeClaim claim has been deleted", "cp", "run", u.folder)
}

func TestWatchShowsAMissingPermissionAndAStoppedTask(t *testing.T) {
	u := newUser(t)
	u.Start("run", pipelineSpec)
	status := progress(v1alpha1.PhaseRunning, 1)
	status.Conditions = []metav1.Condition{{
		Type: v1alpha1.ConditionStalled, Status: metav1.ConditionTrue, Reason: v1alpha1.ReasonPermissionDenied,
		Message: "cannot create pods", LastTransitionTime: metav1.Now(),
	}}
	u.setStatus("run", status)
	watch := u.snug("watch", "run")
	u.awaitOutput(watch, "Stalled: cannot create pods (PermissionDenied)")
	status = failure()
	status.Tasks = append(status.Tasks, v1alpha1.TaskStatus{Name: "merge", Phase: v1alpha1.PhaseStopped})
	u.setStatus("run", status)
	watch.exits(cmdutil.ExitWorkflowFailed).prints("task merge: Stopped")
}

func TestWatchEndsIfItIsForbidden(t *testing.T) {
	u := newUser(t)
	u.Start("run", pipelineSpec)
	u.intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Query().Has("fieldSelector") {
			http.Error(w, "only get", http.StatusForbidden)
		}
		return r.URL.Query().Has("fieldSelector")
	})
	u.snug("watch", "run").exits(cmdutil.ExitFailure).says("watching the cluster", "only get")
}
