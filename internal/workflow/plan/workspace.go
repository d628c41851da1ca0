package plan

import (
	"path"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/probe/protocol"
	"snug.dev/snug/internal/workflow/pods"
)

const (
	// Claims are not watched, since a cluster has many that are not snug's.
	claimPollInterval = 5 * time.Second
	// bindingTimeout is how long a volume may take before the claim is reported.
	bindingTimeout = 20 * time.Second
	// pruningTimeout is how long the pruner may take before the files are left where they are.
	pruningTimeout = 10 * time.Minute
)

// chooseWorkspace reports false while the user's own claim is missing.
func (r *Run) chooseWorkspace() bool {
	wf := r.seen.Workflow
	if r.spec.Workspace == nil {
		return true
	}
	claim := r.seen.Claim
	if r.spec.Workspace.ClaimName == "" {
		claim = pods.Claim(wf)
	}
	if claim == nil {
		r.stalled(v1alpha1.ReasonWorkspaceUnavailable,
			"spec.workspace.claimName: there is no PersistentVolumeClaim %q: create it, or correct the name", r.spec.Workspace.ClaimName)
		r.due(r.seen.Now.Add(claimPollInterval))
		return false
	}
	r.status.Workspace = &v1alpha1.WorkspaceStatus{
		ClaimName: claim.Name, Path: path.Join("snug", pods.RunName(wf)), SingleNode: pods.SingleNode(claim),
	}
	return true
}

// checkWorkspace follows the claim until it is bound. Pods are made meanwhile, since
// many storage classes wait for the first of them.
func (r *Run) checkWorkspace() {
	workspace, claim := r.status.Workspace, r.seen.Claim
	if workspace == nil || workspace.Bound || r.status.Phase.Finished() {
		return
	}
	if claim != nil && claim.Status.Phase == corev1.ClaimBound {
		workspace.Bound = true
		return
	}
	r.due(r.seen.Now.Add(claimPollInterval))
	switch {
	case claim == nil && r.spec.Workspace != nil && r.spec.Workspace.Size != nil:
		r.next.Claim = pods.Claim(r.factory.Workflow)
	case claim == nil:
		r.stalled(v1alpha1.ReasonWorkspaceUnavailable,
			"spec.workspace.claimName: the PersistentVolumeClaim %q is gone: create it again", workspace.ClaimName)
	case r.due(r.status.StartTime.Add(bindingTimeout)):
		r.stalled(v1alpha1.ReasonWorkspaceUnavailable,
			"spec.workspace: the PersistentVolumeClaim %q has no volume: its storage class %q must exist and offer its size and access modes; "+
				"provide one, or create a new Workflow with another storageClassName or claimName",
			claim.Name, ptr.Deref(claim.Spec.StorageClassName, ""))
	}
}

func (r *Run) prunerName() string { return pods.RunName(r.seen.Workflow) + "-prune" }

func (r *Run) isPruner(pod *corev1.Pod) bool {
	return pod.Name == r.prunerName() && metav1.IsControlledBy(pod, r.seen.Workflow)
}

// prune removes the files of instances that finished and lost, once the last task's pod has gone.
// Attempts that fail are pruned by the probe and by the next attempt.
func (r *Run) prune() {
	workspace := r.status.Workspace
	wanted := workspace != nil && workspace.NeedsPruning && r.status.Phase.Finished()
	switch {
	case r.pruner == nil && wanted && len(r.seen.Pods) == 0:
		r.next.Create = append(r.next.Create, Creation{Pod: r.newPruner()})
	case r.pruner == nil || r.pruner.DeletionTimestamp != nil:
	case !wanted:
		r.next.Untrack = append(r.next.Untrack, Untrack{Pod: r.pruner})
	case pods.Terminal(r.pruner) || r.due(r.pruner.CreationTimestamp.Add(pruningTimeout)):
		if r.pruner.Status.Phase != corev1.PodSucceeded {
			r.announce(Event{Warning: true, Reason: "NotPruned", Message: "The files of instances that lost are still in the workspace"})
		}
		workspace.NeedsPruning = false
		r.next.Untrack = append(r.next.Untrack, Untrack{Pod: r.pruner})
	}
}

func (r *Run) newPruner() *corev1.Pod {
	order := protocol.Order{RunDir: r.status.Workspace.Path}
	template := r.tasks[0].Template
	for _, t := range r.tasks {
		if t.Template.Replicas <= 1 && !t.Template.Idempotent {
			continue
		}
		template = t.Template
		for first, count := range t.succeeded.Ranges() {
			order.Inputs = append(order.Inputs, t.accepted(first, count))
		}
	}
	pod := r.factory.ProbePod(r.prunerName(), protocol.Prune, template, order)
	pod.Labels[v1alpha1.LabelTracked] = "true"
	return pod
}
