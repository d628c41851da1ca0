//go:build linux

package probe

import (
	"bufio"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"snug.dev/snug/internal/probe/protocol"
	"snug.dev/snug/internal/probe/workspace"
)

const envPod = "PROBE_TEST_POD"

// TestMain lets the test binary be the probe, in a pod whose volumes are temporary folders.
func TestMain(m *testing.M) {
	var pod Pod
	if json.Unmarshal([]byte(os.Getenv(envPod)), &pod) == nil {
		os.Exit(pod.Main(os.Args[1:]))
	}
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type testPod struct {
	Pod
	env []string
}

// foreignPod is another engine's pod, which has no order.
func foreignPod(t *testing.T) testPod {
	return testPod{Pod: Pod{
		Layout:     workspace.Layout{Tools: t.TempDir(), In: t.TempDir(), Attempt: t.TempDir(), Claim: t.TempDir()},
		ReportFile: filepath.Join(t.TempDir(), "termination-log"),
	}}
}

func stagedPod(t *testing.T, claim string, order protocol.Order) testPod {
	t.Helper()
	order.RunDir = "run"
	p := foreignPod(t)
	p.Claim, p.Attempt = claim, filepath.Join(claim, order.Attempt.Dir(order.RunDir))
	p.env = []string{"SNUG_ORDER=" + string(must(json.Marshal(order))), "SNUG_IN=" + p.In, "SNUG_OUT=" + p.Attempt + "/out"}
	if out, err := p.command(protocol.Stage).CombinedOutput(); err != nil {
		t.Fatalf("stage: %v: %s", err, out)
	}
	return p
}

func (p testPod) command(args ...string) *exec.Cmd {
	cmd := exec.Command(must(os.Executable()), args...)
	cmd.Env = append([]string{envPod + "=" + string(must(json.Marshal(p.Pod))), "PATH=" + os.Getenv("PATH")}, p.env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // A container has no terminal.
	return cmd
}

func (p testPod) script(script string) *exec.Cmd {
	return p.command(protocol.Run, "--", "sh", "-c", script)
}

func (p testPod) message() string { return string(must(os.ReadFile(p.ReportFile))) }

// report checks that the probe's exit code is the report's.
func (p testPod) report(t *testing.T, ended *exec.Cmd, wantExit int) protocol.Report {
	t.Helper()
	report, err := protocol.ParseReport(p.message())
	if got := ended.ProcessState.ExitCode(); err != nil || got != wantExit || report.ExitCode != wantExit {
		t.Fatalf("exit code %d with message %q (%v), want %d", got, p.message(), err, wantExit)
	}
	return report
}

func TestForeignPodIsOnlyMeasured(t *testing.T) {
	p := foreignPod(t)
	p.env = []string{"SNUG_MEMORY_MB=0", "MESSAGE=" + p.ReportFile}
	cmd := p.script(`cat; env | grep ^SNUG_; printf "own words" >$MESSAGE; echo trouble >&2; exit 3`)
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr = strings.NewReader("in "), &stderr
	if out, _ := cmd.Output(); string(out) != "in SNUG_MEMORY_MB=0\n" || stderr.String() != "trouble\n" {
		t.Errorf("the task wrote %q and %q", out, &stderr)
	}
	if report := p.report(t, cmd, 3); report.OutputBytes != nil || report.PeakMemoryBytes == 0 {
		t.Errorf("report = %+v", report)
	}
	if !strings.HasPrefix(p.message(), "own words\nsnug-report/") {
		t.Errorf("message = %q, want the task's own words first", p.message())
	}
}

func TestStagedInputIsWhatTheTaskFoundAndNotWhatItWrote(t *testing.T) {
	p, data := foreignPod(t), t.TempDir()
	work, yesterday := filepath.Join(data, "work"), time.Now().AddDate(0, 0, -1)
	for name, size := range map[string]int{"reads": 1000, "genome": 200, "overwritten": 30, "unrelated": 4} {
		path := filepath.Join(data, name)
		if err := errors.Join(os.WriteFile(path, make([]byte, size), 0o600), os.Chtimes(path, yesterday, yesterday)); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(os.Mkdir(work, 0o700), os.Symlink("../genome", work+"/link"), os.Symlink(".", work+"/loop")); err != nil {
		t.Fatal(err)
	}
	cmd := p.command(protocol.Run, protocol.InputFlag, work, "--", "/bin/sh", "-c", "cat reads './reads' >overwritten; cp genome work/made; ls .")
	if cmd.Dir = data; cmd.Run() != nil {
		t.Fatal(p.message())
	}
	if got := p.report(t, cmd, 0).StagedBytes; got == nil || *got != 1200 {
		t.Errorf("got %s, want 1200 bytes staged", p.message())
	}
}

func TestReportCanGoElsewhereOrNowhere(t *testing.T) {
	p := foreignPod(t)
	if err := p.command(protocol.Run, "--report", "/absent/log", "--", "true").Run(); err != nil {
		t.Errorf("a report that cannot be written failed the task: %v", err)
	}
	cmd := p.command(protocol.Run, "--report", p.ReportFile+"2", "--", "no-such-program")
	_ = cmd.Run()
	p.ReportFile += "2"
	if report := p.report(t, cmd, 127); !strings.Contains(report.Error, "no-such-program") {
		t.Errorf("error = %q", report.Error)
	}
}

func TestAQuietFailureLeavesTheMessageToTheKubelet(t *testing.T) {
	p := foreignPod(t)
	failed := p.command(protocol.Run, protocol.QuietFailure, "--", "sh", "-c", "exit 3")
	_ = failed.Run()
	if message, _ := os.ReadFile(p.ReportFile); len(message) > 0 || failed.ProcessState.ExitCode() != 3 {
		t.Errorf("exit code %d with the message %q", failed.ProcessState.ExitCode(), message)
	}
	succeeded := p.command(protocol.Run, protocol.QuietFailure, "--", "true")
	_ = succeeded.Run()
	p.report(t, succeeded, 0)
}

func TestFanOutOverAnOutput(t *testing.T) {
	claim := t.TempDir()
	const name = "a b'\"$(X)\n\xffé"
	split := protocol.Attempt{Task: "split"}
	p := stagedPod(t, claim, protocol.Order{Attempt: split, ListEntries: true})
	p.env = append(p.env, "NAME="+name)
	cmd := p.script(`printf 12345 >"$SNUG_OUT/$NAME"; : >$SNUG_OUT/empty; (sleep 600; echo late >$SNUG_OUT/late) &`)
	_ = cmd.Run()
	if report := p.report(t, cmd, 0); *report.OutputBytes != 5 || report.Entries.Count != 2 {
		t.Errorf("report = %s", report.Encode())
	}

	p = stagedPod(t, claim, protocol.Order{
		Attempt: protocol.Attempt{Task: "use", Number: 2}, Item: &protocol.Item{EntryOf: &split, Across: "chr1"},
		Inputs: []protocol.Input{{Task: "split", Count: 1}},
	})
	p.env = append(p.env, "SNUG_MEMORY_MB=0", "SNUG_CPUS=0")
	cmd = p.script(`cat "$SNUG_IN/split/$SNUG_ITEM"; echo 77 >$SNUG_OUTPUT_SIZE_FILE
		printf '|%s' "$SNUG_ITEM" $SNUG_ACROSS $SNUG_ATTEMPT "$SNUG_ORDER" $SNUG_CPUS $SNUG_MEMORY_MB`)
	out, _ := cmd.Output()
	memory, found := strings.CutPrefix(string(out), "12345|"+name+"|chr1|2||1|")
	if mib, _ := strconv.Atoi(memory); !found || mib <= 0 {
		t.Errorf("the task saw %q", out)
	}
	if report := p.report(t, cmd, 0); *report.OutputBytes != 77 || *report.ItemBytes != 5 {
		t.Errorf("report = %s", report.Encode())
	}
}

func TestFailedAttemptLeavesNoOutput(t *testing.T) {
	for name, tc := range map[string]struct {
		script, wantError string
		wantExit          int
	}{
		"the command fails":    {"exit 9", "", 9},
		"it cannot be sealed":  {"echo lots >$SNUG_OUTPUT_SIZE_FILE", "SNUG_OUTPUT_SIZE_FILE", 1},
		"TERM ends it":         {"echo ready; exec sleep 600", "", 143},
		"it exits 0 upon TERM": {`trap "exit 0" TERM; sh -c "echo ready; exec sleep 600"`, "", 143},
	} {
		t.Run(name, func(t *testing.T) {
			p := stagedPod(t, t.TempDir(), protocol.Order{Attempt: protocol.Attempt{Task: "a"}})
			cmd := p.script("mkdir $SNUG_OUT/d; echo half >$SNUG_OUT/d/f; chmod 500 $SNUG_OUT/d; " + tc.script)
			stdout := bufio.NewScanner(must(cmd.StdoutPipe()))
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			// A shell runs its trap only once its child has ended, so the whole group must get the signal.
			if stdout.Scan() {
				_ = cmd.Process.Signal(syscall.SIGTERM)
			}
			_ = cmd.Wait()
			if report := p.report(t, cmd, tc.wantExit); report.OutputBytes != nil || !strings.Contains(report.Error, tc.wantError) {
				t.Errorf("report = %s", report.Encode())
			}
			if left := must(os.ReadDir(p.Attempt + "/out")); len(left) > 0 {
				t.Errorf("the output still holds %v", left)
			}
		})
	}
}

// A command that saves its state upon USR1 would lose its workers if they got the signal too.
func TestOnlyStopSignalsReachTheCommandsChildren(t *testing.T) {
	p := foreignPod(t)
	cmd := p.script(`sleep 600 & worker=$!; trap 'kill $worker; wait $worker; exit $?' USR1; echo ready; wait; exit 1`)
	stdout := bufio.NewScanner(must(cmd.StdoutPipe()))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	if stdout.Scan() {
		_ = cmd.Process.Signal(syscall.SIGUSR1)
	}
	_ = cmd.Wait()
	p.report(t, cmd, 128+int(syscall.SIGTERM))
}

func TestInstalledProbeRuns(t *testing.T) {
	p := foreignPod(t)
	if err := p.command(protocol.Install).Run(); err != nil {
		t.Fatal(err)
	}
	cmd := p.script("exit 5")
	cmd.Path = filepath.Join(p.Tools, "snug-probe")
	_ = cmd.Run()
	p.report(t, cmd, 5)
}

func TestStageFailureIsInTheTerminationMessage(t *testing.T) {
	p := foreignPod(t)
	p.env = []string{`SNUG_ORDER={"runDir":"run","attempt":{"task":"b"},"inputs":[{"task":"a","count":1}]}`}
	if err := p.command(protocol.Stage).Run(); err == nil || !strings.Contains(p.message(), `linking the output of task "a"`) {
		t.Errorf("error %v with message %q", err, p.message())
	}
}

// BenchmarkOverhead compares the probe's own CPU time with that of a task that keeps one core busy for ten seconds.
func BenchmarkOverhead(b *testing.B) {
	probe := filepath.Join(b.TempDir(), "snug-probe")
	if out, err := exec.Command("go", "build", "-o", probe, "snug.dev/snug/cmd/snug-probe").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	const spin = `(ulimit -t 10; while :; do :; done) 2>/dev/null; true`
	for _, task := range []struct{ name, script string }{
		{"one-process", spin},
		{"fifty-processes", `for i in $(seq 50); do sleep 600 & all="$all $!"; done; ` + spin + `; kill $all`},
	} {
		b.Run(task.name, func(b *testing.B) {
			var total, used time.Duration
			for b.Loop() {
				p := testPod{Pod: Pod{ReportFile: filepath.Join(b.TempDir(), "report")}}
				cmd := exec.Command(probe, protocol.Run, "--report", p.ReportFile, "--", "sh", "-c", task.script)
				if err := cmd.Run(); err != nil {
					b.Fatal(err)
				}
				total += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
				used += time.Duration(must(protocol.ParseReport(p.message())).CPUMillis) * time.Millisecond
			}
			b.ReportMetric(100*(total-used).Seconds()/used.Seconds(), "probe_overhead_percent")
		})
	}
}
