// Package vm runs a real node in a QEMU guest that has no network card.
//
// One serial port links the guest to the host, and carries many connections. Those that the
// guest opens all lead to the API server. Those that the host opens lead to the guest's agent.
package vm

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// These addresses exist only inside the guest.
var (
	Services = netip.MustParsePrefix("10.96.0.0/16")
	NodeIP   = netip.MustParseAddr("10.0.2.15")
)

// The files in a Machine's folder.
const (
	kernel          = "vmlinuz"
	initramfs       = "initramfs.cpio"
	rootDisk        = "root.img"
	credentialsDisk = "credentials.tar"
)

// Machine describes a guest.
type Machine struct {
	// Dir holds the kernel, the initramfs and the root disk, and gets the logs.
	Dir string
	// Cgroup is v1 or v2.
	Cgroup string
	// APIAddress is the API server's host and port, and the one place that the guest can reach.
	APIAddress string
	// Credentials are files for the guest's /etc/kubernetes.
	Credentials []string
}

// Run boots the guest, and passes it the connections made to tunnel. It returns when ctx ends or
// the guest stops, and removes the disks.
func (m Machine) Run(ctx context.Context, tunnel net.Listener) (err error) {
	defer func() { err = errors.Join(err, os.Remove(m.path(rootDisk)), os.RemoveAll(m.path(credentialsDisk))) }()
	if err := m.writeCredentials(); err != nil {
		return err
	}
	log, err := os.Create(m.path("qemu.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC|syscall.SOCK_NONBLOCK, 0)
	if err != nil {
		return err
	}
	hostEnd, guestEnd := os.NewFile(uintptr(ends[0]), "link"), os.NewFile(uintptr(ends[1]), "link")
	defer hostEnd.Close()
	defer guestEnd.Close()
	link, err := OpenHostEnd(hostEnd)
	if err != nil {
		return err
	}
	go link.Serve(tunnel, m.APIAddress)

	qemu := exec.CommandContext(ctx, "qemu-system-x86_64", m.arguments()...)
	qemu.Dir, qemu.Stdout, qemu.Stderr, qemu.ExtraFiles = m.Dir, log, log, []*os.File{guestEnd}
	qemu.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return fmt.Errorf("the guest stopped (%v); see qemu.log, console.log and node.log in %s", qemu.Run(), m.Dir) //nolint:errorlint // It may be nil.
}

func (m Machine) path(name string) string { return filepath.Join(m.Dir, name) }

func (m Machine) arguments() []string {
	_, apiPort, _ := net.SplitHostPort(m.APIAddress)
	commandLine := []string{
		"console=ttyS0", "quiet", "panic=-1", "ipv6.disable=1",
		"softlockup_panic=1", "watchdog_thresh=30", // A guest that hangs ends, and says where.
		// These spare the emulator work. With norandmaps, it reuses translated code from one process to the next.
		"mitigations=off", "norandmaps", "init_on_alloc=0", "tsc=reliable",
		"hardened_usercopy=off", "randomize_kstack_offset=off", "apparmor=0", "audit=0",
		// The kernel gives these to init as variables.
		"CGROUP=" + m.Cgroup, "NODE_IP=" + NodeIP.String(), "API_PORT=" + apiPort,
	}
	return []string{
		"-accel", "tcg,thread=multi", "-nodefaults", "-no-user-config", "-nic", "none", "-display", "none", "-no-reboot",
		"-sandbox", "on,spawn=deny",
		"-machine", "q35", "-cpu", "qemu64", "-smp", "2", "-m", "8G",
		"-kernel", kernel, "-initrd", initramfs, "-append", strings.Join(commandLine, " "),
		"-drive", "if=virtio,format=raw,cache=unsafe,file=" + rootDisk,
		"-drive", "if=virtio,format=raw,readonly=on,file=" + credentialsDisk,
		"-device", "virtio-rng-pci", "-serial", "file:console.log",
		"-device", "virtio-serial-pci",
		"-chardev", "socket,id=link,fd=3", "-device", "virtserialport,chardev=link,nr=1",
		"-chardev", "file,id=log,path=node.log", "-device", "virtserialport,chardev=log,nr=2",
	}
}

// writeCredentials makes a disk that holds a tar archive in place of a file system.
func (m Machine) writeCredentials() error {
	disk, err := os.OpenFile(m.path(credentialsDisk), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer disk.Close()
	archive := tar.NewWriter(disk)
	for _, file := range m.Credentials {
		content, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		if err := archive.WriteHeader(&tar.Header{Name: filepath.Base(file), Mode: 0o600, Size: int64(len(content))}); err != nil {
			return err
		}
		if _, err := archive.Write(content); err != nil {
			return err
		}
	}
	return archive.Close()
}
