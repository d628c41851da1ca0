package cli_test

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/test/harness"
)

func TestCleanupReleasesFinalizersAndDeletesGatedPods(t *testing.T) {
	u := newUser(t)
	u.Start("run", pipelineSpec)
	u.Start("old", pipelineSpec)
	running, gated, stuck := u.taskPod("run", 0, true), u.taskPod("run", 1, false), u.taskPod("old", 0, true)
	u.Must(u.Client.Delete(t.Context(), stuck))
	u.Must(harness.Edit(u.Space, running.Name, func(pod *corev1.Pod) {
		pod.Labels, pod.Finalizers = nil, append(pod.Finalizers, "example.com/other")
	}))
	u.Create(`
apiVersion: v1
kind: Pod
metadata: {name: manager, labels: {app.kubernetes.io/name: snug, app.kubernetes.io/component: manager}}
spec: {containers: [{name: manager, image: snug}], schedulingGates: [{name: example.com/other}]}`)

	u.snug("cleanup", "--dry-run").exits(cmdutil.ExitOK).prints(gated.Name+" delete not done", running.Name+" release not done")
	if n := len(u.Pods(nil)); n != 4 {
		t.Fatalf("a dry run left %d pods", n)
	}
	u.snug("cleanup").exits(cmdutil.ExitOK).prints(stuck.Name + " release done").says("the manager is still running (pod manager in " + u.Name)
	left := u.Pods(nil)
	if len(left) != 2 || len(left[0].Spec.SchedulingGates) != 1 || left[1].Name != running.Name ||
		!slices.Equal(left[1].Finalizers, []string{"example.com/other"}) {
		t.Errorf("left %+v", left)
	}
	u.snug("cleanup", "-o", "json").exits(cmdutil.ExitOK).prints(`"pods": []`)
}
