package probe

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"snug.dev/snug/internal/probe/protocol"
)

const (
	mib = 1 << 20
	// block is the known allocation that the workloads make.
	block = 200 * mib
	// overBlock allows for the workload's runtime, its page tables, a shell and the watcher.
	overBlock = 12 * mib
)

// workloads are tasks with known needs. The test binary runs one when it is given its name.
var workloads = map[string]func(){
	"allocate": func() { allocate() },
	"hold":     func() { allocate(); awaitEndOfInput() },
	"spike": func() {
		time.Sleep(time.Second)
		check(unix.Munmap(allocate()))
		awaitEndOfInput()
	},
	"threads": func() {
		runtime.LockOSThread()
		runtime.GOMAXPROCS(5)
		for range 4 {
			go func() {
				for { //nolint:revive,staticcheck // It is meant to spin.
				}
			}()
		}
		awaitEndOfInput()
	},
	"spin": func() {
		for used := (unix.Rusage{}); used.Utime.Nano()+used.Stime.Nano() < int64(300*time.Millisecond); {
			check(unix.Getrusage(unix.RUSAGE_SELF, &used))
		}
	},
}

func allocate() []byte {
	return must(unix.Mmap(-1, 0, block, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_POPULATE))
}

func awaitEndOfInput() { _, _ = io.Copy(io.Discard, os.Stdin) }

// watchedScript is a shell script in which $0 is the test binary.
func (p testPod) watchedScript(s setting, watch []string, script string) *exec.Cmd {
	return p.exec(slices.Concat(s, watch, sh(script), []string{must(os.Executable())})...)
}

// startHeld starts a command, and returns a function that ends its input and waits for it.
func startHeld(t testing.TB, cmd *exec.Cmd) (finish func()) {
	input := must(cmd.StdinPipe())
	check(cmd.Start())
	finish = func() { _, _ = input.Close(), cmd.Wait() }
	t.Cleanup(finish)
	return finish
}

func TestAWatcherReportsKnownAllocations(t *testing.T) {
	inEverySetting(t, func(t *testing.T, s setting) {
		for name, tc := range map[string]struct {
			script string
			want   int64
		}{
			"the command itself":       {`exec $0 hold`, block},
			"a peak between samples":   {`exec $0 spike`, block},
			"a child and an orphan":    {`exec 3<&0; ($0 hold <&3 &); $0 hold`, 2 * block},
			"after TERM to its group":  {`trap "" TERM; kill 0; exec $0 hold`, block},
			"after TERM to everything": {`kill -TERM -1; kill -HUP -1; kill -QUIT -1; exec $0 hold`, block},
		} {
			if s == nil && name == "after TERM to everything" {
				continue
			}
			t.Run(name, func(t *testing.T) {
				m, p := newManager(t), foreignPod(t)
				finish := startHeld(t, p.watchedScript(s, m.watch(), tc.script))
				session := m.session(t)
				session.await(t, "the peak", func() bool { return session.report.PeakMemoryBytes >= tc.want*95/100 })
				finish()
				if got := session.lastReport(t); got.PeakMemoryBytes > tc.want*(block+overBlock)/block || len(got.SeriesMiB) == 0 || p.message() != "" {
					t.Errorf("got %s and the message %q, want %d bytes", got.Encode(), p.message(), tc.want)
				}
			})
		}
	})
}

// A busy machine may keep the watcher from the CPU at the last moment, so the best of several tries counts.
func TestATaskThatAllocatesAndEndsAtOnceIsMeasured(t *testing.T) {
	inEverySetting(t, func(t *testing.T, s setting) {
		var peaks []int64
		for range 10 {
			m := newManager(t)
			check(foreignPod(t).watchedScript(s, m.watch(), `exec $0 allocate`).Run())
			peak := m.session(t).lastReport(t).PeakMemoryBytes
			if peaks = append(peaks, peak/mib); peak >= block*95/100 && peak <= block+overBlock {
				return
			}
		}
		t.Errorf("peaks of %v MiB, want %d", peaks, block/mib)
	})
}

func TestAWatcherReportsCPUAndBytes(t *testing.T) {
	inEverySetting(t, func(t *testing.T, s setting) {
		m := newManager(t)
		finish := startHeld(t, foreignPod(t).watchedScript(s, m.watch(), `$0 spin; head -c 8388608 /dev/zero | cat >/dev/null; cat`))
		session := m.session(t)
		session.await(t, "the writes", func() bool { return session.report.WrittenBytes >= 16*mib })
		session.await(t, "the CPU time", func() bool { return min(session.report.CPUMillis, session.reading.CPUMillis) >= 280 })
		finish()
		if got := session.lastReport(t); got.CPUMillis < 280 || got.CPUMillis > 550 || got.ReadBytes/mib != 16 || got.WrittenBytes/mib != 16 {
			t.Errorf("got %s, want 300 ms of CPU time and 16 MiB each way", got.Encode())
		}
	})
}

// The cgroup is a folder of plain files, mounted where only the command and its watcher see it.
func TestAWatcherReadsTheCgroupThatItSharesWithTheCommand(t *testing.T) {
	for name, members := range map[string]string{"process 1": "1\n2\n3\n", "under process 1": "1\n2\n4\n"} {
		t.Run(name, func(t *testing.T) {
			settings[name].skipIfForbidden(t)
			cgroup := t.TempDir()
			write := func(files map[string]string) {
				for name, content := range files {
					check(os.WriteFile(cgroup+"/new", []byte(content), 0o600))
					check(os.Rename(cgroup+"/new", cgroup+"/"+name))
				}
			}
			write(map[string]string{"cgroup.procs": members, "memory.current": "1000000", "memory.stat": "anon 1000000", "cpu.stat": "usage_usec 7000000"})
			m, s := newManager(t), slices.Insert(slices.Clone(settings[name]), len(namespace), "--ro-bind", cgroup, "/sys/fs/cgroup")
			startHeld(t, foreignPod(t).watchedScript(s, m.watch(), "cat"))
			session := m.session(t)
			write(map[string]string{"memory.peak": "90000000", "memory.events": "oom_kill 1", "cpu.stat": "usage_usec 12000000"})
			session.await(t, "the cgroup's figures", func() bool {
				got := session.report
				return got.PeakMemoryBytes == 90e6 && got.MemoryKills == 1 && got.CPUMillis > 4000 && got.CPUMillis <= 5000
			})
			write(map[string]string{"memory.stat": "anon 1000000\nactive_file 7000000", "cpu.pressure": "some total=900000000\nfull total=400000"})
			session.await(t, "its cache and its wait", func() bool { return session.reading.CacheBytes == 7e6 && session.reading.WaitMillis >= 400 })
		})
	}
}

func TestAWatcherReportsScratchFiles(t *testing.T) {
	var fs unix.Statfs_t
	if check(unix.Statfs(os.TempDir(), &fs)); fs.Type == unix.TMPFS_MAGIC {
		t.Skip("the temporary folder is held in memory")
	}
	m := newManager(t)
	startHeld(t, foreignPod(t).watchedScript(nil, m.watch(), `exec 3>`+t.TempDir()+`/a; head -c 4194304 /dev/zero >&3; cat`))
	session := m.session(t)
	session.await(t, "the file", func() bool { return session.report.ScratchBytes >= 4*mib })
}

func TestEveryConnectionOfAWatcherStartsWithItsReport(t *testing.T) {
	m := newManager(t)
	startHeld(t, foreignPod(t).watchedScript(nil, m.watch(), `exec $0 hold`))
	first := m.session(t)
	if first.next(); first.report.PeakMemoryBytes == 0 {
		t.Errorf("the token was followed by %q", first.lines.Text())
	}
	first.await(t, "the peak", func() bool { return first.reading.MemoryBytes >= block })
	check(first.Close())

	second := m.session(t)
	if second.next(); second.report.PeakMemoryBytes < block*95/100 {
		t.Errorf("after a break, the token was followed by %q", second.lines.Text())
	}
	steady := second.report.RuntimeMillis
	second.await(t, "a later runtime", func() bool { return second.report.RuntimeMillis > steady })
}

func TestStagedInputIsWhatTheTaskFoundAndNotWhatItWrote(t *testing.T) {
	data := t.TempDir()
	work, yesterday := filepath.Join(data, "work"), time.Now().AddDate(0, 0, -1)
	for name, size := range map[string]int{"reads": 1000, "genome": 200, "linked-later": 30, "unrelated": 4} {
		path := filepath.Join(data, name)
		check(os.WriteFile(path, make([]byte, size), 0o600))
		check(os.Chtimes(path, yesterday, yesterday))
	}
	check(os.Mkdir(work, 0o700))
	check(os.Symlink("../genome", work+"/link"))
	check(os.Symlink(".", work+"/loop"))

	m := newManager(t)
	cmd := foreignPod(t).watchedScript(nil, m.watch(protocol.InputFlag, work), `cat reads './reads' >copy; cp genome work/made; sleep 0.05; ln -s $PWD/linked-* work; cat`)
	cmd.Dir = data
	finish := startHeld(t, cmd)
	session := m.session(t)
	session.await(t, "the input", func() bool { return session.report.StagedBytes != nil && *session.report.StagedBytes >= 1230 })
	finish()
	if got := session.lastReport(t); *got.StagedBytes != 1230 {
		t.Errorf("got %s, want 1230 bytes staged", got.Encode())
	}
}

func TestACommandRunsWhenItsWatcherCannotReport(t *testing.T) {
	gone := newManager(t)
	check(gone.Close())
	for _, flags := range [][]string{nil, {protocol.Live, gone.address()}, {protocol.Live, "nonsense"}, {"--unknown", "flag"}} {
		cmd := foreignPod(t).command(slices.Concat([]string{protocol.Watch}, flags, []string{"--", "echo", "ran"})...)
		if out, err := cmd.CombinedOutput(); err != nil || string(out) != "ran\n" {
			t.Errorf("%q: %v: %s", flags, err, out)
		}
	}
}

// Go's runtime takes GOMAXPROCS for the number of CPUs. Left alone, it spends over 5 MiB on 256 of them.
func TestAWatcherIsSmallOnANodeWithManyCPUs(t *testing.T) {
	m, p := newManager(t), foreignPod(t)
	p.env = []string{"GOMAXPROCS=256"}
	check(p.watchedScript(nil, m.watch(), "sleep 0.3").Run())
	if got := m.session(t).lastReport(t).PeakMemoryBytes; got == 0 || got > 3*mib {
		t.Errorf("a sleeping task and its watcher took %d KiB", got>>10)
	}
}
