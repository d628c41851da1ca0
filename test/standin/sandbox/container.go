package sandbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"

	"snug.dev/snug/test/standin/shim"
)

// Spec describes a container.
type Spec struct {
	shim.Process
	Hostname string
	// Root is a folder that this container alone uses as its root.
	Root         string
	ReadOnlyRoot bool
	Mounts       []Mount
	Memory       MemoryPolicy
	// Output gets both standard output and standard error.
	Output io.Writer
}

// Mount shows a file or folder of the host inside a container.
type Mount struct {
	Source, Target string
	ReadOnly       bool
}

// Exit says how a container ended.
type Exit struct {
	Code      int
	OOMKilled bool
}

// Container is a command that runs as the first process of its own PID namespace.
type Container struct {
	pod  *Pod
	spec Spec
	init *os.Process

	memoryLimit atomic.Int64
	memoryUsed  atomic.Int64
	oomKilled   atomic.Bool

	done     chan struct{}
	exitCode int
}

const (
	infoFD = shim.OutcomeFD + 1
	// sharedMemoryBytes is the size of /dev/shm under containerd.
	sharedMemoryBytes = 64 << 20
)

// Start returns once the container's command is running.
func (p *Pod) Start(spec Spec) (*Container, error) {
	output, outputWriter, outputErr := os.Pipe()
	info, infoWriter, infoErr := os.Pipe()
	defer closeAll(outputWriter, info, infoWriter)
	l, launchErr := p.newLaunch(bubblewrap(spec), spec.Process)
	if err := errors.Join(outputErr, infoErr, launchErr, ownOutput(outputWriter, spec.UID)); err != nil {
		closeAll(output)
		return nil, err
	}
	l.Stdout, l.Stderr = outputWriter, outputWriter
	l.ExtraFiles = append(l.ExtraFiles, infoWriter)

	c := &Container{pod: p, spec: spec, done: make(chan struct{})}
	c.memoryLimit.Store(spec.Memory.LimitBytes)
	filesBefore := DiskUsage(spec.Memory.Folders...)
	err := l.start()
	if err == nil {
		err = c.findInit(info)
	}
	if err != nil {
		defer closeAll(output)
		closeAll(outputWriter)
		complaint, _ := io.ReadAll(output)
		l.wait()
		return nil, errors.Join(err, asError(complaint))
	}

	go c.watchMemory(filesBefore)
	go func() {
		defer close(c.done)
		defer closeAll(output)
		_, _ = io.Copy(spec.Output, output) // A log that cannot be written is no reason to stop.
		c.exitCode = l.wait()
	}()
	return c, nil
}

func asError(text []byte) error {
	if text = bytes.TrimSpace(text); len(text) > 0 {
		return errors.New(string(text))
	}
	return nil
}

// ownOutput lets the container open its own output again, as /dev/stdout.
func ownOutput(pipe *os.File, uid int) error {
	if !Privileged() {
		return nil
	}
	return pipe.Chown(uid, -1)
}

func (c *Container) findInit(info io.Reader) error {
	var started struct {
		PID int `json:"child-pid"`
	}
	err := json.NewDecoder(info).Decode(&started)
	if err != nil {
		return fmt.Errorf("reading bubblewrap's report: %w", err)
	}
	if c.init, err = os.FindProcess(started.PID); err != nil {
		return err
	}
	return c.pod.send(shim.Request(started.PID))
}

func bubblewrap(spec Spec) []string {
	args := []string{
		"bwrap", "--unshare-pid", "--as-pid-1", "--unshare-ipc", "--unshare-cgroup", "--new-session",
		"--unshare-uts", "--hostname", spec.Hostname, "--info-fd", strconv.Itoa(infoFD),
		"--bind", spec.Root, "/", "--proc", "/proc",
	}
	if Privileged() {
		// User 0 is the host's, and needs no capability to write to these.
		args = append(args, "--ro-bind", "/proc/sys", "/proc/sys", "--ro-bind-try", "/proc/sysrq-trigger", "/proc/sysrq-trigger")
	} else {
		args = append(args, "--unshare-user", "--uid", strconv.Itoa(spec.UID), "--gid", strconv.Itoa(spec.GID))
	}
	args = append(args, devices()...)

	parentsFirst := func(a, b Mount) int { return strings.Compare(a.Target, b.Target) }
	for _, mount := range slices.SortedStableFunc(slices.Values(spec.Mounts), parentsFirst) {
		// Left to --bind, missing parents would be closed to other users.
		args = append(args, "--perms", "0755", "--dir", path.Dir(mount.Target), "--bind", mount.Source, mount.Target)
	}
	// Read-only comes last, since a mount point may have to be made inside another mount.
	for _, mount := range spec.Mounts {
		if mount.ReadOnly {
			args = append(args, "--remount-ro", mount.Target)
		}
	}
	args = append(args, "--perms", "0755", "--dir", spec.Dir)
	if spec.ReadOnlyRoot {
		args = append(args, "--remount-ro", "/")
	}
	return args
}

// devices does the work of bubblewrap's --dev, which would add a user namespace that Exec cannot join.
func devices() []string {
	args := []string{
		"--tmpfs", "/dev",
		"--perms", "1777", "--size", strconv.Itoa(sharedMemoryBytes), "--tmpfs", "/dev/shm",
		"--symlink", "/proc/self/fd", "/dev/fd",
	}
	for _, name := range []string{"null", "zero", "full", "random", "urandom"} {
		args = append(args, "--dev-bind", "/dev/"+name, "/dev/"+name)
	}
	for fd, name := range []string{"stdin", "stdout", "stderr"} {
		args = append(args, "--symlink", "/proc/self/fd/"+strconv.Itoa(fd), "/dev/"+name)
	}
	return args
}

// Signal signals the container's first process. As under any runtime, the kernel drops
// every signal but KILL unless that process has a handler for it.
func (c *Container) Signal(signal syscall.Signal) {
	_ = c.init.Signal(signal) // It may have ended already.
}

// Done is closed when every process has ended and all output is written.
func (c *Container) Done() <-chan struct{} { return c.done }

// Wait blocks until Done.
func (c *Container) Wait() Exit {
	<-c.done
	return Exit{Code: c.exitCode, OOMKilled: c.oomKilled.Load()}
}

// Exec runs another command in the container and returns its exit code.
func (c *Container) Exec(args []string, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
	process := c.spec.Process
	process.Args = args
	l, err := c.pod.newLaunch(enter(c.init.Pid, "--mount", "--pid", "--ipc", "--uts", "--cgroup", "--root"), process)
	if err != nil {
		return 0, err
	}
	l.Stdout, l.Stderr = stdout, stderr
	if stdin != nil {
		// With stdin as l.Stdin, wait would block until the caller closed it.
		input, err := l.StdinPipe()
		if err != nil {
			return 0, err
		}
		go func() {
			defer input.Close()
			_, _ = io.Copy(input, stdin) // The command need not read it all.
		}()
	}
	err = l.start()
	return l.wait(), err
}
