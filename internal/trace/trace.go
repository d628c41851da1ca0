// Package trace reads the records that workflow engines and batch systems leave behind.
package trace

import "snug.dev/snug/internal/estimator"

// Outcome is how a recorded attempt ended.
type Outcome uint8

// The outcomes. A trace that records none holds only Succeeded.
const (
	Succeeded Outcome = iota
	Failed
	Cancelled
	OutOfMemory
	OutOfTime
	OutOfDisk
)

// Record is one attempt at one task. Its Task.Submitted is set if SubmitKnown.
type Record struct {
	estimator.Observation

	Application string
	// ID is the trace's own name for the task, unique within its run.
	ID string
	// Parents holds the IDs, in the same run, of the tasks that had to end first.
	Parents []string
	// Group is shared by the instances of one replicated job, such as a BOINC workunit.
	Group   string
	Outcome Outcome

	SubmitKnown bool
	// Start is in seconds, on the same scale as Task.Submitted.
	Start      float64
	StartKnown bool

	ReadBytes    estimator.Measure
	WrittenBytes estimator.Measure
}

// Format names a kind of trace file.
type Format string

// Trace is the content of one file, in the file's order.
type Trace struct {
	// Name is the file's name less its extensions.
	Name   string
	Format Format
	// Synthetic marks a generated trace, which must be labelled wherever it appears.
	Synthetic bool
	Records   []Record
}
