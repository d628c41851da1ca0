package measure

import (
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	envProcessors = "GOMAXPROCS"
	// envRestarted marks a program that Shrink has started again, and holds its hugePagesShed.
	envRestarted = "SNUG_PROBE_RESTARTED"
	// keptPrefix renames the command's own envProcessors across the restart.
	keptPrefix = "SNUG_PROBE_KEPT_"
)

// hugePagesShed says that huge pages are off for the caller alone.
var hugePagesShed bool

// Shrink gives back what Go's runtime has taken before main starts, by starting the program again if need be.
// It would keep 3 MiB on a node with 64 CPUs, and 4 MiB on one that hands transparent huge pages to everyone.
// The commands that the program runs see none of this.
func Shrink() {
	if shed, restarted := os.LookupEnv(envRestarted); restarted {
		hugePagesShed = shed == strconv.FormatBool(true)
		restoreEnvironment()
		return
	}
	hugePagesShed = shedHugePages()
	if runtime.GOMAXPROCS(0) > 1 || hugePagesShed && holdsHugePages() {
		restart()
	}
}

// shedHugePages reports whether huge pages were on, and are now off.
func shedHugePages() bool {
	off, err := unix.PrctlRetInt(unix.PR_GET_THP_DISABLE, 0, 0, 0, 0)
	return off == 0 && err == nil && unix.Prctl(unix.PR_SET_THP_DISABLE, 1, 0, 0, 0) == nil
}

func holdsHugePages() bool {
	return new(reader).read("/proc/self/smaps_rollup").value("AnonHugePages:") > 0
}

// restart returns only if it fails, which leaves the program larger but whole.
func restart() {
	program, err := os.Executable()
	if err != nil {
		return
	}
	env := os.Environ()
	if i := slices.IndexFunc(env, func(v string) bool { return strings.HasPrefix(v, envProcessors+"=") }); i >= 0 {
		env[i] = keptPrefix + env[i]
	}
	_ = unix.Exec(program, os.Args, append(env, envProcessors+"=1", envRestarted+"="+strconv.FormatBool(hugePagesShed)))
}

// restoreEnvironment undoes restart's changes. With these names, the calls cannot fail.
func restoreEnvironment() {
	processors, wasSet := os.LookupEnv(keptPrefix + envProcessors)
	for _, name := range []string{envRestarted, envProcessors, keptPrefix + envProcessors} {
		_ = os.Unsetenv(name)
	}
	if wasSet {
		_ = os.Setenv(envProcessors, processors)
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
