package probe

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"snug.dev/snug/internal/probe/protocol"
)

const lowCeiling = 64 * mib

// grow touches a block page by page, as most programs do.
func grow(size int) {
	memory := must(unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON))
	for i := 0; i < size; i += os.Getpagesize() {
		memory[i] = 1
	}
}

func init() {
	workloads["grow"] = func() { grow(block); awaitEndOfInput() }
	workloads["untraceable"] = func() { check(unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)); workloads["grow"]() }
	workloads["rest, then grow"] = func() { grow(block); time.Sleep(3 * time.Second); grow(block); awaitEndOfInput() }
}

// heldTask is a shell script under a probe that may hold it. $0 is the test binary.
type heldTask struct {
	*session
	testPod
	manager manager
	cmd     *exec.Cmd
	out     strings.Builder
	finish  func()
}

// place is a way to start a probe.
type place struct {
	setting
	mode string
}

func everywhere(t *testing.T, test func(*testing.T, place)) {
	for _, mode := range []string{protocol.Run, protocol.Watch} {
		t.Run(mode, func(t *testing.T) {
			inEverySetting(t, func(t *testing.T, s setting) { test(t, place{s, mode}) })
		})
	}
}

// start gives the task a request as its first ceiling, unless that is zero.
func (at place) start(t testing.TB, request int64, script string, changes ...func(*testPod)) *heldTask {
	h := &heldTask{testPod: ownPod(t), manager: newManager(t)}
	for _, change := range changes {
		change(&h.testPod)
	}
	check(os.WriteFile(filepath.Join(filepath.Dir(h.TokenFile), protocol.RequestFile), fmt.Append(nil, request), 0o600))
	h.cmd = h.watchedScript(at.setting, []string{installedProbe, at.mode, protocol.Live, h.manager.address(), protocol.HoldFlag, "8000000000", "--"}, script)
	h.cmd.Stdout, h.cmd.Dir = &h.out, t.TempDir()
	h.finish = startHeld(t, h.cmd)
	t.Cleanup(func() {
		for _, pid := range h.processes(true) {
			_ = unix.Kill(pid, unix.SIGKILL)
		}
	})
	h.session = h.manager.session(t)
	return h
}

// processes finds what this test started by its working folder, in order of age: the probe's, or else the task's.
func (h *heldTask) processes(probes bool) (pids []int) {
	for _, dir := range must(filepath.Glob("/proc/[0-9]*")) {
		folder, _ := os.Readlink(dir + "/cwd")
		name, _ := os.ReadFile(dir + "/comm")
		if folder == h.cmd.Dir && string(name) != "bwrap\n" && (probes || string(name) != "snug-probe\n") {
			pids = append(pids, must(strconv.Atoi(filepath.Base(dir))))
		}
	}
	slices.Sort(pids)
	return pids
}

// states returns the letter of each of the task's threads.
func (h *heldTask) states() (letters string) {
	for _, pid := range h.processes(false) {
		for _, path := range must(filepath.Glob(fmt.Sprint("/proc/", pid, "/task/*/stat"))) {
			if stat, err := os.ReadFile(path); err == nil && len(stat) > 0 {
				letters += string(stat[strings.LastIndexByte(string(stat), ')')+2])
			}
		}
	}
	return letters
}

func (s *session) give(ceiling, backed int64) {
	_, _ = io.WriteString(s, protocol.Ceiling{Bytes: ceiling, BackedBytes: backed}.Line())
}

func (s *session) awaitState(t testing.TB, state protocol.State, ceiling int64) {
	t.Helper()
	s.await(t, fmt.Sprint("state ", state, " at ", ceiling), func() bool {
		return s.reading.MemoryBytes > 0 && s.reading.State == state && s.reading.CeilingBytes == ceiling
	})
}

// awaitStill allows for the parent of a vfork, which sleeps until its child runs.
func (h *heldTask) awaitStill(t *testing.T, ceiling int64) string {
	t.Helper()
	h.awaitState(t, protocol.Held, ceiling)
	eventually(t, "a standstill", func() bool { return strings.Trim(h.states(), "tTZD") == "" })
	time.Sleep(50 * time.Millisecond)
	states := h.states()
	if states == "" || strings.Trim(states, "tTZD") != "" {
		t.Fatalf("the threads of a held task are in the states %q", states)
	}
	return states
}

func eventually(t testing.TB, what string, seen func() bool) {
	t.Helper()
	for began := time.Now(); !seen(); time.Sleep(5 * time.Millisecond) {
		if time.Since(began) > patience/4 {
			t.Fatalf("never saw %s", what)
		}
	}
}

func (h *heldTask) wantEnd(t *testing.T, exit int, out string) {
	t.Helper()
	defer time.AfterFunc(patience/4, func() { _ = h.cmd.Process.Kill() }).Stop()
	if h.finish(); h.cmd.ProcessState.ExitCode() != exit || h.out.String() != out {
		t.Errorf("%v with the output %q, want %d and %q", h.cmd.ProcessState, &h.out, exit, out)
	}
}

func TestAGrowingPipelineIsHeldAtEachCeiling(t *testing.T) {
	everywhere(t, func(t *testing.T, at place) {
		h := at.start(t, lowCeiling, `for n in $(seq 60); do head -c 5M /dev/zero; sleep 0.02; done | tail -c 250M | wc -c; cat; exit 3`)
		h.awaitStill(t, lowCeiling)
		h.give(lowCeiling/2, 0)
		h.awaitStill(t, lowCeiling/2)
		h.give(2*lowCeiling, 0)
		h.awaitStill(t, 2*lowCeiling)
		if use := h.reading.MemoryBytes; use < 2*lowCeiling {
			t.Errorf("held at %d MiB", use/mib)
		}
		before := h.reading
		h.await(t, "heartbeats", func() bool { return h.reading.HeldMillis > before.HeldMillis+1000 })
		if h.reading.WaitMillis > h.reading.Millis-h.reading.HeldMillis+1 || h.reading.MemoryBytes > before.MemoryBytes+4*mib {
			t.Errorf("during the hold, %+v became %+v", before, h.reading)
		}
		h.give(0, 0)
		h.awaitState(t, protocol.Running, 0)
		h.await(t, "the rest", func() bool {
			return h.reading.MemoryBytes > 3*lowCeiling || h.session.report.PeakMemoryBytes > 3*lowCeiling || at.mode == protocol.Run
		})
		h.wantEnd(t, 3, "262144000\n")
		report := h.lastReport(t)
		if at.mode == protocol.Run {
			report = h.testPod.report(t, h.cmd, 3)
		}
		if report.HeldMillis < 1000 || int64(len(report.SeriesMiB)-2)*125 > report.RuntimeMillis-report.HeldMillis {
			t.Errorf("report = %s", report.Encode())
		}
	})
}

func TestEveryThreadOfAJVMIsHeld(t *testing.T) {
	if _, err := exec.LookPath("javac"); err != nil {
		t.Skip("this needs a JDK")
	}
	source := filepath.Join(t.TempDir(), "Grow.java")
	check(os.WriteFile(source, []byte(`class Grow { public static void main(String[] a) throws Exception {
		var kept = new byte[200][]; var threads = new Thread[200];
		for (int i = 0; i < 200; i++) { int n = i; (threads[i] = new Thread(() -> {
			kept[n] = new byte[1500000]; try { Thread.sleep(500); } catch (Exception e) {} })).start(); }
		int sum = 0; for (int i = 0; i < 200; i++) { threads[i].join(); sum += kept[i].length; }
		System.out.println(sum); } }`), 0o600))
	check(exec.Command("javac", source).Run())
	everywhere(t, func(t *testing.T, at place) {
		h := at.start(t, 3*lowCeiling, `exec java -Xmx1g -XX:-UsePerfData -cp `+filepath.Dir(source)+` Grow`)
		if states := h.awaitStill(t, 3*lowCeiling); len(states) < 30 {
			t.Errorf("only %d threads", len(states))
		}
		h.give(0, 0)
		h.wantEnd(t, 0, "300000000\n")
	})
}

func TestForksAreHeldAndKeepTheirExitCodes(t *testing.T) {
	everywhere(t, func(t *testing.T, at place) {
		h := at.start(t, lowCeiling, `for i in 1 2 3; do (while [ ! -e done ]; do sh -c '(exit 7)'; [ $? = 7 ] || echo wrong; done) & done
			$0 grow; : >done; wait`)
		for ceiling := int64(lowCeiling); ceiling < block*3/4; {
			h.awaitStill(t, ceiling)
			ceiling = h.reading.MemoryBytes + 8*mib
			h.give(ceiling, 0)
		}
		h.give(0, 0)
		h.wantEnd(t, 0, "")
	})
}

func TestSignalsDuringAHold(t *testing.T) {
	const script = `trap 'echo USR1' USR1; trap 'echo TERM; exit 5' TERM; $0 grow; cat`
	everywhere(t, func(t *testing.T, at place) {
		signalled := func(t *testing.T, signal syscall.Signal) *heldTask {
			h := at.start(t, lowCeiling, script)
			h.awaitStill(t, lowCeiling)
			check(unix.Kill(h.processes(at.mode == protocol.Run && signal != unix.SIGKILL)[0], signal))
			return h
		}
		t.Run("one waits for the end of the hold", func(t *testing.T) {
			h := signalled(t, unix.SIGUSR1)
			time.Sleep(3 * heldLook)
			h.awaitStill(t, lowCeiling)
			h.give(0, 0)
			h.wantEnd(t, 0, "USR1\n")
		})
		t.Run("TERM ends it for good", func(t *testing.T) {
			h := signalled(t, unix.SIGTERM)
			if at.mode == protocol.Watch {
				h.awaitState(t, protocol.CannotHold, 0)
				h.give(lowCeiling, lowCeiling)
			}
			h.finish()
			if h.cmd.ProcessState.ExitCode() != 5 || h.out.String() != "TERM\n" {
				t.Errorf("%v with the output %q", h.cmd.ProcessState, &h.out)
			}
		})
		t.Run("KILL is reported", func(t *testing.T) {
			h := signalled(t, unix.SIGKILL)
			if h.finish(); h.cmd.ProcessState.ExitCode() != 137 && h.cmd.ProcessState.String() != "signal: killed" {
				t.Error(h.cmd.ProcessState)
			}
		})
	})
}

func TestWhatCannotBeTracedIsStoppedAndOutlivesTheWatcher(t *testing.T) {
	// Without privilege a process can refuse to be traced, as all but the first do under Yama.
	unprivileged := slices.Insert(slices.Clone(processOne), 1, "--cap-drop", "ALL")
	unprivileged.skipIfForbidden(t)
	for name, end := range map[string]func(*heldTask){
		"let go":                func(h *heldTask) { h.give(0, 0) },
		"the watcher is killed": killWatcherOf,
	} {
		t.Run(name, func(t *testing.T) {
			// With job control on, the shell would give 147 for a stop that it saw.
			h := place{unprivileged, protocol.Watch}.start(t, lowCeiling, `exec bash -mc '$0 untraceable; echo $?' $0`)
			if states := h.awaitStill(t, lowCeiling); !strings.HasPrefix(states, "tT") {
				t.Errorf("states = %q, want a traced shell and a stopped child", states)
			}
			end(h)
			h.wantEnd(t, 0, "0\n")
		})
	}
	t.Run("the command itself", func(t *testing.T) {
		h := place{unprivileged, protocol.Watch}.start(t, lowCeiling, `sleep 0.3; exec $0 untraceable`)
		h.awaitState(t, protocol.Running, lowCeiling)
		h.awaitState(t, protocol.CannotHold, 0)
		h.wantEnd(t, 0, "")
	})
}

func killWatcherOf(h *heldTask) { check(unix.Kill(h.watcher(), unix.SIGKILL)) }

func (h *heldTask) watcher() int {
	task := h.processes(false)
	probes := slices.DeleteFunc(h.processes(true), func(pid int) bool { return slices.Contains(task, pid) })
	return probes[len(probes)-1]
}

func TestAWatchersDeathLetsGoOfAllButWhatTheTaskHasStopped(t *testing.T) {
	inEverySetting(t, func(t *testing.T, s setting) {
		h := place{s, protocol.Watch}.start(t, lowCeiling, `sleep 60 & kill -STOP $!; $0 grow; cut -d' ' -f3 /proc/$!/stat; kill -KILL $!`)
		h.awaitStill(t, lowCeiling)
		killWatcherOf(h)
		h.wantEnd(t, 0, "T\n")
	})
}

func TestACeilingIsBackedAndThenLapses(t *testing.T) {
	for _, mode := range []string{protocol.Run, protocol.Watch} {
		t.Run(mode, func(t *testing.T) {
			h := place{nil, mode}.start(t, lowCeiling, `$0 grow`, func(p *testPod) { p.Silence, p.Lapse = time.Second, 3*time.Second })
			h.awaitState(t, protocol.Held, lowCeiling)
			h.give(lowCeiling/2, lowCeiling/4)
			h.awaitState(t, protocol.Held, lowCeiling/2)
			check(h.Close())
			h.session = h.manager.session(t)
			h.awaitState(t, protocol.Held, lowCeiling/4)

			h.give(lowCeiling/2, lowCeiling/8)
			spoke := time.Now()
			h.awaitState(t, protocol.Held, lowCeiling/8)
			silent := time.Since(spoke)
			h.awaitState(t, protocol.Running, 0)
			if lapsed := time.Since(spoke); silent < time.Second || lapsed < 3*time.Second {
				t.Errorf("backed after %v, and lapsed after %v", silent, lapsed)
			}

			// A task that sits above a new ceiling runs on.
			h.await(t, "the rest", func() bool { return h.reading.MemoryBytes > block })
			time.Sleep(200 * time.Millisecond)
			h.give(lowCeiling, lowCeiling)
			h.awaitState(t, protocol.Running, lowCeiling)
			h.wantEnd(t, 0, "")
		})
	}
}

func TestThereIsNoFirstCeilingAtTheDeclaredRequest(t *testing.T) {
	h := place{nil, protocol.Watch}.start(t, 8000000000, `cat`)
	if h.awaitState(t, protocol.Running, 0); h.reading.Millis >= firstReading.Milliseconds() {
		t.Errorf("the first reading is %+v", h.reading)
	}
}

func TestWithoutTheFlagNothingIsHeld(t *testing.T) {
	m := newManager(t)
	startHeld(t, foreignPod(t).watchedScript(nil, m.watch(), `sleep 0.2; $0 grow`))
	s := m.session(t)
	s.give(lowCeiling, lowCeiling)
	if s.await(t, "the growth", func() bool { return s.reading.MemoryBytes > block }); s.reading.State != protocol.CannotHold {
		t.Errorf("reading = %+v", s.reading)
	}
}

// Busy loops share one core with each other, with their probe, and with rivals outside the task.
func TestUseAndWaitGiveDemand(t *testing.T) {
	const loop = "while :; do :; done"
	for _, tc := range []struct{ loops, rivals int }{{4, 0}, {1, 9}} {
		t.Run(fmt.Sprintf("%+v", tc), func(t *testing.T) {
			oneCore := setting{"taskset", "-c", "0"}
			oneCore.skipIfForbidden(t)
			for range tc.rivals {
				rival := foreignPod(t).exec(slices.Concat(oneCore, sh(loop))...)
				check(rival.Start())
				t.Cleanup(func() { _, _ = rival.Process.Kill(), rival.Wait() })
			}
			h := place{oneCore, protocol.Watch}.start(t, 0, strings.Repeat(loop+" & ", tc.loops)+"cat")
			// The loops get at most a quarter of what they want. The kernel counts a wait only when it ends, so the demand lags on a busy machine.
			h.await(t, "a demand of over twice the use, and no more than the loops could take", func() bool {
				r := h.reading
				used, demand := float64(r.CPUMillis)/float64(r.Millis), float64(r.CPUMillis)/float64(r.Millis-r.WaitMillis)
				return r.Millis > 3000 && demand > 2*used && demand < 1.3*float64(tc.loops)
			})
		})
	}
}

// Four threads share one core, so each waits for three quarters of the time. The first thread sleeps.
func TestAReportHasTheWaitOfEveryThread(t *testing.T) {
	oneCore := setting{"taskset", "-c", "0"}
	oneCore.skipIfForbidden(t)
	h := place{oneCore, protocol.Watch}.start(t, 0, "exec $0 threads")
	h.await(t, "a wait of over half of the runtime", func() bool {
		return h.session.report.RuntimeMillis > 3000 && 2*h.session.report.CPUWaitMillis > h.session.report.RuntimeMillis
	})
}

func TestOnlyGrowthAboveTheCeilingIsHeld(t *testing.T) {
	var v verdict
	for i, step := range []struct {
		ceiling, use int64
		held         bool
	}{
		{0, 900, false}, {500, 900, false}, {500, 901, false}, {500, 800, false}, {500, 802, true},
		{700, 802, true}, {802, 802, true}, {900, 802, false}, {900, 900, false}, {900, 901, true}, {0, 901, false},
		// A ceiling that follows a growing task upwards does not let it go on.
		{100, 100, false}, {110, 120, true},
	} {
		if v = v.after(step.ceiling*mib, step.use*mib); v.held != step.held {
			t.Errorf("step %d, %+v: %+v", i, step, v)
		}
	}
}
