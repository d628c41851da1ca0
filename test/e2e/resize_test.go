package e2e

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/workflow/pods"
	"snug.dev/snug/test/harness"
)

// These end before the other tests start, some of which kill the manager.
func TestResizing(t *testing.T) {
	t.Run("a first run gives back what it does not use", aFirstRunGivesBackWhatItDoesNotUse)
	t.Run("a task outgrows its first limit fourfold in one attempt", aTaskOutgrowsItsFirstLimitFourfoldInOneAttempt)
}

// holding is a script in which dd holds so many MiB until its input ends.
func holding(mebibytes, seconds int) string {
	return fmt.Sprintf("(head -c %d /dev/zero; sleep %d) | dd of=/dev/null bs=%dM iflag=fullblock", mebibytes<<20, seconds, mebibytes+1)
}

// The nodes are filled by what is declared, so that only two tasks fit at first.
func aFirstRunGivesBackWhatItDoesNotUse(t *testing.T) {
	s := newSpace(t, nil)
	node := s.Worker()
	s.Start("first", fmt.Sprintf(`
application: first
templates:
- name: hold
  nodeSelector: {kubernetes.io/hostname: %s}
  container: {image: busybox, resources: {requests: {memory: %d}}, command: [sh, -c, %q]}
tasks: [{name: hold, template: hold, forEach: {count: 4}}]`,
		node.Labels[corev1.LabelHostname], node.Status.Allocatable.Memory().Value()*7/20, holding(40, 50*harness.Slowdown)))
	s.Eventually(func() error {
		if all := s.Pods(nil); len(all) < 4 || slices.ContainsFunc(all, func(pod corev1.Pod) bool { return !running(&pod) }) {
			return errors.New("not all four are running at once")
		}
		return nil
	})
	if memory := s.Finished("first", v1alpha1.PhaseSucceeded).Status.Usage.MemoryMiBSeconds; 2*memory.Reserved > memory.Declared {
		t.Errorf("the run reserved more than half: %+v", memory)
	}
	pod := s.Pod(harness.Try{Workflow: "first", Task: "hold"}, pods.Terminal)
	if request := requestMiB(pod); request < 40 || request > 100 {
		t.Errorf("a task of 40 MiB ended with %d MiB: %s", request, pod.Annotations[v1alpha1.AnnotationResizes])
	}
}

func aTaskOutgrowsItsFirstLimitFourfoldInOneAttempt(t *testing.T) {
	s := newSpace(t, nil)
	s.Create(harness.Manifest("EstimationRuleSet", "grow", "pinnedRules: [{taskType: grow, resource: memory, base: 50Mi}]"))
	// Its first limit is 100Mi. It grows by a tenth of that each second.
	script := fmt.Sprintf("for n in $(seq 42); do head -c 10485760 /dev/zero; sleep %d; done | dd of=/dev/null bs=421M iflag=fullblock", harness.Slowdown)
	s.Start("grow", fmt.Sprintf(`
application: grow
templates: [{name: grow, container: {image: busybox, command: [sh, -c, %q]}}]
tasks: [{name: grow, template: grow}]`, script))
	if counts := s.Finished("grow", v1alpha1.PhaseSucceeded).Status.Interventions; counts.MemoryKills > 0 {
		t.Errorf("it needed %+v", counts)
	}
	pod := s.Pod(harness.Try{Workflow: "grow", Task: "grow"}, pods.Terminal)
	if limit := harness.GrantOf(pod).Memory.Limit >> 20; limit < 420 {
		t.Errorf("a task of 420 MiB ended with a limit of %d MiB", limit)
	}
}
