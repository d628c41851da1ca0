package estimator

// Target is a quantity that can be estimated.
type Target uint8

// The targets. The last three are delays: from release to start, from start to
// finish, and from finish to an accepted result.
const (
	Runtime Target = iota
	Output
	Memory
	CPU
	Disk
	Distribution
	Progress
	Validation
	NumTargets
)

var targetNames = [NumTargets]string{
	"runtime", "output", "memory", "cpu", "disk", "distribution", "progress", "validation",
}

// String returns the name that the target has in prediction files and in status.
func (t Target) String() string { return targetNames[t] }

// hasLadder reports whether tasks are granted the target.
func (t Target) hasLadder() bool { return t == Memory || t == CPU || t == Disk }

// Amounts holds one amount for each target. Zero means none.
type Amounts [NumTargets]float64

// Task is what is known about a task before it runs. An empty string or a zero
// number is a missing characteristic.
type Task struct {
	// Type is the task type, job name or executable.
	Type string
	// Run identifies the run of the workflow that the task belongs to.
	Run string
	// Submitted is when the task was handed in, in seconds from any fixed moment
	// before its run. A Profile scores itself on what had ended by then.
	Submitted float64

	// InputBytes is the size of the task's own input, if InputKnown.
	InputBytes float64
	InputKnown bool
	// SharedBytes is the size of further input that all items of a fan-out read.
	SharedBytes float64

	// Image and Script identify the program, and the command that starts it.
	Image, Script string

	// User and Parameters, with Type, are the first set of template characteristics.
	User       string
	Parameters string
	// Site, Queue and Cores are the second set.
	Site  string
	Queue string
	Cores float64

	// Declared is what the task's author asked for.
	Declared Amounts
}

// Certainty says how far a measurement can be taken at its word.
type Certainty uint8

const (
	// Missing marks a target that was not measured.
	Missing Certainty = iota
	// Exact marks a sample.
	Exact
	// AtLeast marks a lower bound, as left by a kill or a deadline.
	AtLeast
)

// Measure is one measurement of one target.
type Measure struct {
	Value     float64
	Certainty Certainty
}

// Exactly returns a sample.
func Exactly(value float64) Measure { return Measure{value, Exact} }

// NoLessThan returns a lower bound.
func NoLessThan(value float64) Measure { return Measure{value, AtLeast} }

// Observation is one finished attempt at a task.
type Observation struct {
	Task
	Measures [NumTargets]Measure
	// Shape is how its memory changed as it ran.
	Shape Shape
	// Granted is what the attempt was given, where that is known.
	Granted Amounts
	// TypicalUse is Settings.TypicalUse as it stands, so that the grant that is scored is the one given.
	TypicalUse float64
}
