package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	podresource "k8s.io/component-helpers/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/pods"
	"snug.dev/snug/test/harness"
)

// fourTasks is a Job that retries nothing. Each task waits until all four run, and then starts a grower.
// Its arguments are the pod's annotations, its node, the grower's image, the limit in MiB, and the script.
const fourTasks = `
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: state}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: four}
spec:
  completions: 4
  parallelism: 4
  backoffLimit: 0
  template:
    metadata: {labels: {app: report}, annotations: %s}
    spec:
      restartPolicy: Never
      nodeSelector: {kubernetes.io/hostname: %s}
      tolerations: [{operator: Exists, key: standin.snug.dev/small}]
      volumes: [{name: state, persistentVolumeClaim: {claimName: state}}]
      containers:
      - name: work
        image: %s
        imagePullPolicy: IfNotPresent
        resources: {limits: {memory: %dMi}}
        volumeMounts: [{name: state, mountPath: /state}]
        command: [sh, -c, %q]`

const awaitAllFour = "mktemp -p /state >/dev/null; until test $(ls /state | wc -l) -ge 4; do sleep 0.2; done"

// A grower is a script that takes $steps times 10 MiB, which is a percentage of its limit, and prints how many bytes it had.
type grower struct {
	image, script string
	percent       int64
}

var dd = grower{"busybox", `(for n in $(seq $steps); do dd if=/dev/zero bs=1M count=10 2>/dev/null; sleep 0.05; done; sleep 5) |
	dd bs=$((10 * steps + 1))M iflag=fullblock 2>/dev/null | wc -c`, 90}

// emulatedNode is the node of NODE=vm.
const emulatedNode = "vm"

// crowd is a node on which two of the tasks fit as they are declared.
type crowd struct {
	*harness.Space
	steps int64
}

// startCrowd takes the smallest node, since the tasks really fill it.
func startCrowd(t *testing.T, g grower, ruleSet, annotations string) crowd {
	t.Helper()
	s := webhookSpace(t)
	var nodes corev1.NodeList
	s.Must(s.Cluster.List(t.Context(), &nodes))
	node := slices.MinFunc(nodes.Items, func(a, b corev1.Node) int { return a.Status.Allocatable.Memory().Cmp(*b.Status.Allocatable.Memory()) })
	free := unrequestedMemory(s, &node) >> 20
	if node.Name == emulatedNode {
		free = fillWithBallast(s, free)
	} else if free > 4096 {
		t.Skipf("this would take %d MiB of real memory", free)
	}
	limitMiB := free * 2 / 5
	c := crowd{s, limitMiB * g.percent / 1000}
	s.Create(harness.Manifest("EstimationRuleSet", "jobs", allowEverything+ruleSet))
	awaitReason(s, "four", holder(s, oneGiB), "")
	s.Create(fmt.Sprintf(fourTasks, annotations, node.Labels[corev1.LabelHostname], g.image, limitMiB,
		fmt.Sprintf("%s; steps=%d; %s", awaitAllFour, c.steps, g.script)))
	return c
}

// fillWithBallast leaves about 1 GiB of a node, since tasks grow slowly in an emulator. Its pod uses what it requests.
func fillWithBallast(s *harness.Space, freeMiB int64) (leftMiB int64) {
	s.T.Helper()
	gibibytes := (freeMiB - 900) / 1024
	s.Create(fmt.Sprintf(`
apiVersion: v1
kind: Pod
metadata: {name: ballast}
spec:
  terminationGracePeriodSeconds: 0
  containers:
  - name: ballast
    image: busybox
    imagePullPolicy: IfNotPresent
    command: [sh, -c, 'for n in $(seq %[1]d); do dd if=/dev/zero bs=1020M count=1 | { head -c 1 >/dev/null; echo full; sleep inf; } & done; wait']
    resources: {requests: {memory: %[1]dGi}}`, gibibytes))
	ballast := harness.Await(s, "ballast", running)
	s.Eventually(func() error {
		if full := strings.Count(s.Log(ballast, "ballast"), "full"); int64(full) < gibibytes {
			return fmt.Errorf("the ballast has %d GiB", full)
		}
		return nil
	})
	// The next test measures the node before this one's namespace has gone.
	s.T.Cleanup(func() { s.Must(s.Client.Delete(context.Background(), ballast)) })
	return freeMiB - 1024*gibibytes
}

// finish checks that all four have run once, with the right output, and that some were held.
func (c crowd) finish() {
	c.T.Helper()
	made, explained := jobPods(c.Space, "four"), ""
	for i := range made {
		if got, want := strings.TrimSpace(c.Log(&made[i], "work")), fmt.Sprint(c.steps*10*mib); got != want || len(made) != 4 {
			c.T.Errorf("one of %d tasks printed %q, want %s", len(made), got, want)
		}
		out, _ := snug(c.Space, cmdutil.ExitOK, "explain", "pod/"+made[i].Name)
		explained += out + "\n"
	}
	c.T.Log(explained)
	harness.Contains(c.T, explained, "Held:")
}

func TestTwiceAsManyTasksFitOnAFirstRunAndAllReachTheirLimits(t *testing.T) {
	c := startCrowd(t, dd, "", "{}")
	c.Event("Held")
	c.finish()
}

func TestTheyAlsoDoIfTheManagerIsKilledMeanwhile(t *testing.T) {
	c := startCrowd(t, dd, "", "{}")
	c.Event("Held")
	killOperator(c.Space)
	c.finish()
}

func TestTheyAlsoDoIfEachIsAJVMOfManyThreads(t *testing.T) {
	builder := webhookSpace(t)
	loadImage(builder, "java", "java")
	class := shell(builder, fmt.Sprintf("java -m jdk.compiler/com.sun.tools.javac.Main -d %q test/e2e/testdata/Grow.java; base64 -w 0 %[1]q/Grow.class", t.TempDir()))
	script := "echo " + class + " | base64 -d >Grow.class; exec java -XX:+UseG1GC -XX:TieredStopAtLevel=1 -Xmx$((steps * 11 + 16))m Grow $steps"
	c := startCrowd(t, grower{"snug-java:dev", script, 70}, "", "{}")
	c.Event("Held")
	c.finish()
}

// Only a pinned rule lowers the request of a task that may not be held.
func TestWithoutHoldsOneOfThemIsEvicted(t *testing.T) {
	if webhookSpace(t).Worker().Name == emulatedNode {
		t.Skip("the emulated node stops answering when its memory runs out")
	}
	c := startCrowd(t, dd, "\nresize: {disabled: true}\npinnedRules: [{taskType: report, resource: memory, base: 150Mi}]", `{snug.dev/hold: "false"}`)
	job := harness.Await(c.Space, "four", func(job *batchv1.Job) bool { return failed(job) || job.Status.CompletionTime != nil })
	if !failed(job) || !slices.ContainsFunc(c.Pods(nil), func(pod corev1.Pod) bool { return pod.Status.Reason == "Evicted" }) {
		t.Errorf("the Job has ended with %+v", job.Status)
	}
}

// unrequestedMemory waits until no pod is leaving the node.
func unrequestedMemory(s *harness.Space, node *corev1.Node) (free int64) {
	s.T.Helper()
	s.Eventually(func() error {
		var list corev1.PodList
		s.Must(s.Cluster.List(s.T.Context(), &list, client.MatchingFields{"spec.nodeName": node.Name}))
		free = node.Status.Allocatable.Memory().Value()
		for _, pod := range slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return pods.Terminal(&pod) }) {
			if pod.DeletionTimestamp != nil {
				return fmt.Errorf("pod %s has yet to leave", pod.Name)
			}
			requests := podresource.PodRequests(&pod, podresource.PodResourcesOptions{})
			free -= requests.Memory().Value()
		}
		return nil
	})
	return free
}
