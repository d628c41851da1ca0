package cli_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/probe/protocol"
	"snug.dev/snug/test/harness"
)

func TestLogsResumesAStreamThatDrops(t *testing.T) {
	u := newUser(t)
	u.Start("run", pipelineSpec)
	pod := u.taskPod("run", 0, true)
	pod.Status = harness.Running(v1alpha1.TaskContainer, time.Now())
	u.Must(u.Client.Status().Update(t.Context(), pod))

	// There is no kubelet, so the proxy serves the log: cut in a line, then not at all, and then whole.
	const log = "2026-01-02T03:04:05.1Z one\n2026-01-02T03:04:05.2Z two\n2026-01-02T03:04:07Z three\n"
	var requests atomic.Int32
	u.intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, "/log") {
			return false
		}
		switch n := requests.Add(1); {
		case n == 1:
			fmt.Fprint(w, "2026-01-02T03:04:05.1Z one\n2026-01-02T03:04:05.2Z t")
		case n == 2 || r.FormValue("sinceTime") == "" || r.FormValue("tailLines") != "":
			http.Error(w, "restarting", http.StatusBadGateway)
		default:
			fmt.Fprint(w, log)
		}
		return true
	})
	logs := u.snug("logs", "run", "align", "-f", "--tail", "5")
	u.awaitOutput(logs, "three")

	pod.Status = harness.Reported(protocol.Report{}).Status(v1alpha1.TaskContainer, time.Now(), time.Now())
	u.Must(u.Client.Status().Update(t.Context(), pod))
	u.setStatus("run", progress(v1alpha1.PhaseSucceeded, 2))
	if got := logs.exits(cmdutil.ExitOK).out.String(); got != "[a] one\n[a] two\n[a] three\n" {
		t.Errorf("printed %q", got)
	}
}
