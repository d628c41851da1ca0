package measure

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func init() { workloads["shed"] = shed }

// shed asks for huge pages, as a node that hands them to everyone would give them to Go's heap.
// Then it shows how it and a command of its own stand.
func shed(string) {
	heap := value(unix.Mmap(-1, 0, 8*mib, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON))
	_ = unix.Madvise(heap, unix.MADV_HUGEPAGE) // Without them, there is nothing to shed.
	heap[4*mib] = 1
	ShedHugePages()
	// The pause lets the caller get past the command's start.
	const show = `sleep 0.5; grep -h THP_enabled /proc/$PPID/status /proc/$$/status; grep AnonHuge /proc/$PPID/smaps_rollup; env | grep -c SNUG_PROBE`
	value(Run(Command{Args: []string{"sh", "-c", show}, Stdout: os.Stdout}))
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
