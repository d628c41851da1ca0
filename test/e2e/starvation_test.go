package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/test/harness"
)

// idleThenBusy sleeps until its CPU weight has been cut, and then spins. When the weight is back,
// it prints the millicores that the kernel gives it.
const idleThenBusy = `cd /sys/fs/cgroup; read first <cpu.weight
until read weight <cpu.weight; test $((4 * weight)) -lt $first; do sleep 10; done
while :; do :; done &
until read weight <cpu.weight; test $((3 * weight)) -gt $((2 * first)); do sleep 5; done
read _ before <cpu.stat; sleep 20; read _ after <cpu.stat; echo $(((after - before) / 20000))`

const besideABusyPod = `
apiVersion: v1
kind: Pod
metadata: {name: busy}
spec:
  terminationGracePeriodSeconds: 0
  containers:
  - name: busy
    image: busybox
    imagePullPolicy: IfNotPresent
    command: [sh, -c, 'for n in 1 2 3 4; do while :; do :; done & done; wait']
    resources: {requests: {cpu: 600m}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: late}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
      - {name: work, image: busybox, imagePullPolicy: IfNotPresent, resources: {requests: {cpu: 1, memory: 64Mi}}, command: [sh, -c, %q]}`

// By their weights, the two pods divide the two cores 10 to 600 after the cut, which gives the task 33m.
func TestATaskThatWasCutWhileIdleGetsItsCoreBack(t *testing.T) {
	s := webhookSpace(t)
	if s.Worker().Name != emulatedNode {
		t.Skip("needs a node of two cores that enforces CPU weights")
	}
	s.Create(harness.Manifest("EstimationRuleSet", "jobs", allowEverything))
	awaitReason(s, "late", holder(s, oneGiB), "")
	s.Create(fmt.Sprintf(besideABusyPod, idleThenBusy))
	pod := &jobPods(s, "late")[0]
	got, err := strconv.Atoi(strings.TrimSpace(s.Log(pod, "work")))
	s.Must(err)
	t.Logf("it got %dm after %s", got, pod.Annotations[v1alpha1.AnnotationResizes])
	if busy := harness.Await(s, "busy", running); got < 500 || busy.Spec.Containers[0].Resources.Requests.Cpu().MilliValue() != 600 {
		t.Errorf("that is too little, or the busy pod was changed: %v", busy.Spec.Containers[0].Resources.Requests[corev1.ResourceCPU])
	}
}
