package sandbox

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"snug.dev/snug/test/standin/shim"
)

// A launch is a command that joins the pod's network, passes through a wrapper and ends
// in the shim, which becomes the process that was asked for.
type launch struct {
	*exec.Cmd
	outcome *os.File
}

var errNoSandbox = errors.New("the sandbox could not be built")

func (p *Pod) newLaunch(wrapper []string, process shim.Process) (*launch, error) {
	self := "/proc/self/fd/" + strconv.Itoa(shim.SelfFD)
	args := slices.Concat(enter(p.holder.Process.Pid, "--net"), wrapper, []string{self, shim.Become})
	l := &launch{Cmd: exec.Command(args[0], args[1:]...)}
	l.Env = []string{"PATH=" + os.Getenv("PATH")}
	l.SysProcAttr = &syscall.SysProcAttr{Setsid: true}

	process.SwitchUser = Privileged()
	executable, openErr := os.Open(p.shimPath)
	description, describeErr := describe(process)
	outcome, outcomeWriter, pipeErr := os.Pipe()
	l.outcome, l.ExtraFiles = outcome, []*os.File{executable, description, outcomeWriter}
	if err := errors.Join(openErr, describeErr, pipeErr); err != nil {
		closeAll(append(l.ExtraFiles, outcome)...)
		return nil, err
	}
	return l, nil
}

func describe(process shim.Process) (*os.File, error) {
	fd, err := unix.MemfdCreate("process", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), "process")
	encodeErr := json.NewEncoder(file).Encode(process)
	_, seekErr := file.Seek(0, io.SeekStart)
	return file, errors.Join(encodeErr, seekErr)
}

// start runs the command until the shim's outcome is known: when it has become the
// process, or, if the wrapper keeps the shim's files open, when the wrapper ends.
func (l *launch) start() error {
	defer l.outcome.Close()
	err := l.Start()
	closeAll(l.ExtraFiles...)
	if err != nil {
		return err
	}
	outcome, err := io.ReadAll(l.outcome)
	switch reason, reached := strings.CutPrefix(string(outcome), shim.Reached); {
	case err != nil:
		return err
	case !reached:
		return errNoSandbox
	case reason != "":
		return errors.New(reason)
	}
	return nil
}

// wait returns the exit code, or 128 plus the signal that ended the command.
func (l *launch) wait() int {
	_ = l.Wait() // ProcessState tells all that matters.
	if l.ProcessState == nil {
		return shim.FailureCode
	}
	if status, ok := l.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return l.ProcessState.ExitCode()
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close() // Nothing was written that could be lost.
	}
}
