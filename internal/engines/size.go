package engines

import (
	"fmt"
	"slices"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/sizing"
)

// maxAssumedKills bounds how far a retry climbs for attempts whose end snug has not seen.
const maxAssumedKills = 2

// size decides what the pod gets.
func (s *subject) size() sizing.Decision {
	unseen, tooSmall := s.task.Attempt, v1alpha1.Shortfall{}
	if s.earlier != nil {
		unseen, tooSmall = s.task.Attempt-int(s.earlier.Attempt)-1, s.earlier.TooSmall
	}
	canRaise := s.policy.Enforces() && s.allowed(v1alpha1.StepLimits) && s.note.Declared.Memory.Limit > 0
	var size sizing.Decision
	if s.earlier == nil && (unseen == 0 || canRaise) {
		size = s.permit(s.first())
	} else {
		size = s.permit(s.retry(tooSmall))
	}
	// An engine can make the retry before snug hears of the kill, and must not get the same size again.
	for i := 0; canRaise && i < min(unseen, maxAssumedKills); i++ {
		tooSmall.MemoryBytes = max(tooSmall.MemoryBytes, size.Grant.Memory.Limit)
		size = s.permit(s.retry(tooSmall))
		size.Reason += "; the last attempt's end was not seen, so a kill is assumed"
	}
	return size
}

// first sizes a first attempt.
func (s *subject) first() sizing.Decision {
	declared := s.note.Declared
	if s.fallback != nil {
		return sizing.AsDeclared(declared, "the task type has fallen back after "+s.fallback.Reason)
	}
	immature := s.immature()
	size := s.estimate(sizing.Request{Fixed: immature})
	if size.Grant == declared && len(immature) > 0 {
		return sizing.AsDeclared(declared, fmt.Sprintf("a resource is sized once it has been measured %d times", s.cover.MinObservations))
	}
	return size
}

// retry gives what was declared, and more where that has been too little or is expected to be.
func (s *subject) retry(tooSmall v1alpha1.Shortfall) sizing.Decision {
	fixed := []v1alpha1.Resource{v1alpha1.ResourceCPU, v1alpha1.ResourceDeadline}
	if tooSmall.DiskBytes == 0 {
		fixed = append(fixed, v1alpha1.ResourceDisk)
	}
	if tooSmall.MemoryBytes == 0 && (s.fallback != nil || slices.Contains(s.immature(), v1alpha1.ResourceMemory)) {
		fixed = append(fixed, v1alpha1.ResourceMemory)
	}
	declared, size := s.note.Declared, s.estimate(sizing.Request{Fixed: fixed, TooSmall: tooSmall})
	grant := size.Grant
	grant.Memory, grant.Disk = atLeast(declared.Memory, grant.Memory), atLeast(declared.Disk, grant.Disk)
	switch {
	case grant == declared:
		return sizing.AsDeclared(declared, "a retry never gets less")
	case grant != size.Grant:
		size.Reason += ", and no less than was declared"
	}
	return sizing.Decision{Grant: grant, Recommended: grant, Reason: size.Reason}
}

// atLeast knows that no limit is more than any limit.
func atLeast(declared, wanted sizing.Share) sizing.Share {
	share := sizing.Share{Request: max(declared.Request, wanted.Request)}
	if declared.Limit > 0 {
		share.Limit = max(declared.Limit, wanted.Limit)
	}
	return share
}

// estimate sizes the pod as if every step were allowed.
func (s *subject) estimate(request sizing.Request) sizing.Decision {
	policy := s.policy
	policy.Mode = v1alpha1.ModeEnforce
	settings := sizing.Sizer{Policy: &policy, Limits: s.Namespace.limits, TypicalUse: s.Namespace.TypicalUse(s.note.Application)}
	request.Task, request.Declared = s.note.Task(), s.note.Declared
	size := s.known.size(settings, request)
	// A pod cannot be made again smaller, so no request grows past what a node holds now.
	if declared := roomOf(request.Declared); grows(declared, roomOf(size.Grant)) {
		if rooms := sizing.RoomsFor(s.pod, s.Nodes()); len(rooms) > 0 && !rooms.Hold(size.Grant) {
			largest := rooms.Largest()
			request.Room = sizing.Room{
				Memory: max(largest.Memory, declared.Memory), CPU: max(largest.CPU, declared.CPU), Disk: max(largest.Disk, declared.Disk),
			}
			size = s.known.size(settings, request)
		}
	}
	return size
}

func roomOf(g sizing.Grant) sizing.Room {
	return sizing.Room{Memory: g.Memory.Request, CPU: g.CPU.Request, Disk: g.Disk.Request}
}

func grows(from, to sizing.Room) bool {
	return to.Memory > from.Memory || to.CPU > from.CPU || to.Disk > from.Disk
}

var resourceTargets = []struct {
	resource v1alpha1.Resource
	target   estimator.Target
}{
	{v1alpha1.ResourceMemory, estimator.Memory}, {v1alpha1.ResourceCPU, estimator.CPU},
	{v1alpha1.ResourceDisk, estimator.Disk}, {v1alpha1.ResourceDeadline, estimator.Progress},
}

// immature lists the resources that have too few observations, and no pinned rule.
func (s *subject) immature() []v1alpha1.Resource {
	var resources []v1alpha1.Resource
	for _, r := range resourceTargets {
		pinned := slices.ContainsFunc(s.policy.PinnedRules, func(rule v1alpha1.PinnedRule) bool {
			return rule.TaskType == s.task.Type && rule.Resource == r.resource
		})
		if !pinned && (s.known == nil || s.known.measured[r.target] < s.cover.MinObservations) {
			resources = append(resources, r.resource)
		}
	}
	return resources
}
