// Package shim holds a pod's network namespace open, and turns itself into a container's command.
package shim

import "errors"

// The shim's subcommands.
const (
	// Hold answers Requests on ControlFD until it is closed.
	Hold = "hold"
	// Become reads a Process from ProcessFD and replaces the shim with it.
	Become = "become"
)

// The files that the shim inherits.
const (
	// ControlFD is Hold's end of a socket pair.
	ControlFD = 3
	// SelfFD is the shim's own executable, which a container has no path to.
	SelfFD = 3
	// ProcessFD holds a Process as JSON.
	ProcessFD = 4
	// OutcomeFD gets Reached, followed by the reason if the command could not start.
	OutcomeFD = 5
)

const (
	// Reached tells a failure of the command from a failure to build its sandbox.
	Reached = "+"
	// FailureCode is what containerd reports for a command that could not start.
	FailureCode = 128
)

// Main runs one of the subcommands.
func Main(args []string) error {
	switch {
	case len(args) == 1 && args[0] == Hold:
		return hold()
	case len(args) == 1 && args[0] == Become:
		return become()
	default:
		return errors.New("this program is run by the stand-in kubelet, not by hand")
	}
}
