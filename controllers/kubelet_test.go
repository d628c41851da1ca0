package controllers_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/probe/protocol"
	"snug.dev/snug/test/harness"
)

// A kubelet shows how a container ended while its pod is still Running. The final phase and the reason follow.

func (c space) endContainer(pod *corev1.Pod, exit harness.Exit, at time.Time) *corev1.Pod {
	c.T.Helper()
	status := exit.Status(v1alpha1.TaskContainer, at, at)
	status.Phase = corev1.PodRunning
	return c.SetStatus(c.Bind(pod), status)
}

func TestPodWhosePhaseLagsKeepsItsLog(t *testing.T) {
	for want, exit := range map[v1alpha1.Phase]harness.Exit{v1alpha1.PhaseSucceeded: used(10, 0), v1alpha1.PhaseFailed: exitOne} {
		t.Run(string(want), func(t *testing.T) {
			c := newSpace(t)
			c.run(template("a", "", allFixed), "{name: a, template: a}", "")
			c.endContainer(c.released("a", 0, 0), exit, time.Now())
			c.Finished("run", want)
			c.Settled()
			if left := c.Pods(nil); len(left) != 1 || deleted(&left[0]) {
				t.Errorf("the pod was deleted")
			}
		})
	}
}

func TestEvictionWhoseReasonLagsIsNoFailureOfTheTask(t *testing.T) {
	c := newSpace(t)
	c.run(template("a", "limits: {ephemeral-storage: 100Mi}", "fixed: [memory, cpu, deadline]"), "{name: a, template: a, forEach: {count: 2}}", "")
	// The time lies ahead so that the wait for a reason cannot run out on a slow machine.
	stopped := c.endContainer(c.released("a", 0, 0), harness.Reported(protocol.Report{ExitCode: 143}), time.Now().Add(time.Hour))
	// Once the later news has been counted, the earlier has been seen.
	c.end(c.released("a", 1, 0), used(10, 0))
	c.seen(func(s *v1alpha1.WorkflowStatus) bool { return s.Tasks[0].Succeeded == 1 })

	status := *stopped.Status.DeepCopy()
	status.Phase, status.Reason = corev1.PodFailed, "Evicted"
	status.Message = "Pod ephemeral local storage usage exceeds the total limit of containers 100Mi. "
	c.SetStatus(stopped, status)
	c.end(c.released("a", 0, 1), used(10, 0))
	if got := c.Finished("run", v1alpha1.PhaseSucceeded).Status.Interventions; got != (v1alpha1.Interventions{DiskEvictions: 1}) {
		t.Errorf("interventions: %+v", got)
	}
}

func TestReasonThatNeverComesIsNotAwaitedForEver(t *testing.T) {
	c := newSpace(t)
	c.run(template("a", "", allFixed), "{name: a, template: a}", "")
	c.endContainer(c.released("a", 0, 0), harness.Reported(protocol.Report{ExitCode: 143}), time.Now().Add(-26*time.Second))
	c.Finished("run", v1alpha1.PhaseFailed)
}
