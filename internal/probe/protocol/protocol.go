// Package protocol is what the operator and the probe agree on: paths, variables,
// the order that the operator gives and the report that it gets back.
package protocol

import (
	"path"
	"strconv"
)

// Paths inside a pod.
const (
	// ImageProbe is the probe in snug's own image.
	ImageProbe = "/snug-probe"
	// ToolsDir is an emptyDir that the init container fills.
	ToolsDir = "/snug/tools"
	// Probe is the copy of the probe that runs the task's command.
	Probe = ToolsDir + "/snug-probe"
	// ExecScript has a shell replace itself with its arguments.
	ExecScript = ToolsDir + "/exec.sh"
	// ExecScriptText is all that ExecScript holds.
	ExecScriptText = `exec "$@"`
	// InDir is $SNUG_IN: an emptyDir of links, read-only for the task.
	InDir = "/snug/in"
	// OutDir is $SNUG_OUT: the "out" folder of AttemptDir.
	OutDir = AttemptDir + "/out"
	// AttemptDir is the attempt's own folder in the workspace, or else an emptyDir.
	AttemptDir = "/snug/attempt"
	// WorkspaceDir is the whole claim: writable for the init container, read-only for the task.
	WorkspaceDir = "/snug/workspace"
	// ReportFile is the task container's termination message.
	ReportFile = "/dev/termination-log"
)

// The probe's subcommands.
const (
	// Install copies the probe to ToolsDir and does nothing else, for other engines' pods.
	Install = "install"
	// Stage installs the probe and carries out the Order in EnvOrder.
	Stage = "stage"
	// Run takes "--" and the command of one of snug's own tasks, runs it and writes a Report.
	Run = "run"
	// Watch takes "--" and the command of another engine's task. It starts a watcher, which
	// sends Reports to the Live address, and then executes the command in its own place.
	Watch = "watch"
	// Prune removes every attempt of Order.Inputs that did not win.
	Prune = "prune"
	// Hold waits for a signal, so that Pack can be run beside it.
	Hold = "hold"
	// Pack writes InDir to standard output as a tar stream of plain files and folders.
	Pack = "pack"
)

// Environment variables.
const (
	EnvOrder     = "SNUG_ORDER"
	EnvIn        = "SNUG_IN"
	EnvOut       = "SNUG_OUT"
	EnvWorkspace = "SNUG_WORKSPACE"
	EnvItem      = "SNUG_ITEM"
	EnvAcross    = "SNUG_ACROSS"
	EnvAttempt   = "SNUG_ATTEMPT"
	EnvMemoryMB  = "SNUG_MEMORY_MB"
	EnvCPUs      = "SNUG_CPUS"
	// EnvOutputSizeFile names a file in which a task may write its output's size in bytes.
	EnvOutputSizeFile = "SNUG_OUTPUT_SIZE_FILE"
	EnvParamPrefix    = "SNUG_PARAM_"
	EnvFieldPrefix    = "SNUG_ITEM_"
)

// Attempt names one try at one item of a task.
type Attempt struct {
	Task   string `json:"task"`
	Index  int    `json:"index,omitempty"`
	Number int    `json:"number,omitempty"`
}

// Dir returns the attempt's folder, relative to the claim's root.
func (a Attempt) Dir(runDir string) string {
	return path.Join(runDir, a.Task, strconv.Itoa(a.Index), strconv.Itoa(a.Number))
}

// Order tells the probe how to prepare one attempt.
type Order struct {
	// RunDir is the run's folder relative to the claim's root, and empty without a workspace.
	RunDir  string  `json:"runDir,omitempty"`
	Attempt Attempt `json:"attempt"`
	// Item is nil for a task that is not fanned out.
	Item   *Item   `json:"item,omitempty"`
	Inputs []Input `json:"inputs,omitempty"`
	// Prune lists this item's attempts that have ended in failure.
	Prune []int `json:"prune,omitempty"`
	// ListEntries asks for the output's top-level entries to be listed, largest first.
	ListEntries bool `json:"listEntries,omitempty"`
	// Digest asks for a digest of the output.
	Digest bool `json:"digest,omitempty"`
}

// Item says which item an attempt works on. Its children see the attempt's output
// under <task>/<name>, or <task>/<name>/<across>.
type Item struct {
	// Name is empty when it has to be looked up in EntryOf's list.
	Name    string   `json:"name,omitempty"`
	EntryOf *Attempt `json:"entryOf,omitempty"`
	// Entry is the position in EntryOf's list.
	Entry  int    `json:"entry,omitempty"`
	Across string `json:"across,omitempty"`
}

// Input is a run of a parent's items whose accepted outputs are linked under InDir.
// A task may be named by several Inputs. With a Count of zero its folder is empty.
type Input struct {
	Task string `json:"task"`
	// FannedOut is false for a parent whose one output is <task> itself.
	FannedOut bool `json:"fannedOut,omitempty"`
	First     int  `json:"first,omitempty"`
	Count     int  `json:"count"`
	// Winners is a packed.Table from index to the number of the accepted attempt.
	Winners []byte `json:"winners,omitempty"`
}

// Limits on what a report can describe.
const (
	// MaxEntries is the most entries that an output can be fanned out over.
	MaxEntries = 100_000
	// MaxEntrySizes is the most sizes that Entries holds.
	MaxEntrySizes = 64
	// MaxSeries is the most values that SeriesMiB holds.
	MaxSeries = 32
)

// Report is what the probe measured.
type Report struct {
	// ExitCode is the command's, or 128 plus the signal that ended it.
	ExitCode      int   `json:"exit"`
	RuntimeMillis int64 `json:"ms"`
	CPUMillis     int64 `json:"cpuMs"`
	// CPUWaitMillis is how long the task was ready to run but had no CPU, where that is known.
	CPUWaitMillis int64 `json:"cpuWaitMs,omitempty"`
	// HeldMillis is the part of its runtime in which the probe held it still.
	HeldMillis int64 `json:"heldMs,omitempty"`
	// PeakMemoryBytes leaves out page cache and whatever else can be reclaimed.
	PeakMemoryBytes int64 `json:"memory"`
	// SeriesMiB is the most memory that was seen in each of at most MaxSeries equal parts of the runtime, less its holds.
	SeriesMiB []int32 `json:"series,omitempty"`
	// Unheard says that the probe was to report live, and was never Accepted.
	Unheard bool `json:"unheard,omitempty"`
	// MemoryKills counts the processes that the kernel killed for lack of memory.
	MemoryKills  int   `json:"kills,omitempty"`
	ReadBytes    int64 `json:"read"`
	WrittenBytes int64 `json:"written"`
	// OutputBytes is nil from a watcher, and for a failed attempt.
	OutputBytes  *int64 `json:"output,omitempty"`
	ScratchBytes int64  `json:"scratch"`
	// StagedBytes is the size of the input that the probe found in another engine's pod.
	StagedBytes *int64 `json:"staged,omitempty"`
	// Item and ItemBytes describe the entry that Item.EntryOf led to.
	Item      string   `json:"item,omitempty"`
	ItemBytes *int64   `json:"itemBytes,omitempty"`
	Entries   *Entries `json:"entries,omitempty"`
	Digest    string   `json:"digest,omitempty"`
	// Error says why the probe could not start the command or finish its own work.
	Error string `json:"error,omitempty"`
}

// Entries summarises the list that Order.ListEntries asked for.
type Entries struct {
	Count int `json:"count"`
	// Sizes falls from the largest entry to the smallest. With n = min(Count, MaxEntrySizes)
	// of them, Sizes[k] belongs to the entry at position k*(Count-1)/(n-1).
	Sizes []int64 `json:"sizes,omitempty"`
}

// ReportFlag is the flag of Watch that names the termination message, if that is not ReportFile.
// A Report is written there only if the command cannot be executed.
const ReportFlag = "--report"

// InputFlag is the flag of Watch that names a file or folder in which an engine stages input. It may be repeated.
const InputFlag = "--input"
