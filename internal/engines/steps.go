package engines

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/sizing"
)

// allowed reports whether the owner allows a step.
func (s *subject) allowed(step v1alpha1.Step) bool { return slices.Contains(s.cover.Allow, step) }

// may reports whether a step is both allowed and safe for this pod.
func (s *subject) may(step v1alpha1.Step) bool { return s.allowed(step) && !s.task.unsafe(step) }

// withholdUnsafe adds what follows from the pod's shape, whatever its engine.
func (s *subject) withholdUnsafe() {
	task, spec := &s.task, &s.pod.Spec
	if spec.Resources != nil {
		task.withhold("the pod sets resources as a whole", v1alpha1.StepRequests, v1alpha1.StepLimits)
	}
	if len(task.Containers) > 1 {
		task.withhold("the task has several containers", v1alpha1.StepProbe, v1alpha1.StepLimits)
	}
	if spec.RestartPolicy == corev1.RestartPolicyOnFailure {
		task.withhold("with restartPolicy OnFailure, a killed container restarts at the same size", v1alpha1.StepLimits)
	}
	if inKueueGroup(s.pod) {
		task.withhold("Kueue charges the pods of a group as one shape", v1alpha1.StepRequests, v1alpha1.StepLimits)
	}
}

// permit cuts a size down to the steps that the owner allows and that are safe.
func (s *subject) permit(size sizing.Decision) sizing.Decision {
	declared, wanted := s.note.Declared, size.Grant
	if wanted == declared {
		return size
	}
	if !s.policy.Enforces() {
		return sizing.Decision{Grant: declared, Recommended: wanted, Reason: "as declared: the rule set only recommends " + size.Reason}
	}
	grant := declared
	if s.may(v1alpha1.StepRequests) {
		grant.Memory = s.permitShare(declared.Memory, wanted.Memory)
		grant.Disk = s.permitShare(declared.Disk, wanted.Disk)
		grant.CPU = wanted.CPU // It keeps the declared limit.
	}
	if s.may(v1alpha1.StepDeadlines) {
		grant.Deadline = wanted.Deadline
	}
	if declared.Guaranteed() && !grant.Guaranteed() {
		grant.Memory = declared.Memory
		s.requestsKept = "a Guaranteed pod's memory request cannot change without its limit"
	}
	size.Grant = grant
	switch {
	case grant == declared:
		size.Reason = "as declared: with more steps it would get " + size.Reason
	case grant != wanted:
		size.Reason += "; " + keptBack(wanted, grant)
	}
	return size
}

func (s *subject) permitShare(declared, wanted sizing.Share) sizing.Share {
	limit := declared.Limit
	if raised := limit > 0 && wanted.Limit > limit; s.may(v1alpha1.StepLimits) || raised && s.allowed(v1alpha1.StepLimits) {
		limit = wanted.Limit
	}
	if limit > 0 {
		// Several containers together may have declared more than any one's limit.
		return sizing.Share{Request: min(wanted.Request, max(limit, declared.Request)), Limit: limit}
	}
	return sizing.Share{Request: wanted.Request}
}

// keptBack corrects a reason that tells of more than was granted.
func keptBack(wanted, grant sizing.Grant) string {
	switch {
	case wanted.Untimed() == grant.Untimed():
		return "but the deadline stays as declared"
	case wanted.Deadline == grant.Deadline && roomOf(wanted) == roomOf(grant):
		return "but limits stay as declared"
	}
	return "but only the allowed steps are taken"
}
