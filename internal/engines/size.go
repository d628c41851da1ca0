package engines

import (
	"slices"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/cluster"
	"snug.dev/snug/internal/sizing"
)

const guaranteedReason = "a Guaranteed pod's memory request cannot change without its limit"

// size asks the policy what the pod gets.
func (s *coveredPod) size() sizing.Decision {
	request := s.request()
	size := s.sizer.Size(request)
	// A pod cannot be made again smaller, so no request grows past what a node holds now.
	if declared := request.Declared.Room(); size.Grant.Room().Exceeds(declared) {
		if rooms := cluster.RoomsFor(s.pod, s.Nodes()); len(rooms) > 0 && !rooms.Hold(size.Grant) {
			request.Room = rooms.Largest().AtLeast(declared)
			size = s.sizer.Size(request)
		}
	}
	if declared := request.Declared; declared.Guaranteed() && size.Grant.Memory == declared.Memory && size.Recommended.Memory != declared.Memory && !s.sizer.Policy.RecommendOnly {
		s.requestsKept = guaranteedReason
	}
	return size
}

func (s *coveredPod) request() sizing.Request {
	request := sizing.Request{Task: s.note.Task(), Declared: s.note.Declared, Guest: &sizing.Guest{
		Requests: s.may(v1alpha1.StepRequests), Deadlines: s.may(v1alpha1.StepDeadlines),
		RaiseLimits: s.allowed(v1alpha1.StepLimits), LowerLimits: s.may(v1alpha1.StepLimits),
		Resize: s.may(v1alpha1.StepResize) && s.may(v1alpha1.StepRequests), Retried: s.task.Attempt < s.task.Retries,
		MinObservations: int(s.coverage.MinObservations), Unseen: s.task.Attempt,
	}}
	request.Task.Type = s.task.Type // Pinned rules go by the plain name.
	if s.fallback != nil {
		request.Guest.FallenBack = s.fallback.Reason
	}
	if s.earlier != nil {
		request.History = sizing.History{NoLess: true, TooSmall: sizing.Shortfall(s.earlier.TooSmall)}
		request.Guest.Unseen -= int(s.earlier.Attempt) + 1
	}
	// The probe measures only the container's own files.
	if slices.ContainsFunc(s.pod.Spec.Volumes, cluster.UsesNodeDisk) && request.History.TooSmall.DiskBytes == 0 {
		request.Fixed = sizing.Disk
	}
	return request
}
