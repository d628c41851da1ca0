//go:build linux

// Package probe is the program that snug puts into a task's pod.
package probe

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"snug.dev/snug/internal/probe/entry"
	"snug.dev/snug/internal/probe/protocol"
	"snug.dev/snug/internal/probe/workspace"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

const usage = `snug-probe runs inside the pods that snug sizes.

  run [--live IP:PORT [--hold BYTES]] -- COMMAND...
                                     run and measure the attempt in $SNUG_ORDER
  watch --live IP:PORT [--hold BYTES] [--report PATH] [--input PATH]... -- COMMAND...
                                     become the command, and measure it from another process
  install                            copy the probe into the pod
  stage                              install, and prepare the attempt in $SNUG_ORDER
  prune                              remove the losing attempts of the inputs in $SNUG_ORDER
  hold                               wait for a signal
  pack                               write the staged inputs to standard output as a tar stream
`

// Pod says where the probe finds its volumes and its termination message.
type Pod struct {
	workspace.Layout
	ReportFile, TokenFile string
	// Silence and Lapse replace the protocol's, unless they are zero.
	Silence, Lapse time.Duration
}

// Main carries out a subcommand and returns the exit code.
func (p Pod) Main(args []string) int {
	// The probe's memory counts against the task's. These keep its heap near 1 MiB.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(25)
	switch {
	case len(args) > 0 && args[0] == protocol.Run:
		return p.run(args[1:])
	case len(args) > 0 && args[0] == protocol.Watch:
		return p.watch(args[1:])
	case len(args) != 1:
		return printUsage()
	}
	var err error
	switch args[0] {
	case protocol.Install:
		err = p.install()
	case protocol.Stage:
		if err = p.install(); err == nil {
			err = withOrder(p.Stage)
		}
	case protocol.Prune:
		err = withOrder(p.Prune)
	case protocol.Hold:
		<-stopSignals()
	case protocol.Pack:
		err = p.Pack(os.Stdout, warn)
	default:
		return printUsage()
	}
	if err != nil {
		warn(err)
		_ = p.leaveMessage(err.Error()) // The log has it too.
		return exitFailure
	}
	return 0
}

func printUsage() int {
	_, _ = fmt.Fprint(os.Stderr, usage)
	return exitUsage
}

func warn(err error) { _, _ = fmt.Fprintln(os.Stderr, "snug-probe:", err) }

func stopSignals() <-chan os.Signal {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT)
	return signals
}

func (p Pod) install() error {
	self, err := os.Executable()
	if err != nil {
		self = protocol.ImageProbe
	}
	if err := p.Install(self); err != nil {
		return err
	}
	return entry.Install(filepath.Join(p.Tools, filepath.Base(protocol.Probe)))
}

func (p Pod) notScratch() []string { return []string{p.Attempt, p.Claim, p.In, p.Tools, p.ReportFile} }

func withOrder(carryOut func(protocol.Order, func(error)) error) error {
	order, err := readOrder()
	if err != nil {
		return err
	}
	return carryOut(order, warn)
}

func readOrder() (order protocol.Order, err error) {
	if err := json.Unmarshal([]byte(os.Getenv(protocol.EnvOrder)), &order); err != nil {
		return order, fmt.Errorf("$%s does not hold an order: %w", protocol.EnvOrder, err)
	}
	return order, nil
}

func (p Pod) leaveReport(report protocol.Report) {
	if err := p.leaveMessage(report.Encode()); err != nil {
		warn(fmt.Errorf("writing the report: %w", err))
	}
}

// leaveMessage adds a line to the termination message, after whatever the task wrote there.
func (p Pod) leaveMessage(line string) error {
	f, err := os.OpenFile(p.ReportFile, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o644) // The kubelet reads it.
	if err != nil {
		return err
	}
	if info, err := f.Stat(); err == nil && info.Size() > 0 {
		line = "\n" + line
	}
	_, err = f.WriteString(line)
	return errors.Join(err, f.Close())
}
