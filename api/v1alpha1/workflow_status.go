package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Phase sums up a Workflow or one of its tasks.
// +kubebuilder:validation:Enum=Pending;Running;Succeeded;Failed;Stopped
type Phase string

// The phases.
const (
	PhasePending   Phase = "Pending"
	PhaseRunning   Phase = "Running"
	PhaseSucceeded Phase = "Succeeded"
	PhaseFailed    Phase = "Failed"
	// PhaseStopped is only for a task, which had begun when the failure of another cut it short.
	PhaseStopped Phase = "Stopped"
)

// Finished reports whether the phase is Succeeded or Failed.
func (p Phase) Finished() bool { return p == PhaseSucceeded || p == PhaseFailed }

// The conditions of a Workflow.
const (
	// ConditionSucceeded is Unknown until the Workflow ends. Its message always says where things stand.
	ConditionSucceeded = "Succeeded"
	// ConditionStalled is present and True while something keeps a task from starting.
	ConditionStalled = "Stalled"
	// ConditionResizing is present and False once it is known that running pods cannot be resized.
	ConditionResizing = "Resizing"
)

// Reasons in a Workflow's conditions.
const (
	ReasonRunning               = "Running"
	ReasonSuspended             = "Suspended"
	ReasonAllTasksSucceeded     = "AllTasksSucceeded"
	ReasonTaskFailed            = "TaskFailed"
	ReasonTooManyItems          = "TooManyItems"
	ReasonInvalidSpec           = "InvalidSpec"
	ReasonDamagedStatus         = "DamagedStatus"
	ReasonRestoredWithoutStatus = "RestoredWithoutStatus"
	ReasonWorkspaceUnavailable  = "WorkspaceUnavailable"
	ReasonImageUnavailable      = "ImageUnavailable"
	ReasonContainerConfigError  = "ContainerConfigError"
	ReasonUnschedulable         = "Unschedulable"
	ReasonPodRefused            = "PodRefused"
	ReasonNoLiveReports         = "NoLiveReports"
	ReasonResizeRefused         = "ResizeRefused"
	ReasonPermissionDenied      = "PermissionDenied"
)

// WorkflowStatus says how far a run has come. It is also the operator's only memory of the run.
type WorkflowStatus struct {
	// The generation of the spec that this status answers.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Pending, Running, Succeeded or Failed.
	// +optional
	Phase Phase `json:"phase,omitempty"`

	// Succeeded is Unknown until the Workflow ends. Stalled is True while something
	// keeps a task from starting, and its message gives the cure. Resizing is False if running pods cannot be resized.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=8
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Items that succeeded over items in all, such as "12/40". A "+" follows while
	// some fan-out's size is not known yet.
	// +optional
	Progress string `json:"progress,omitempty"`

	// When the Workflow started.
	// +optional
	StartTime *metav1.Time `json:"startTime,omitempty"`

	// When the Workflow ended.
	// +optional
	FinishTime *metav1.Time `json:"finishTime,omitempty"`

	// When a running Workflow is expected to end.
	// +optional
	Forecast *Forecast `json:"forecast,omitempty"`

	// The last spec.retryRound that was acted on.
	// +optional
	RetryRound int32 `json:"retryRound,omitempty"`

	// Where the tasks' files are.
	// +optional
	Workspace *WorkspaceStatus `json:"workspace,omitempty"`

	// Memory and CPU reserved, beside what was declared and what was used.
	// +optional
	Usage Usage `json:"usage,omitzero"`

	// How often snug had to step in.
	// +optional
	Interventions Interventions `json:"interventions,omitzero"`

	// The first few tasks that failed for good.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=10
	Failures []Failure `json:"failures,omitempty"`

	// Each task's progress, parents first.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1000
	Tasks []TaskStatus `json:"tasks,omitempty"`
}

// Forecast is when a Workflow is expected to end.
type Forecast struct {
	// The best guess.
	FinishTime metav1.Time `json:"finishTime"`
	// An upper bound.
	LatestFinishTime metav1.Time `json:"latestFinishTime"`
	// How many unfinished tasks have no history yet. Their times are guesses.
	// +optional
	TasksWithoutHistory int32 `json:"tasksWithoutHistory,omitempty"`
}

// WorkspaceStatus says where a run's files are.
type WorkspaceStatus struct {
	// The PersistentVolumeClaim.
	ClaimName string `json:"claimName"`
	// The run's folder in that claim.
	Path string `json:"path"`
	// True if the claim can be mounted on only one node, so that all tasks run there.
	// +optional
	SingleNode bool `json:"singleNode,omitempty"`
	// True once the claim has a volume.
	// +optional
	Bound bool `json:"bound,omitempty"`
	// True while the files of instances that lost are still to be removed.
	// +optional
	NeedsPruning bool `json:"needsPruning,omitempty"`
}

// Interventions counts the times that snug stepped in.
type Interventions struct {
	// Attempts that were killed for memory.
	// +optional
	MemoryKills int32 `json:"memoryKills,omitempty"`
	// Attempts that were evicted for scratch disk.
	// +optional
	DiskEvictions int32 `json:"diskEvictions,omitempty"`
	// Attempts that were stopped by a deadline.
	// +optional
	DeadlineStops int32 `json:"deadlineStops,omitempty"`
	// Times that a task went back to its declared values.
	// +optional
	Fallbacks int32 `json:"fallbacks,omitempty"`
	// Failures that counted against a task's retries.
	// +optional
	CountedFailures int32 `json:"countedFailures,omitempty"`
	// Pods that were lost to a drain, preemption, deletion or their node.
	// +optional
	LostPods int32 `json:"lostPods,omitempty"`
	// Second instances of stragglers.
	// +optional
	SecondInstances int32 `json:"secondInstances,omitempty"`
	// Second instances that finished first.
	// +optional
	SecondInstanceWins int32 `json:"secondInstanceWins,omitempty"`
	// Items whose accepted output differed from some instance's.
	// +optional
	Disagreements int32 `json:"disagreements,omitempty"`
	// Items that were accepted by fewer instances than their quorum.
	// +optional
	LoweredQuorums int32 `json:"loweredQuorums,omitempty"`
}

// Failure is a task, or an item of one, that has failed for good.
type Failure struct {
	// The task's name.
	Task string `json:"task"`
	// The item's name, where it is known.
	// +optional
	Item string `json:"item,omitempty"`
	// The item's index.
	// +optional
	Index int32 `json:"index,omitempty"`
	// The last attempt's pod, which is kept for its log.
	Pod string `json:"pod"`
	// Error, OutOfMemory, OutOfDisk, OutOfTime, Lost, BadReport or NoQuorum.
	Reason string `json:"reason"`
	// The cause in words.
	// +kubebuilder:validation:MaxLength=1024
	Message string `json:"message"`
}

// TaskStatus is the progress of one task. A task that is not fanned out has one item, at index 0.
type TaskStatus struct {
	// The task's name.
	Name string `json:"name"`
	// Pending, Running, Succeeded or Failed; or Stopped, if it had begun when the failure of another task cut it short.
	Phase Phase `json:"phase"`

	// How many items the task has. Absent until that is known.
	// +optional
	Total *int32 `json:"total,omitempty"`
	// How many items are under way.
	// +optional
	Active int32 `json:"active,omitempty"`
	// How many items have succeeded.
	// +optional
	Succeeded int32 `json:"succeeded,omitempty"`
	// How many items have failed for good.
	// +optional
	Failed int32 `json:"failed,omitempty"`

	// When the first item was released.
	// +optional
	StartTime *metav1.Time `json:"startTime,omitempty"`
	// When the last item ended.
	// +optional
	FinishTime *metav1.Time `json:"finishTime,omitempty"`

	// The mean of the estimates that the pods were sized by, over the items that succeeded and had one.
	// Until there are any, it is what the remaining items would be sized by. Its memory is the request, margin included.
	// +optional
	Estimated Needs `json:"estimated,omitzero"`
	// The mean over the items that succeeded.
	// +optional
	Measured Needs `json:"measured,omitzero"`

	TaskRecord `json:",inline"`
}

// Needs describes one item.
type Needs struct {
	// The size of its own input.
	// +optional
	Input *resource.Quantity `json:"input,omitempty"`
	// Its runtime, in milliseconds.
	// +optional
	RuntimeMilliseconds int64 `json:"runtimeMilliseconds,omitempty"`
	// Its peak memory.
	// +optional
	Memory *resource.Quantity `json:"memory,omitempty"`
	// The size of its output.
	// +optional
	Output *resource.Quantity `json:"output,omitempty"`
}

// TaskRecord is what the operator needs in order to carry on with a task.
type TaskRecord struct {
	// The items that succeeded, as ranges such as "0-11,14".
	// +optional
	SucceededIndexes string `json:"succeededIndexes,omitempty"`
	// The items that were accepted by a lowered quorum, up to the first 100.
	// +optional
	LoweredQuorumIndexes string `json:"loweredQuorumIndexes,omitempty"`
	// Sums over the items that succeeded.
	// +optional
	Sums Sums `json:"sums,omitzero"`
	// The accepted attempt of each item where that was not the first, packed.
	// +optional
	Winners []byte `json:"winners,omitempty"`
	// The output size of each item that a later task has yet to read, packed.
	// +optional
	OutputSizes []byte `json:"outputSizes,omitempty"`
	// What the task left in its output, if another fans out over it.
	// +optional
	Entries *Entries `json:"entries,omitempty"`
	// The unfinished and failed items that have needed more than one attempt.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=4000
	Retried []ItemRecord `json:"retried,omitempty"`
}

// Sums adds up measurements.
type Sums struct {
	// The items' own inputs.
	// +optional
	InputBytes int64 `json:"inputBytes,omitempty"`
	// Their runtimes.
	// +optional
	RuntimeMilliseconds int64 `json:"runtimeMilliseconds,omitempty"`
	// Their memory peaks.
	// +optional
	MemoryBytes int64 `json:"memoryBytes,omitempty"`
	// Their outputs.
	// +optional
	OutputBytes int64 `json:"outputBytes,omitempty"`
	// How many of them had an estimate when their pod was released.
	// +optional
	EstimatedItems int32 `json:"estimatedItems,omitempty"`
	// Those items' estimated runtimes.
	// +optional
	EstimatedRuntimeMilliseconds int64 `json:"estimatedRuntimeMilliseconds,omitempty"`
	// The memory requests that snug chose for them.
	// +optional
	EstimatedMemoryBytes int64 `json:"estimatedMemoryBytes,omitempty"`
	// Their estimated outputs.
	// +optional
	EstimatedOutputBytes int64 `json:"estimatedOutputBytes,omitempty"`
}

// Entries sums up the files and folders at the top of an output.
type Entries struct {
	// How many there are.
	Count int32 `json:"count"`
	// Their sizes in bytes at evenly spaced ranks, largest first.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	Sizes []int64 `json:"sizes,omitempty"`
}

// ItemRecord is what an item's earlier attempts mean for its next one.
type ItemRecord struct {
	// The item's index.
	Index int32 `json:"index"`
	// The attempts that have ended without an accepted result, as ranges.
	// +optional
	Ended string `json:"ended,omitempty"`
	// How many failures have counted against the template's retries.
	// +optional
	Failures int32 `json:"failures,omitempty"`
	// How many pods were lost since the last counted failure.
	// +optional
	Losses int32 `json:"losses,omitempty"`
	// How many times memory was raised.
	// +optional
	Raises int32 `json:"raises,omitempty"`
	// How many times scratch disk was raised.
	// +optional
	DiskRaises int32 `json:"diskRaises,omitempty"`
	// How many times the deadline was raised.
	// +optional
	DeadlineRaises int32 `json:"deadlineRaises,omitempty"`
	// The largest grants that proved too small.
	// +optional
	TooSmall Shortfall `json:"tooSmall,omitzero"`
	// The memory request, in bytes, under which an attempt failed for no known reason.
	// +optional
	SuspectMemoryBytes int64 `json:"suspectMemoryBytes,omitempty"`
	// True if the next attempt gets all that was declared, and more where that proved too small.
	// +optional
	NoLess bool `json:"noLess,omitempty"`
	// True if the next attempt runs exactly as declared.
	// +optional
	AsDeclared bool `json:"asDeclared,omitempty"`
	// The number of the attempt that is a straggler's second instance.
	// +optional
	SecondInstance int32 `json:"secondInstance,omitempty"`
	// The next attempt starts no earlier than this.
	// +optional
	NotBefore *metav1.Time `json:"notBefore,omitempty"`
	// True if the item has failed for good.
	// +optional
	Failed bool `json:"failed,omitempty"`
}

// Shortfall holds grants that proved too small.
type Shortfall struct {
	// Memory, in bytes.
	// +optional
	MemoryBytes int64 `json:"memoryBytes,omitempty"`
	// Scratch disk, in bytes.
	// +optional
	DiskBytes int64 `json:"diskBytes,omitempty"`
	// A deadline, in seconds.
	// +optional
	DeadlineSeconds int64 `json:"deadlineSeconds,omitempty"`
}
