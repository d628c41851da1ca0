package shim

import (
	"encoding/binary"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// A Request is either NewSocket or the id of a process to kill when ControlFD closes,
// so that no container outlives a stand-in that was killed.
type Request int32

// NewSocket asks for a TCP socket of the pod's network, sent back as SCM_RIGHTS.
const NewSocket Request = 0

func hold() error {
	var guarded []*os.Process
	defer func() {
		for _, process := range guarded {
			_ = process.Kill() // It may have ended already.
		}
	}()

	control := os.NewFile(ControlFD, "control")
	for {
		var request Request
		if binary.Read(control, binary.NativeEndian, &request) != nil {
			return nil //nolint:nilerr // The other end is gone, which is how a pod ends.
		}
		if request == NewSocket {
			if err := sendSocket(); err != nil {
				return err
			}
		} else if process, err := os.FindProcess(int(request)); err == nil {
			guarded = append(slices.DeleteFunc(guarded, ended), process)
		}
	}
}

func ended(process *os.Process) bool { return process.Signal(unix.Signal(0)) != nil }

func sendSocket() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	return unix.Sendmsg(ControlFD, []byte{0}, unix.UnixRights(socket), nil, 0)
}
