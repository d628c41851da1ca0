package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// TaskProfile holds what snug has learned about one task type of one application.
// snug makes it, and it outlives Workflows and rule sets. Delete it to start afresh.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=tp,categories=snug
// +kubebuilder:printcolumn:name="Application",type=string,JSONPath=`.spec.application`
// +kubebuilder:printcolumn:name="Type",type=string,JSONPath=`.spec.taskType`
// +kubebuilder:printcolumn:name="Observations",type=integer,JSONPath=`.spec.observations`
// +kubebuilder:printcolumn:name="Runtime",type=string,JSONPath=`.status.meanRuntime`
// +kubebuilder:printcolumn:name="Memory",type=string,JSONPath=`.status.memory.mean`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type TaskProfile struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// What has been learned. It is kept here because backup tools drop status.
	// +required
	Spec TaskProfileSpec `json:"spec"`
	// A summary of the stored observations.
	// +optional
	Status TaskProfileStatus `json:"status,omitzero"`
}

// TaskProfileList is a list of TaskProfiles.
// +kubebuilder:object:root=true
type TaskProfileList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []TaskProfile `json:"items"`
}

// TaskProfileSpec is what has been learned. Only snug should write it.
type TaskProfileSpec struct {
	// The application.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a profile cannot move to another application"
	Application Name `json:"application"`

	// The task type: a Workflow's template, or another engine's name for a step.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a profile cannot move to another task type"
	TaskType string `json:"taskType"`

	// How many attempts have been learned from. The store keeps a bounded selection.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Observations int64 `json:"observations,omitempty"`

	// How many attempts have run out of a size or a deadline that snug chose.
	// +optional
	// +kubebuilder:validation:Minimum=0
	FailuresCaused int64 `json:"failuresCaused,omitempty"`

	// The observations, and the estimator's state.
	// +optional
	Store Store `json:"store,omitzero"`

	// Bytes read by the attempts that succeeded.
	// +optional
	Read Moments `json:"read,omitzero"`

	// Bytes written by the attempts that succeeded.
	// +optional
	Written Moments `json:"written,omitzero"`

	// Digests of the UIDs of the pods that were counted last, so that none is counted twice.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=8192
	// +kubebuilder:validation:items:MaxLength=16
	Counted []string `json:"counted,omitempty"`

	// Usage on each of the last 62 days that had any, oldest first.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=62
	Days []DailyUsage `json:"days,omitempty"`

	// What is remembered about the pods, where another engine makes them.
	// +optional
	Engine *EngineHistory `json:"engine,omitempty"`
}

// Moments sums up sizes that are not kept one by one.
type Moments struct {
	// How many sizes there were.
	Count int64 `json:"count"`
	// Their mean.
	MeanBytes int64 `json:"meanBytes"`
	// Their standard deviation.
	StdDevBytes int64 `json:"stdDevBytes"`
}

// Store is encoded state.
type Store struct {
	// The encoding's version. snug reports a format that it does not know, and leaves it untouched.
	// +kubebuilder:validation:MaxLength=32
	Format string `json:"format"`
	// The encoded state.
	// +kubebuilder:validation:MaxLength=524288
	Data []byte `json:"data"`
}

// ConditionReady is the condition of a TaskProfile and of an EstimationRuleSet.
const ConditionReady = "Ready"

// Reasons in the Ready condition.
const (
	ReasonLearned         = "Learned"
	ReasonNoObservations  = "NoObservations"
	ReasonUnreadableStore = "UnreadableStore"
)

// TaskProfileStatus is the profile table of the observations that the store keeps.
type TaskProfileStatus struct {
	// The generation of the spec that this status sums up.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Ready is False if the store cannot be read.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=8
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// The mean runtime as people read it, such as "2m3s".
	// +optional
	MeanRuntime string `json:"meanRuntime,omitempty"`

	// Runtime, in seconds.
	// +optional
	RuntimeSeconds *Summary `json:"runtimeSeconds,omitempty"`
	// The size of a task's own input.
	// +optional
	Input *Summary `json:"input,omitempty"`
	// The size of its output.
	// +optional
	Output *Summary `json:"output,omitempty"`
	// Bytes read, over all attempts that succeeded.
	// +optional
	Read *Summary `json:"read,omitempty"`
	// Bytes written, over all attempts that succeeded.
	// +optional
	Written *Summary `json:"written,omitempty"`
	// Peak memory, without page cache.
	// +optional
	Memory *Summary `json:"memory,omitempty"`
	// Mean CPU use, in cores.
	// +optional
	CPU *Summary `json:"cpu,omitempty"`
	// Scratch disk.
	// +optional
	Disk *Summary `json:"disk,omitempty"`
}

// Summary is one cell of the profile table.
type Summary struct {
	// How many measurements there are.
	Count int64 `json:"count"`
	// Their mean.
	Mean resource.Quantity `json:"mean"`
	// Their standard deviation.
	StdDev resource.Quantity `json:"stdDev"`
}
