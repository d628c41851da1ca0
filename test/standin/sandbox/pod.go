// Package sandbox runs containers as bubblewrap sandboxes. It makes no cgroup, and its mounts
// and networks exist only in namespaces of their own.
//
// Run by root, a container really has the user that it asks for. Run by anyone else, it
// has that person's rights and only appears to be the user that it asks for.
package sandbox

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"snug.dev/snug/test/standin/shim"
)

// Privileged says whether containers and their files can belong to other users.
func Privileged() bool { return os.Geteuid() == 0 }

// Pod is a network, with only a loopback interface, that containers share.
type Pod struct {
	shimPath string
	holder   *exec.Cmd

	mu      sync.Mutex
	control *net.UnixConn
}

// NewPod starts the process that holds a pod's network.
func NewPod(shimPath string) (*Pod, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "control"), os.NewFile(uintptr(pair[1]), "control")
	defer ours.Close()
	defer theirs.Close()
	control, err := net.FileConn(ours)
	if err != nil {
		return nil, err
	}

	pod := &Pod{shimPath: shimPath, holder: exec.Command(shimPath, shim.Hold), control: control.(*net.UnixConn)}
	pod.holder.ExtraFiles = []*os.File{theirs}
	pod.holder.SysProcAttr = newNetwork()
	if err := pod.holder.Start(); err != nil {
		return nil, errors.Join(fmt.Errorf("making a network namespace: %w", err), control.Close())
	}
	if err := pod.raiseLoopback(); err != nil {
		return nil, errors.Join(fmt.Errorf("setting up a network namespace: %w", err), pod.Close())
	}
	return pod, nil
}

func newNetwork() *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{Setsid: true, Cloneflags: unix.CLONE_NEWNET}
	if !Privileged() {
		attr.Cloneflags |= unix.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
	}
	return attr
}

// Close kills the pod's containers.
func (p *Pod) Close() error { return errors.Join(p.control.Close(), p.holder.Wait()) }

// Dial connects to a port inside the pod.
func (p *Pod) Dial(ctx context.Context, port int) (net.Conn, error) {
	dialer := net.Dialer{Control: p.swapSocket}
	return dialer.DialContext(ctx, "tcp4", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
}

// Listen accepts connections that the pod makes to a loopback address.
func (p *Pod) Listen(ctx context.Context, address string) (net.Listener, error) {
	config := net.ListenConfig{Control: p.swapSocket}
	return config.Listen(ctx, "tcp4", address)
}

// swapSocket puts a socket of the pod's network in place of one of the host's. A socket
// stays in the network where it was made, whoever holds it.
func (p *Pod) swapSocket(_, _ string, conn syscall.RawConn) error {
	socket, err := p.newSocket()
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	controlErr := conn.Control(func(fd uintptr) { err = unix.Dup3(socket, int(fd), unix.O_CLOEXEC) })
	return errors.Join(controlErr, err)
}

func (p *Pod) newSocket() (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.send(shim.NewSocket); err != nil {
		return 0, err
	}
	rights := make([]byte, unix.CmsgSpace(4))
	if _, _, _, _, err := p.control.ReadMsgUnix(make([]byte, 1), rights); err != nil {
		return 0, err
	}
	messages, err := unix.ParseSocketControlMessage(rights)
	if err != nil {
		return 0, err
	}
	sockets, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return 0, err
	}
	return sockets[0], nil
}

func (p *Pod) send(request shim.Request) error {
	return binary.Write(p.control, binary.NativeEndian, request)
}

func (p *Pod) raiseLoopback() error {
	socket, err := p.newSocket()
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

// enter returns the start of a command that joins some of another process's namespaces.
func enter(pid int, namespaces ...string) []string {
	args := append([]string{"nsenter", "--target", strconv.Itoa(pid)}, namespaces...)
	if !Privileged() {
		args = append(args, "--user", "--preserve-credentials")
	}
	return args
}
