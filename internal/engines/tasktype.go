package engines

import (
	"sync"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/profiles"
	"snug.dev/snug/internal/sizing"
)

// taskType is one version of a TaskProfile, decoded.
type taskType struct {
	profiles.Opened
	// measured counts the exact samples of each target.
	measured [estimator.NumTargets]int32

	mutex sync.Mutex
	// sizers keep their fitted delays, which take milliseconds to make.
	sizers map[fitting]*sizing.Sizer
}

// fitting is the part of a policy that trees and fitted delays depend on.
type fitting struct {
	method   v1alpha1.Method
	deadline v1alpha1.DeadlinePolicy
}

func openTaskType(tp *v1alpha1.TaskProfile) *taskType {
	// A pointer into the caller's list would keep all of that list alive.
	t := &taskType{Opened: profiles.Open(new(*tp)), sizers: map[fitting]*sizing.Sizer{}}
	if t.Err != nil {
		return t
	}
	for _, observation := range t.Profile.Observations() {
		for target, measure := range observation.Measures {
			if measure.Certainty == estimator.Exact {
				t.measured[target]++
			}
		}
	}
	return t
}

// prepare builds the trees and fits that a policy needs, so that no admission waits for them.
func (t *taskType) prepare(policy *sizing.Policy) {
	key := fitting{policy.Method, policy.Deadline}
	t.mutex.Lock()
	_, prepared := t.sizers[key]
	t.mutex.Unlock()
	if !prepared {
		t.size(sizing.Sizer{Policy: policy}, sizing.Request{})
	}
}

// size sizes a request with the policy, the limits and the typical use of settings. A nil taskType knows nothing.
func (t *taskType) size(settings sizing.Sizer, request sizing.Request) sizing.Decision {
	if t == nil {
		settings.Profile = &estimator.Profile{}
		return settings.Size(request)
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	key := fitting{settings.Policy.Method, settings.Policy.Deadline}
	if t.sizers[key] == nil {
		t.sizers[key] = &sizing.Sizer{Profile: t.Profile}
	}
	sizer := t.sizers[key]
	sizer.Policy, sizer.Limits, sizer.TypicalUse = settings.Policy, settings.Limits, settings.TypicalUse
	return sizer.Size(request)
}
