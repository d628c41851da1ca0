package v1alpha1

import corev1 "k8s.io/api/core/v1"

// Template is a task type: what to run, and how. snug learns for each template separately.
// +kubebuilder:validation:XValidation:rule="self.?quorum.orValue(1) <= self.?replicas.orValue(1)",message="quorum must not exceed replicas: raise replicas or lower quorum"
// +kubebuilder:validation:XValidation:rule="self.?minQuorum.orValue(1) <= self.?quorum.orValue(self.?replicas.orValue(1) / 2 + 1)",message="minQuorum must not exceed the quorum, which defaults to a majority of replicas"
type Template struct {
	// The name by which tasks use this template, and the task type that snug learns for.
	Name Name `json:"name"`

	// The program to run.
	Container Container `json:"container"`

	// How many times a failed task is run again. Failures under a size or a deadline
	// that snug chose do not count, and neither do pods lost to a drain or preemption.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=20
	Retries int32 `json:"retries,omitempty"`

	// The longest that one attempt may take, counted from its pod's start.
	// A learned deadline is never longer.
	// +optional
	// +kubebuilder:validation:Minimum=1
	ActiveDeadlineSeconds int32 `json:"activeDeadlineSeconds,omitempty"`

	// Resources that stay as declared. With all four, sizing never makes a task run twice.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=4
	Fixed []Resource `json:"fixed,omitempty"`

	// Says that two instances of a task may safely run at once. One that takes far longer
	// than expected then gets a second instance, and the first result wins.
	// +optional
	Idempotent bool `json:"idempotent,omitempty"`

	// How many instances of each task run, to compare their outputs. Defaults to 1.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=9
	Replicas int32 `json:"replicas,omitempty"`

	// How many instances must leave the same output for it to be accepted. Defaults to a
	// majority of replicas. On disagreement more are run, up to twice replicas and one.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=9
	Quorum int32 `json:"quorum,omitempty"`

	// How far the quorum may be lowered when instances do not start within the
	// time that is usual for this task type. By default it is never lowered.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=9
	MinQuorum int32 `json:"minQuorum,omitempty"`

	PodSettings `json:",inline"`
}

// PodSettings are passed on to a task's pods. Each means what it means in a pod.
type PodSettings struct {
	// Labels for the pods. Keys under snug.dev/ are reserved.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Labels map[string]string `json:"labels,omitempty"`

	// Annotations for the pods. Keys under snug.dev/ are reserved.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Annotations map[string]string `json:"annotations,omitempty"`

	// The service account that the pods run as.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	ServiceAccountName string `json:"serviceAccountName,omitempty"`

	// Whether the service account's token is mounted.
	// +optional
	AutomountServiceAccountToken *bool `json:"automountServiceAccountToken,omitempty"`

	// Volumes for the container to mount. Names that begin with "snug-" are reserved.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	Volumes []corev1.Volume `json:"volumes,omitempty"`

	// Labels that a node must have.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// The taints that the pods tolerate.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// The pods' scheduling constraints.
	// +optional
	Affinity *corev1.Affinity `json:"affinity,omitempty"`

	// The pods' security settings. With a workspace that snug made, fsGroup defaults to 65532.
	// +optional
	SecurityContext *corev1.PodSecurityContext `json:"securityContext,omitempty"`

	// Secrets for pulling the task's image and snug's own.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`

	// The pods' priority class.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	PriorityClassName string `json:"priorityClassName,omitempty"`

	// The pods' runtime class.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	RuntimeClassName *string `json:"runtimeClassName,omitempty"`

	// How long a task has between TERM and KILL. Defaults to 30.
	// +optional
	// +kubebuilder:validation:Minimum=0
	TerminationGracePeriodSeconds *int64 `json:"terminationGracePeriodSeconds,omitempty"`
}

// Container is the part of a Kubernetes container that a task can use.
type Container struct {
	// The image to run.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	Image string `json:"image"`

	// When to pull the image. Defaults to IfNotPresent, whatever the tag.
	// +optional
	// +kubebuilder:validation:Enum=Always;IfNotPresent;Never
	ImagePullPolicy corev1.PullPolicy `json:"imagePullPolicy,omitempty"`

	// The program and its first arguments. It is required, because snug's probe starts it in
	// place of the image's entrypoint. As in any pod, $(NAME) is expanded and $$ becomes $.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=256
	Command []string `json:"command"`

	// Further arguments.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	Args []string `json:"args,omitempty"`

	// The folder to start in. Defaults to the image's.
	// +optional
	// +kubebuilder:validation:MaxLength=4096
	WorkingDir string `json:"workingDir,omitempty"`

	// Environment variables. Names that begin with SNUG_ are reserved.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=256
	Env []corev1.EnvVar `json:"env,omitempty"`

	// ConfigMaps and Secrets to take environment variables from.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	EnvFrom []corev1.EnvFromSource `json:"envFrom,omitempty"`

	// The first guess and the fallback for memory, CPU and ephemeral storage.
	// Other resources, such as GPUs, are passed on as they are.
	// +optional
	Resources Resources `json:"resources,omitzero"`

	// Where to mount the template's volumes. Paths under /snug are reserved.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	VolumeMounts []corev1.VolumeMount `json:"volumeMounts,omitempty"`

	// The container's security settings.
	// +optional
	SecurityContext *corev1.SecurityContext `json:"securityContext,omitempty"`
}

// Resources are a container's declared requests and limits.
type Resources struct {
	// What the scheduler sets aside.
	// +optional
	// +kubebuilder:validation:MaxProperties=32
	Requests corev1.ResourceList `json:"requests,omitempty"`
	// The most that the container may use.
	// +optional
	// +kubebuilder:validation:MaxProperties=32
	Limits corev1.ResourceList `json:"limits,omitempty"`
}
