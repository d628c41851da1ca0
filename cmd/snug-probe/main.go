//go:build linux

// Command snug-probe runs a task's command inside its pod and reports what it used.
package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"snug.dev/snug/internal/probe"
	"snug.dev/snug/internal/probe/measure"
	"snug.dev/snug/internal/probe/protocol"
	"snug.dev/snug/internal/probe/workspace"
)

func main() {
	// The probe's memory counts against the task's. These keep its heap near 1 MiB on any node.
	if len(os.Args) > 1 && os.Args[1] == protocol.Run {
		measure.Shrink()
	}
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(25)
	os.Exit(probe.Pod{Layout: workspace.PodLayout(), ReportFile: protocol.ReportFile, TokenFile: protocol.TokenDir + "/" + protocol.TokenFile}.Main(os.Args[1:]))
}
