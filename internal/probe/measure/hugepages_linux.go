package measure

import (
	"os"

	"golang.org/x/sys/unix"
)

// restartedMark tells a program that it has turned huge pages off itself, and did not inherit that.
const restartedMark = "SNUG_PROBE_RESTARTED"

// hugePagesShed says that huge pages are off for the caller alone.
var hugePagesShed bool

// ShedHugePages keeps transparent huge pages from the calling program, but not from the commands that it runs.
// Where a node hands them to everyone, they swell the probe's heap from 1 to 4 MiB of the task's memory.
// Go's runtime takes them before main starts, so this may start the program again.
func ShedHugePages() {
	if _, hugePagesShed = os.LookupEnv(restartedMark); hugePagesShed {
		_ = os.Unsetenv(restartedMark) // It cannot fail on Linux.
		return
	}
	if off, err := unix.PrctlRetInt(unix.PR_GET_THP_DISABLE, 0, 0, 0, 0); off != 0 || err != nil {
		return
	}
	hugePagesShed = unix.Prctl(unix.PR_SET_THP_DISABLE, 1, 0, 0, 0) == nil
	if !hugePagesShed || new(reader).read("/proc/self/smaps_rollup").value("AnonHugePages:") == 0 {
		return
	}
	if program, err := os.Executable(); err == nil {
		_ = unix.Exec(program, os.Args, append(os.Environ(), restartedMark+"=")) // If it fails, the program is only larger.
	}
}

// withHugePages starts a command with the setting that the caller had at first, since a child inherits it.
func withHugePages(start func() error) error {
	if hugePagesShed {
		// The same call has worked before.
		_ = unix.Prctl(unix.PR_SET_THP_DISABLE, 0, 0, 0, 0)
		defer func() { _ = unix.Prctl(unix.PR_SET_THP_DISABLE, 1, 0, 0, 0) }()
	}
	return start()
}
