package shim

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Process is a command and the identity that it runs under.
type Process struct {
	Args     []string
	Env      []string
	Dir      string
	UID, GID int
	Groups   []int
	// Capabilities is the mask that a process of user 0 keeps.
	Capabilities uint32
	// SwitchUser is false where a user namespace already shows the process as UID.
	SwitchUser bool
}

func become() error {
	runtime.LockOSThread() // Capabilities belong to a thread.
	for _, fd := range []int{SelfFD, ProcessFD, OutcomeFD} {
		unix.CloseOnExec(fd)
	}
	outcome := os.NewFile(OutcomeFD, "outcome")
	fmt.Fprint(outcome, Reached)

	var process Process
	err := json.NewDecoder(os.NewFile(ProcessFD, "process")).Decode(&process)
	if err == nil {
		err = process.exec()
	}
	fmt.Fprint(outcome, err)
	os.Exit(FailureCode)
	return nil
}

func (p Process) exec() error {
	if len(p.Args) == 0 {
		return errors.New("no command specified")
	}
	if err := os.Chdir(p.Dir); err != nil {
		return err
	}
	if err := p.dropPrivileges(); err != nil {
		return fmt.Errorf("becoming user %d: %w", p.UID, err)
	}
	for _, variable := range p.Env {
		if search, ok := strings.CutPrefix(variable, "PATH="); ok {
			if err := os.Setenv("PATH", search); err != nil {
				return err
			}
		}
	}
	path, err := exec.LookPath(p.Args[0])
	if err != nil {
		return err
	}
	unix.Umask(0o022)
	return fmt.Errorf("exec %s: %w", path, syscall.Exec(path, p.Args, p.Env))
}

func (p Process) dropPrivileges() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if p.SwitchUser {
		if err := errors.Join(syscall.Setgroups(p.Groups), syscall.Setgid(p.GID), syscall.Setuid(p.UID)); err != nil {
			return err
		}
	}
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var held [2]unix.CapUserData
	if err := unix.Capget(&header, &held[0]); err != nil {
		return err
	}
	kept := held[0].Permitted & p.Capabilities
	held = [2]unix.CapUserData{{Effective: kept, Permitted: kept}}
	return unix.Capset(&header, &held[0])
}
