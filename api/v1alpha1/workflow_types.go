package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Workflow is one run of a graph of tasks. snug runs each task as a pod, and
// sizes the pod from what earlier tasks of the same application used.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=snugwf,categories=snug
// +kubebuilder:printcolumn:name="Application",type=string,JSONPath=`.spec.application`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Progress",type=string,JSONPath=`.status.progress`
// +kubebuilder:printcolumn:name="Expected",type=string,JSONPath=`.status.forecast.finishTime`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Succeeded")].message`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 63",message="metadata.name must have at most 63 characters, since it labels the pods"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?startTime.hasValue() || self.spec.tasks == oldSelf.spec.tasks",message="the graph cannot change once the Workflow has started: create a new Workflow",fieldPath=".spec.tasks"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?startTime.hasValue() || self.spec.application == oldSelf.spec.application",message="cannot change once the Workflow has started: create a new Workflow",fieldPath=".spec.application"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?startTime.hasValue() || (has(self.spec.workspace) ? has(oldSelf.spec.workspace) && self.spec.workspace == oldSelf.spec.workspace : !has(oldSelf.spec.workspace))",message="cannot change once the Workflow has started: create a new Workflow",fieldPath=".spec.workspace"
type Workflow struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// What to run.
	// +required
	Spec WorkflowSpec `json:"spec"`
	// How far the run has come.
	// +optional
	Status WorkflowStatus `json:"status,omitzero"`
}

// WorkflowList is a list of Workflows.
// +kubebuilder:object:root=true
type WorkflowList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []Workflow `json:"items"`
}

// Value is text that reaches a task through its environment, exactly as written.
// +kubebuilder:validation:MaxLength=32768
type Value string

// WorkflowSpec says what to run.
type WorkflowSpec struct {
	// Runs of one application share what is learned, and follow the
	// EstimationRuleSet of this name. snug makes a default one if there is none.
	Application Name `json:"application"`

	// Values for every task. "read-length" arrives as $SNUG_PARAM_READ_LENGTH.
	// +optional
	// +kubebuilder:validation:MaxProperties=128
	Parameters map[string]Value `json:"parameters,omitempty"`

	// The most tasks, or items of tasks, that run at once. The replicas and the second
	// instance of an item count as one with it. May be changed at any time.
	// +optional
	// +kubebuilder:default=32
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	Parallelism int32 `json:"parallelism,omitempty"`

	// The volume through which tasks pass files. Without one, $SNUG_IN is empty
	// and $SNUG_OUT ends with its pod.
	// +optional
	Workspace *Workspace `json:"workspace,omitempty"`

	// The task types. A change applies to every attempt that has not started.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=128
	Templates []Template `json:"templates"`

	// The graph. It cannot change once the Workflow has started.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=1000
	Tasks []Task `json:"tasks"`

	// While true, no task starts. Those that are running may finish.
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// What follows when a task has failed for good. Stop ends the tasks that are running.
	// Continue first runs all that does not depend on a failure, unless 500 items have failed.
	// +optional
	// +kubebuilder:default=Stop
	FailurePolicy FailurePolicy `json:"failurePolicy,omitempty"`

	// Raise this by one, as "snug retry" does, to run the failed tasks again.
	// Tasks that succeeded are not repeated.
	// +optional
	// +kubebuilder:validation:Minimum=0
	RetryRound int32 `json:"retryRound,omitempty"`

	// Delete the Workflow and its pods this many seconds after it has finished.
	// By default it is kept.
	// +optional
	// +kubebuilder:validation:Minimum=0
	TTLSecondsAfterFinished *int32 `json:"ttlSecondsAfterFinished,omitempty"`
}

// FailurePolicy says what follows when a task has failed for good.
// +kubebuilder:validation:Enum=Stop;Continue
type FailurePolicy string

// The failure policies.
const (
	FailurePolicyStop     FailurePolicy = "Stop"
	FailurePolicyContinue FailurePolicy = "Continue"
)

// Workspace is a claim of the user's own, or the description of one for snug to make.
// +kubebuilder:validation:XValidation:rule="has(self.size) != has(self.claimName)",message="give either size, for a new claim, or claimName, for an existing one"
// +kubebuilder:validation:XValidation:rule="!has(self.claimName) || !(has(self.storageClassName) || has(self.accessModes) || has(self.reclaimPolicy))",message="storageClassName, accessModes and reclaimPolicy describe a new claim: remove them, or use size in place of claimName"
type Workspace struct {
	// The size of the claim that snug makes.
	// +optional
	Size *resource.Quantity `json:"size,omitempty"`

	// An existing PersistentVolumeClaim. snug writes under its folder "snug", and never deletes it.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	ClaimName string `json:"claimName,omitempty"`

	// The class of the new claim. Defaults to the cluster's default class.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	StorageClassName *string `json:"storageClassName,omitempty"`

	// The access modes of the new claim. The default, ReadWriteOnce, keeps the run on one node.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=2
	// +kubebuilder:validation:items:Enum=ReadWriteOnce;ReadWriteMany
	AccessModes []corev1.PersistentVolumeAccessMode `json:"accessModes,omitempty"`

	// Whether the new claim, with the results, is deleted with the Workflow. Defaults to Retain.
	// +optional
	ReclaimPolicy ReclaimPolicy `json:"reclaimPolicy,omitempty"`
}

// ReclaimPolicy says whether a workspace outlives its Workflow.
// +kubebuilder:validation:Enum=Retain;Delete
type ReclaimPolicy string

// The reclaim policies.
const (
	ReclaimPolicyRetain ReclaimPolicy = "Retain"
	ReclaimPolicyDelete ReclaimPolicy = "Delete"
)

// Task is a node of the graph: one pod, or with forEach one pod for each item.
type Task struct {
	// The name by which other tasks depend on this one, and its folder under their $SNUG_IN.
	Name Name `json:"name"`

	// The name of the template to run.
	Template Name `json:"template"`

	// Tasks that must have succeeded, with all their items, before this one starts.
	// Their outputs are under $SNUG_IN/<task>/, or $SNUG_IN/<task>/<item>/ if fanned out.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1000
	DependsOn []Name `json:"dependsOn,omitempty"`

	// Runs the task once for each item, with the item's name in $SNUG_ITEM.
	// +optional
	ForEach *ForEach `json:"forEach,omitempty"`

	// The size of the input of the task, or of each of its items, when the data lives
	// outside the workspace. Defaults to the size of the parents' outputs.
	// +optional
	InputSize *resource.Quantity `json:"inputSize,omitempty"`
}

// ForEach says where a task's items come from. A task that it names is a dependency.
// +kubebuilder:validation:XValidation:rule="[has(self.items), has(self.count), has(self.outputOf), has(self.itemOf), has(self.groupOf)].exists_one(set, set)",message="give exactly one of items, count, outputOf, itemOf and groupOf"
// +kubebuilder:validation:XValidation:rule="!has(self.across) || has(self.itemOf)",message="across needs itemOf"
type ForEach struct {
	// The items themselves, as from a sample sheet.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20000
	Items []Item `json:"items,omitzero"`

	// This many items, named 0, 1, 2 and so on.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100000
	Count *int32 `json:"count,omitempty"`

	// One item for each file or folder that this task leaves at the top of its
	// $SNUG_OUT, up to 100,000. That task must not be fanned out itself.
	// +optional
	OutputOf Name `json:"outputOf,omitempty"`

	// The items of this fanned-out task. Each starts as soon as the same item has succeeded
	// there, and finds that output under $SNUG_IN/<task>/$SNUG_ITEM/.
	// +optional
	ItemOf Name `json:"itemOf,omitempty"`

	// With itemOf, runs each item once for each of these values, given in $SNUG_ACROSS.
	// Later tasks find the outputs under $SNUG_IN/<task>/<item>/<value>/.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=1000
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=255
	Across []string `json:"across,omitempty"`

	// Gathers by item what this task spread across values: each item starts when all its
	// values have succeeded, and finds them under $SNUG_IN/<task>/$SNUG_ITEM/<value>/.
	// +optional
	GroupOf Name `json:"groupOf,omitempty"`
}

// Item is one row of a fan-out.
type Item struct {
	// The item's name, which is also a folder's: any text without a slash.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=255
	Name string `json:"name"`

	// Values for this item, in this task and in those that follow it item by item.
	// "fastq-1" arrives as $SNUG_ITEM_FASTQ_1.
	// +optional
	// +kubebuilder:validation:MaxProperties=128
	Fields map[string]Value `json:"fields,omitempty"`

	// The size of this item's input, when the data lives outside the workspace.
	// +optional
	InputSize *resource.Quantity `json:"inputSize,omitempty"`
}
