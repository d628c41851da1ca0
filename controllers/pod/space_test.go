package pod_test

import (
	"errors"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/yaml"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/sizing"
	"snug.dev/snug/test/harness"
)

const mib = sizing.MiB

// Every task declares this, and starts with the request of 50Mi that its rule set has pinned.
const declared = "{requests: {memory: 1Gi}, limits: {memory: 2Gi}}"

const (
	pinned   = "pinnedRules: [{taskType: t, resource: memory, base: 50Mi}]\n"
	covering = "pods: {selector: {}, allow: [Probe, Requests, Limits, Resize]}\n"
)

// space is a namespace that has opted in, with a rule set named "app" and a node.
type space struct {
	*harness.Space
	node string
}

func newSpace(t *testing.T, nodeMemory, ruleSet string) space {
	t.Helper()
	s := bareSpace(t, nodeMemory, map[string]string{v1alpha1.LabelWebhook: "enabled"})
	s.Create(harness.Manifest("EstimationRuleSet", "app", ruleSet))
	return s
}

// bareSpace has only the node.
func bareSpace(t *testing.T, nodeMemory string, labels map[string]string) space {
	t.Helper()
	s := space{Space: harness.NewSpace(t, snug.env.Config, labels)}
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: s.Name}}
	node.Status.Allocatable = corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(nodeMemory), corev1.ResourceCPU: resource.MustParse("32")}
	s.Must(s.Client.Create(t.Context(), node))
	s.node = node.Name
	return s
}

// usualSpace has room to spare, and allows every change of size.
func usualSpace(t *testing.T) space {
	t.Helper()
	return newSpace(t, "64Gi", pinned+covering)
}

// engine makes tasks whose pods wait for a node.
type engine func(s space, count int) []*task

var engines = map[string]engine{"Workflow": space.workflow, "Job": space.job}

// forEachEngine runs a test in parallel with all others.
func forEachEngine(t *testing.T, test func(*testing.T, engine)) {
	t.Parallel()
	for name, engine := range engines {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, engine)
		})
	}
}

func (s space) workflow(count int) (tasks []*task) {
	s.T.Helper()
	s.Start("run", fmt.Sprintf(`application: app
templates: [{name: t, serviceAccountName: default, container: {image: busybox, command: [work], resources: %s}}]
tasks: [{name: a, template: t, forEach: {count: %d}}]`, declared, count))
	for index := range count {
		tasks = append(tasks, &task{space: s, pod: s.Released(harness.Try{Workflow: "run", Task: "a", Index: index})})
	}
	return tasks
}

func (s space) podWith(labels string, containers ...string) *corev1.Pod {
	s.T.Helper()
	written := &corev1.Pod{}
	s.Must(yaml.UnmarshalStrict([]byte(`
metadata:
  generateName: run-
  labels: {`+labels+`}
  annotations: {snug.dev/application: app, snug.dev/task-type: t, snug.dev/retries: "2"}
spec:
  restartPolicy: Never
  serviceAccountName: default`), written))
	for _, name := range containers {
		container := corev1.Container{Name: name, Image: "busybox", Command: []string{"work"}}
		s.Must(yaml.UnmarshalStrict([]byte(declared), &container.Resources))
		written.Spec.Containers = append(written.Spec.Containers, container)
	}
	return written
}

// job plays the Job controller.
func (s space) job(count int) []*task { return s.jobOf(count, "main") }

func (s space) jobOf(count int, containers ...string) []*task {
	return s.copies(s.podWith(jobLabel, containers...), count)
}

const jobLabel = "batch.kubernetes.io/job-name: run"

// labelled makes the pods of the engine that some labels stand for.
func (s space) labelled(labels string, count int) []*task {
	return s.copies(s.podWith(labels, "main"), count)
}

func (s space) copies(written *corev1.Pod, count int) (tasks []*task) {
	s.T.Helper()
	s.Eventually(func() error {
		trial := written.DeepCopy()
		if s.Must(s.Client.Create(s.T.Context(), trial, client.DryRunAll)); trial.Labels[v1alpha1.LabelWatched] == "" {
			return errors.New("the webhook does not cover the pod yet")
		}
		return nil
	})
	for range count {
		pod := written.DeepCopy()
		s.Must(s.Client.Create(s.T.Context(), pod))
		tasks = append(tasks, &task{space: s, pod: pod})
	}
	return tasks
}

// running returns one task that has started.
func (s space) running(engine engine) *task {
	s.T.Helper()
	return engine(s, 1)[0].start()
}

// occupy fills some of the node with a pod that is none of snug's business.
func (s space) occupy(memory string) (leave func()) {
	s.T.Helper()
	s.Create(fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: other},
  spec: {nodeName: %s, restartPolicy: Never, containers: [{name: c, image: busybox, resources: {requests: {memory: %s}}}]}}`, s.node, memory))
	return func() {
		s.Must(s.Client.Delete(s.T.Context(), &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "other"}}, client.GracePeriodSeconds(0)))
	}
}

func (s space) editRules(change func(*v1alpha1.EstimationRuleSetSpec)) {
	s.T.Helper()
	s.Must(harness.Edit(s.Space, "app", func(r *v1alpha1.EstimationRuleSet) { change(&r.Spec) }))
}

func (s space) editNamespace(change func(*corev1.Namespace)) {
	s.T.Helper()
	s.Must(harness.Edit(s.Space, s.Name, change))
}

func (s space) awaitCounts(want v1alpha1.PodCounts) {
	s.T.Helper()
	harness.Await(s.Space, "app", func(r *v1alpha1.EstimationRuleSet) bool { return r.Status.Pods == want })
}

// setQuota also plays the quota's controller, and waits until the API server enforces a quota that is full.
func (s space) setQuota(name corev1.ResourceName, hard, used string) {
	s.T.Helper()
	quota := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Name: "quota"}}
	s.Eventually(func() error {
		_, err := controllerutil.CreateOrPatch(s.T.Context(), s.Client, quota, func() error {
			quota.Spec.Hard = corev1.ResourceList{name: resource.MustParse(hard)}
			return nil
		})
		quota.Status = corev1.ResourceQuotaStatus{Hard: quota.Spec.Hard, Used: corev1.ResourceList{name: resource.MustParse(used)}}
		return errors.Join(err, s.Client.Status().Update(s.T.Context(), quota))
	})
	trial := &corev1.Pod{}
	s.Must(yaml.Unmarshal([]byte("{metadata: {name: trial}, spec: {containers: [{name: c, image: busybox, resources: {limits: {memory: 1Mi}}}]}}"), trial))
	s.Eventually(func() error {
		if full := apierrors.IsForbidden(s.Client.Create(s.T.Context(), trial.DeepCopy(), client.DryRunAll)); full != (hard == used) {
			return errors.New("the quota is not in force yet")
		}
		return nil
	})
}
