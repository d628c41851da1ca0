package cli_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/sizing"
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

func TestCleanupGivesPodsTheirDeclaredRequestsBackAsFarAsTheNodeHasRoom(t *testing.T) {
	u := newUser(t)
	whole, err := client.New(config, client.Options{})
	u.Must(err)
	node := &corev1.Node{}
	node.Status.Allocatable = corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("1536Mi"), corev1.ResourceCPU: resource.MustParse("32")}
	node.Name = u.Name
	u.Must(whole.Create(t.Context(), node))
	u.Create(harness.Manifest("EstimationRuleSet", "jobs",
		"pods: {selector: {}, allow: [Probe, Requests, Resize]}\npinnedRules: [{taskType: align, resource: memory, base: 32Mi}]"))
	waiting, onNode := u.admit(u.jobPod("align", 0)), make([]*corev1.Pod, 2)
	// The test is the kubelet: it grants a resize that fits, and defers one that does not.
	grant := func(pod *corev1.Pod, fits bool) {
		status := harness.Running("work", time.Now())
		if status.ContainerStatuses[0].Resources = &pod.Spec.Containers[0].Resources; !fits {
			status = *pod.Status.DeepCopy()
			status.Conditions = []corev1.PodCondition{{Type: corev1.PodResizePending, Status: corev1.ConditionTrue, Reason: corev1.PodReasonDeferred}}
		}
		u.SetStatus(pod, status)
	}
	for i := range onNode {
		pod := u.jobPod("align", i+1)
		pod.Spec.NodeName = node.Name
		onNode[i] = u.admit(pod)
		grant(onNode[i], true)
	}

	cleanup := u.snug("cleanup")
	var granted [2]int64
	u.Eventually(func() error {
		deferred := false
		for i := range onNode {
			pod := harness.Await(u.Space, onNode[i].Name, func(*corev1.Pod) bool { return true })
			asked := harness.GrantOf(pod).Memory.Request / sizing.MiB
			fits := asked+granted[1-i] <= 1536
			if grant(pod, fits); fits {
				granted[i] = asked
			}
			deferred = deferred || !fits && asked == 1024
		}
		if !deferred || granted[0]+granted[1] != 1536 {
			return fmt.Errorf("the node has granted %v MiB", granted)
		}
		return nil
	})
	cleanup.exits(cmdutil.ExitOK).prints(waiting.Name+" restore done", "restore waiting for room on node "+node.Name)
	for _, pod := range u.Pods(nil) {
		if got := harness.GrantOf(&pod).Memory.Request; got != 1024*sizing.MiB || pod.Annotations[v1alpha1.AnnotationKeepDeclared] != "true" {
			t.Errorf("%s asks for %d bytes, with the annotations %v", pod.Name, got, pod.Annotations)
		}
	}
	short := onNode[slices.Index(granted[:], 512)]
	u.snug("explain", "pod/"+short.Name).exits(cmdutil.ExitOK).prints("granted 512Mi", "asked for 1.0Gi", "Not resized: Deferred")
}
