package harness

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"snug.dev/snug/internal/probe/protocol"
)

// Running returns the status that a kubelet gives a pod whose container has started.
func Running(container string, started time.Time) corev1.PodStatus {
	at := metav1.NewTime(started.Truncate(time.Second))
	return corev1.PodStatus{
		Phase: corev1.PodRunning, StartTime: &at,
		ContainerStatuses: []corev1.ContainerStatus{
			{Name: container, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: at}}},
		},
	}
}

// Exit is how a container ended.
type Exit struct {
	Code            int32
	Reason, Message string
}

// Reported is the exit of a task whose probe left a report.
func Reported(report protocol.Report) Exit {
	if report.ExitCode != 0 {
		return Exit{int32(report.ExitCode), "Error", report.Encode()}
	}
	return Exit{0, "Completed", report.Encode()}
}

// OOMKilled is a memory kill on cgroup v2, which takes the probe too.
var OOMKilled = Exit{Code: 137, Reason: "OOMKilled"}

// Status returns the status that a kubelet gives a pod whose container has ended so.
func (e Exit) Status(container string, started, finished time.Time) corev1.PodStatus {
	status := Running(container, started)
	status.Phase = corev1.PodSucceeded
	if e.Code != 0 {
		status.Phase = corev1.PodFailed
	}
	status.ContainerStatuses[0].State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
		ExitCode: e.Code, Reason: e.Reason, Message: e.Message,
		StartedAt: *status.StartTime, FinishedAt: metav1.NewTime(finished.Truncate(time.Second)),
	}}
	return status
}
