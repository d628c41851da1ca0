//go:build linux

package probe

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"snug.dev/snug/internal/probe/measure"
	"snug.dev/snug/internal/probe/protocol"
	"snug.dev/snug/internal/probe/workspace"
)

func (p Pod) run(args []string) int {
	var quiet bool
	var live *reporter
	var inputs []string
	for ; len(args) >= 2 && args[0] != "--"; args = args[1:] {
		switch args[0] {
		case "--report":
			p.ReportFile, args = args[1], args[1:]
		case protocol.Live:
			live, args = startReporter(args[1], p.TokenFile), args[1:]
		case protocol.InputFlag:
			inputs, args = append(inputs, args[1]), args[1:]
		case protocol.QuietFailure:
			quiet = true
		default:
			return printUsage()
		}
	}
	if len(args) < 2 {
		return printUsage()
	}
	command := measure.Command{
		Args: args[1:], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		InContainer: true, NotScratch: []string{p.Attempt, p.Claim, p.In, p.Tools, p.ReportFile},
	}
	if live != nil {
		command.Observe = live.observe
	}
	var report protocol.Report
	var err error
	if os.Getenv(protocol.EnvOrder) == "" {
		var used measure.Usage
		started := time.Now()
		used, err = measure.Run(command)
		if report = reportOf(used); report.ExitCode == 0 {
			report.StagedBytes = stagedBytes(command.Args, inputs, started)
		}
	} else {
		report, err = p.runAttempt(command)
	}
	if err != nil {
		warn(err)
		report.Error = err.Error()
		if report.ExitCode == 0 {
			report.ExitCode = exitFailure
		}
	}
	report.Unheard = live.unheard()
	if quiet && report.ExitCode != 0 && report.Error == "" && report.MemoryKills == 0 {
		return report.ExitCode
	}
	if err := p.leaveMessage(report.Encode()); err != nil {
		warn(fmt.Errorf("writing the report: %w", err))
	}
	return report.ExitCode
}

// runAttempt runs one of snug's own tasks, and then seals or discards its output.
func (p Pod) runAttempt(command measure.Command) (protocol.Report, error) {
	// Once the command has succeeded, a late request to stop must not interrupt the sealing.
	stop := stopSignals()
	order, err := readOrder()
	if err != nil {
		return protocol.Report{}, err
	}
	item, err := p.LookUpItem(order)
	if err != nil {
		return protocol.Report{}, err
	}
	command.Env, command.StopLeftovers = p.environment(os.Environ(), order, item), true

	used := measure.Usage{Terminated: true}
	if len(stop) == 0 {
		used, err = measure.Run(command)
	}
	report := reportOf(used)
	if item != nil && item.Bytes != nil {
		report.Item, report.ItemBytes = item.Name, item.Bytes
	}
	if used.Terminated && report.ExitCode == 0 {
		// A task that tidies up and exits 0 when it is told to stop has still not done its work.
		report.ExitCode = measure.ExitSignalled + int(syscall.SIGTERM)
	}
	if report.ExitCode == 0 {
		var output workspace.Output
		if output, err = p.Seal(order, item, warn); err == nil {
			report.OutputBytes, report.Entries, report.Digest = &output.Bytes, output.Entries, output.Digest
			// Listing a large output can take more memory than the task did.
			report.PeakMemoryBytes = max(report.PeakMemoryBytes, measure.OwnMemory())
			return report, nil
		}
	}
	if discardErr := p.Discard(); discardErr != nil {
		warn(fmt.Errorf("the failed attempt's output was not removed: %w", discardErr))
	}
	return report, err
}

func reportOf(used measure.Usage) protocol.Report {
	return protocol.Report{
		ExitCode: used.ExitCode, RuntimeMillis: used.Runtime.Milliseconds(),
		CPUMillis: used.CPU.Milliseconds(), CPUWaitMillis: used.CPUWait.Milliseconds(),
		PeakMemoryBytes: used.PeakMemory, MemoryKills: used.MemoryKills, SeriesMiB: used.Series.Parts(protocol.MaxSeries),
		ReadBytes: used.Read, WrittenBytes: used.Written, ScratchBytes: used.Scratch,
	}
}

// environment returns the task's variables. Of two with one name, the later counts.
func (p Pod) environment(inherited []string, order protocol.Order, item *workspace.Item) []string {
	env := slices.DeleteFunc(inherited, func(v string) bool { return strings.HasPrefix(v, protocol.EnvOrder+"=") })
	set := func(name, value string) { env = append(env, name+"="+value) }
	set(protocol.EnvAttempt, strconv.Itoa(order.Attempt.Number))
	set(protocol.EnvOutputSizeFile, p.OutputSizeFile())
	if item != nil {
		set(protocol.EnvItem, item.Name)
		if item.Across != "" {
			set(protocol.EnvAcross, item.Across)
		}
	}
	// The downward API gives zero for a pod with no request.
	if slices.Contains(env, protocol.EnvMemoryMB+"=0") {
		set(protocol.EnvMemoryMB, strconv.FormatInt(measure.AvailableMemory()>>20, 10))
	}
	if slices.Contains(env, protocol.EnvCPUs+"=0") {
		set(protocol.EnvCPUs, "1")
	}
	return env
}
