// Package trace reads the records that workflow engines and batch systems leave behind.
package trace

import (
	"fmt"

	"snug.dev/snug/internal/estimator"
)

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

var outcomeNames = [...]string{"succeeded", "failed", "cancelled", "out-of-memory", "out-of-time", "out-of-disk"}

// String returns the name that the outcome has in native CSV.
func (o Outcome) String() string { return outcomeNames[o] }

// Record is one attempt at one task. Its Task.Submitted is set if SubmitKnown.
type Record struct {
	estimator.Observation

	Application string
	// ID is the trace's own name for the task, unique within its run.
	ID string
	// Parents holds the IDs, in the same run, of the tasks that had to end first.
	Parents []string
	// Group is shared by the instances of one replicated job, such as a BOINC workunit.
	Group string

	// Start is in seconds, on the same scale as Task.Submitted.
	Start       float64
	StartKnown  bool
	SubmitKnown bool
	Outcome     Outcome

	ReadBytes    estimator.Measure
	WrittenBytes estimator.Measure
}

// End is when the attempt ended. If its start is not known, it is taken to have started at once.
func (r *Record) End() float64 {
	start := r.Submitted
	if r.StartKnown {
		start = r.Start
	}
	return start + max(r.Measures[estimator.Runtime].Value, r.Measures[estimator.Progress].Value)
}

// Format names a kind of trace file.
type Format string

// The formats.
const (
	Native    Format = "csv"
	WfFormat  Format = "wfformat"
	Nextflow  Format = "nextflow"
	Snakemake Format = "snakemake"
	SWF       Format = "swf"
	Slurm     Format = "slurm"
	PBS       Format = "pbs"
	BOINC     Format = "boinc"
)

// Trace is the content of one file, in the file's order.
type Trace struct {
	// Name is the file's name less its extensions.
	Name   string
	Format Format
	// Synthetic marks a generated trace, which must be labelled wherever it appears.
	Synthetic bool
	Records   []Record

	// Path is where the trace was read from.
	Path string
	// Skipped counts the rows that gave no record.
	Skipped []Skip
	// Warnings are doubts about what was read.
	Warnings []string
}

// Skip counts the rows that were left out for one reason.
type Skip struct {
	Reason string
	Rows   int
	// FirstLine is the line of the first such row, in FirstFile if the trace has several files.
	FirstLine int
	FirstFile string
}

// Label is the trace's name as users must see it.
func (t *Trace) Label() string {
	if t.Synthetic {
		return t.Name + " (synthetic)"
	}
	return t.Name
}

// Notes lists what the user should be told about the reading, one line each.
func (t *Trace) Notes() []string {
	var notes []string
	for _, warning := range t.Warnings {
		notes = append(notes, t.Path+": "+warning)
	}
	for _, skip := range t.Skipped {
		rows := fmt.Sprintf("1 row, at line %d", skip.FirstLine)
		if skip.Rows > 1 {
			rows = fmt.Sprintf("%d rows, the first at line %d", skip.Rows, skip.FirstLine)
		}
		if skip.FirstFile != "" {
			rows += " of " + skip.FirstFile
		}
		notes = append(notes, fmt.Sprintf("%s: skipped %s: %s", t.Path, rows, skip.Reason))
	}
	return notes
}
