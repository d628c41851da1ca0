package measure

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// block is the known allocation that the workloads make.
const block = 96 * mib

// workloads are tasks with known needs. The test binary runs one when it is given its name and a folder.
var workloads = map[string]func(dir string){
	"hold":          func(string) { allocate(); linger() },
	"spike":         func(string) { linger(); must(unix.Munmap(allocate())); linger() },
	"spike-at-exit": func(string) { linger(); allocate() },
	"together": func(dir string) {
		allocate()
		create(dir, fmt.Sprint(os.Getpid()), 0)
		for entries := []os.DirEntry(nil); len(entries) < 3; entries = value(os.ReadDir(dir)) {
			time.Sleep(5 * time.Millisecond)
		}
		linger()
		linger()
	},
	"share": func(string) {
		allocate()
		for range 3 {
			// Go cannot run in a forked child, so that only waits to be killed.
			if pid, _, _ := unix.RawSyscall(unix.SYS_CLONE, uintptr(unix.SIGCHLD), 0, 0); pid == 0 {
				_, _, _ = unix.RawSyscall6(unix.SYS_PPOLL, 0, 0, 0, 0, 0, 0)
			}
		}
		linger()
	},
	"spawn": func(string) {
		allocate()
		for range 100 {
			must(exec.Command("true").Run())
		}
	},
	"write":            func(dir string) { create(dir, "large", block); linger() },
	"map":              func(dir string) { mapFile(dir); linger() },
	"map-briefly":      func(dir string) { linger(); must(unix.Munmap(mapFile(dir))); linger() },
	"map-at-exit":      func(dir string) { linger(); mapFile(dir) },
	"map-and-allocate": func(dir string) { mapFile(dir); linger(); must(unix.Munmap(allocate())) },
	"spin": func(string) {
		for ownCPU() < 200*time.Millisecond {
			continue
		}
	},
}

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && workloads[os.Args[1]] != nil {
		workloads[os.Args[1]](os.Args[2])
		return
	}
	m.Run()
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func value[T any](v T, err error) T {
	must(err)
	return v
}

// linger lasts for several samples.
func linger() { time.Sleep(250 * time.Millisecond) }

func allocate() []byte {
	return value(unix.Mmap(-1, 0, block, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_POPULATE))
}

func create(dir, name string, size int64) *os.File {
	f := value(os.Create(filepath.Join(dir, name)))
	value(io.CopyN(f, value(os.Open("/dev/zero")), size))
	return f
}

func mapFile(dir string) []byte {
	return value(unix.Mmap(int(create(dir, "large", block).Fd()), 0, block, unix.PROT_READ, unix.MAP_SHARED|unix.MAP_POPULATE))
}

// runScript runs a shell script in which $0 is the test binary and $1 an empty folder.
func runScript(t testing.TB, c Command, script string) Usage {
	t.Helper()
	c.Args, c.Stderr = []string{"sh", "-c", script, value(os.Executable()), t.TempDir()}, os.Stderr
	usage, err := Run(c)
	if err != nil || usage.ExitCode != 0 {
		t.Fatalf("%s: exit code %d, error %v", script, usage.ExitCode, err)
	}
	return usage
}

func skipIfTempIsMemory(t *testing.T) {
	t.Helper()
	var fs unix.Statfs_t
	if must(unix.Statfs(os.TempDir(), &fs)); fs.Type == unix.TMPFS_MAGIC {
		t.Skip("the temporary folder is held in memory")
	}
}
