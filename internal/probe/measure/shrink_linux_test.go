package measure

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func init() { workloads["shed"], workloads["shrunk"] = shed, shrunk }

// shrunk runs a script as the probe would.
func shrunk(script string) {
	Shrink()
	value(Run(Command{Args: []string{"sh", "-c", script}, Stdout: os.Stdout}))
}

func runShrunk(script string, env ...string) text {
	cmd := exec.Command(value(os.Executable()), "shrunk", script)
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH")}, env...)
	return value(cmd.Output())
}

// Go's runtime takes GOMAXPROCS for the number of CPUs. Left alone, it spends over 5 MiB on 256 of them.
func TestCallerIsNoLargerOnANodeWithManyCPUs(t *testing.T) {
	size := func(cpus string) int64 {
		return runShrunk("cat /proc/$PPID/status", "GOMAXPROCS="+cpus).value("RssAnon:") * kib
	}
	if one, many := size("1"), size("256"); one == 0 || many > one+mib {
		t.Errorf("%d KiB with one CPU, and %d KiB with 256", one/kib, many/kib)
	}
}

func TestCommandKeepsItsOwnGOMAXPROCS(t *testing.T) {
	for _, env := range [][]string{nil, {"GOMAXPROCS="}, {"GOMAXPROCS=1"}, {"GOMAXPROCS=8"}} {
		if got := strings.Fields(string(runShrunk("env | grep -e GOMAXPROCS -e SNUG_PROBE", env...))); !slices.Equal(got, env) {
			t.Errorf("the command was given %q, and saw %q", env, got)
		}
	}
}

// shed asks for huge pages, as a node that hands them to everyone would give them to Go's heap.
// Then it shows how it and a command of its own stand.
func shed(string) {
	heap := value(unix.Mmap(-1, 0, 8*mib, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON))
	_ = unix.Madvise(heap, unix.MADV_HUGEPAGE) // Without them, there is nothing to shed.
	heap[4*mib] = 1
	// The pause lets the caller get past the command's start.
	const show = `sleep 0.5; grep -h THP_enabled /proc/$PPID/status /proc/$$/status; grep AnonHuge /proc/$PPID/smaps_rollup; env | grep -c SNUG_PROBE`
	shrunk(show)
}

func TestHugePagesAreKeptFromTheCallerButNotFromItsCommand(t *testing.T) {
	if new(reader).read("/proc/self/status").value("THP_enabled:") == 0 {
		t.Skip("there are no huge pages here")
	}
	shown := value(exec.Command(value(os.Executable()), "shed", "").Output())
	if got, want := strings.Join(strings.Fields(string(shown)), " "), "THP_enabled: 0 THP_enabled: 1 AnonHugePages: 0 kB 0"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
