//go:build linux

package probe

import (
	"errors"
	"net/netip"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"snug.dev/snug/internal/probe/protocol"
)

const (
	// A task that is over by connectAfter has nothing to gain from a connection.
	connectAfter = 500 * time.Millisecond
	// The pause before another try at connecting doubles up to maxRedial.
	maxRedial     = 30 * time.Second
	socketTimeout = 5 * time.Second
)

// reporter sends readings from a goroutine of its own, so that nothing on the network can hold up the task.
type reporter struct {
	address, tokenPath string
	readings           chan protocol.Reading
	tried, heard       atomic.Bool
	// These belong to the sampler. high is the most that it has seen since its last reading.
	pacer protocol.Pacer
	high  int64
}

func startReporter(address, tokenPath string) *reporter {
	r := &reporter{address: address, tokenPath: tokenPath, readings: make(chan protocol.Reading, 1)}
	go r.run()
	return r
}

func (r *reporter) observe(elapsed, cpu time.Duration, memory int64) {
	r.high = max(r.high, memory)
	reading := protocol.Reading{Millis: elapsed.Milliseconds(), CPUMillis: max(0, cpu.Milliseconds()), MemoryBytes: r.high}
	if elapsed < connectAfter || !r.pacer.Due(reading) {
		return
	}
	select {
	case r.readings <- reading:
		r.pacer.Sent(reading)
		r.high = 0
	default:
	}
}

// unheard is false for a nil reporter.
func (r *reporter) unheard() bool { return r != nil && r.tried.Load() && !r.heard.Load() }

func (r *reporter) run() {
	// Only the manager's leader listens, so a Service with standbys refuses some tries.
	for pause := protocol.MinInterval; ; pause = min(2*pause, maxRedial) {
		first, began := <-r.readings, time.Now()
		_ = r.send(first) // Whatever went wrong, all that can be done is to try again.
		if r.tried.Store(pause > time.Second || r.tried.Load()); time.Since(began) > maxRedial {
			pause = protocol.MinInterval
		}
		time.Sleep(pause)
	}
}

// send returns when the connection fails. It does without package net, to keep the probe small.
func (r *reporter) send(reading protocol.Reading) error {
	token, err := os.ReadFile(r.tokenPath)
	if err != nil {
		return err
	}
	to, err := netip.ParseAddrPort(r.address)
	if err != nil {
		return err
	}
	family, address := unix.AF_INET6, unix.Sockaddr(&unix.SockaddrInet6{Addr: to.Addr().As16(), Port: int(to.Port())})
	if to.Addr().Is4() {
		family, address = unix.AF_INET, &unix.SockaddrInet4{Addr: to.Addr().As4(), Port: int(to.Port())}
	}
	socket, err := unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	err = errors.Join(
		unix.SetsockoptTimeval(socket, unix.SOL_SOCKET, unix.SO_SNDTIMEO, new(unix.NsecToTimeval(socketTimeout.Nanoseconds()))),
		unix.SetsockoptInt(socket, unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, int(socketTimeout.Milliseconds())),
		unix.SetsockoptInt(socket, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1),
		unix.Connect(socket, address),
	)
	if err != nil {
		return err
	}
	r.heard.Store(true)
	for text := strings.TrimSpace(string(token)) + "\n" + reading.Line(); ; text = (<-r.readings).Line() {
		if err := unix.Send(socket, []byte(text), unix.MSG_NOSIGNAL); err != nil {
			return err
		}
	}
}
