package controllers_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/test/harness"
)

// setQuota plays the quota's controller, which does not run here.
func (c space) setQuota(name corev1.ResourceName, hard, used string) {
	c.T.Helper()
	quota := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Name: "quota"}}
	quota.Spec.Hard = corev1.ResourceList{name: resource.MustParse(hard)}
	c.Must(client.IgnoreAlreadyExists(c.Client.Create(c.T.Context(), quota)))
	c.Eventually(func() error {
		stored := harness.Await(c.Space, "quota", func(*corev1.ResourceQuota) bool { return true })
		stored.Status = corev1.ResourceQuotaStatus{Hard: quota.Spec.Hard, Used: corev1.ResourceList{name: resource.MustParse(used)}}
		return c.Client.Status().Update(c.T.Context(), stored)
	})
	// The API server checks pods against a cache of its own.
	trial := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "trial"}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "c", Image: "busybox"}}}}
	c.Eventually(func() error {
		if hard == used && c.Client.Create(c.T.Context(), trial.DeepCopy(), client.DryRunAll) == nil {
			return errors.New("the quota is not in force yet")
		}
		return nil
	})
}

func (c space) gone(pod *corev1.Pod) {
	c.T.Helper()
	c.Eventually(func() error {
		if err := c.Client.Get(c.T.Context(), client.ObjectKeyFromObject(pod), &corev1.Pod{}); !apierrors.IsNotFound(err) {
			return fmt.Errorf("pod %s is still there: %w", pod.Name, err)
		}
		return nil
	})
}

func TestAQuotaThatComesLateIsNotFilledByKeptLogs(t *testing.T) {
	c := newSpace(t)
	c.run(template("a", "", ""), "{name: a, template: a, forEach: {count: 4}}", "parallelism: 1")
	var kept []*corev1.Pod
	for index := range 2 {
		kept = append(kept, c.released("a", index, 0))
		c.end(kept[index], used(10, 1))
		harness.Await(c.Space, kept[index].Name, func(pod *corev1.Pod) bool { return len(pod.Finalizers) == 0 })
	}
	third := c.released("a", 2, 0)
	c.setQuota("count/pods", "3", "3")
	c.awaitCached("quota", &corev1.ResourceQuota{})
	c.end(third, used(10, 1))
	for _, pod := range append(kept, third) {
		c.gone(pod)
	}
	c.setQuota("count/pods", "3", "0")
	c.end(c.released("a", 3, 0), used(10, 1))
	c.Finished("run", v1alpha1.PhaseSucceeded)
}

func TestStalledMeansThatNothingMovesAndGivesThePresentCause(t *testing.T) {
	c := newSpace(t)
	c.setQuota(corev1.ResourcePods, "1", "0")
	c.awaitCached("quota", &corev1.ResourceQuota{})
	c.run(template("a", "", ""), "{name: a, template: a, forEach: {count: 2}}", "parallelism: 1")
	first := c.released("a", 0, 0)
	c.setQuota(corev1.ResourcePods, "1", "1")
	// The second edit is answered only after the pass that tried to make another pod.
	for _, parallelism := range []int32{2, 3} {
		c.edit(func(wf *v1alpha1.Workflow) { wf.Spec.Parallelism = parallelism })
		wf := harness.Await(c.Space, "run", func(wf *v1alpha1.Workflow) bool { return wf.Status.ObservedGeneration == wf.Generation })
		if stalled := meta.FindStatusCondition(wf.Status.Conditions, v1alpha1.ConditionStalled); stalled != nil {
			t.Errorf("while it waits for its turn: %+v", stalled)
		}
	}

	c.end(first, used(10, 1))
	harness.Contains(t, c.Stalled("run", v1alpha1.ReasonPodRefused), "exceeded quota")
	c.edit(func(wf *v1alpha1.Workflow) { wf.Spec.Templates[0].PriorityClassName = "missing" })
	harness.Await(c.Space, "run", func(wf *v1alpha1.Workflow) bool {
		stalled := meta.FindStatusCondition(wf.Status.Conditions, v1alpha1.ConditionStalled)
		return stalled != nil && strings.Contains(stalled.Message, "PriorityClass")
	})
}
