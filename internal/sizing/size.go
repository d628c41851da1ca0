package sizing

import (
	"cmp"
	"fmt"
	"strings"

	"snug.dev/snug/internal/estimator"
)

// Sizer sizes the containers of one task type.
type Sizer struct {
	Policy  *Policy
	Limits  Limits
	Profile *estimator.Profile
	// TypicalUse is estimator.TypicalUse over all of the application's profiles.
	TypicalUse float64
}

// Settings returns what the policy and the application ask of the estimator.
func (s *Sizer) Settings() estimator.Settings {
	return estimator.Settings{Method: cmp.Or(s.Policy.Method, estimator.Auto), FailureShare: s.Policy.FailureShare, TypicalUse: s.TypicalUse}
}

// Request is an attempt that needs a size.
type Request struct {
	Task estimator.Task
	// Declared is the first guess and the fallback, with Limits.Default applied.
	Declared Grant
	// Fixed resources stay as declared.
	Fixed Resource
	// History is what the task's earlier attempts mean for this one.
	History History
	// Room caps the requests that snug chooses.
	Room Room
	// Guest is nil where snug owns the pod and its retries.
	Guest *Guest
}

// Decision is a size with its reason.
type Decision struct {
	// Grant is what the container gets.
	Grant Grant
	// Recommended is what snug would give it if it were allowed to.
	Recommended Grant
	Reason      string
}

// AsDeclared is the decision to leave a container as it was declared.
func AsDeclared(declared Grant, why string) Decision {
	return Decision{declared, declared, "as declared: " + why}
}

// Size decides what an attempt gets.
func (s *Sizer) Size(r Request) Decision {
	switch {
	case r.History.AsDeclared:
		return AsDeclared(r.Declared, "an earlier attempt did not succeed with snug's size")
	case r.Guest != nil:
		return s.sizeGuest(r)
	}
	return s.enforce(r, s.choose(r))
}

func (s *Sizer) enforce(r Request, d Decision) Decision {
	if s.Policy.RecommendOnly && d.Grant != r.Declared {
		d.Grant, d.Reason = r.Declared, "as declared: the rule set only recommends "+d.Reason
	}
	return d
}

// choose sizes an attempt as if every change were allowed.
func (s *Sizer) choose(r Request) Decision {
	unproven, doubt := s.unproven(r)
	fixed := r.Fixed | unproven&^r.History.TooSmall.resources()
	if r.History.NoLess {
		fixed |= (CPU | Disk | Deadline) &^ (r.History.TooSmall.resources() & Disk)
	}
	grant := r.Declared
	var reasons []string
	for i, size := range [...]func(Request, *Grant) string{s.sizeMemory, s.sizeCPU, s.sizeDisk, s.sizeDeadline} {
		if fixed&(1<<i) != 0 {
			continue
		}
		if reason := size(r, &grant); reason != "" {
			reasons = append(reasons, reason)
		}
	}
	switch d := (Decision{grant, grant, strings.Join(reasons, "; ")}); {
	case r.History.NoLess:
		return noLess(d, r.Declared)
	case d.Reason != "":
		return d
	case r.Fixed != 0:
		return AsDeclared(r.Declared, cmp.Or(doubt, "its resources are fixed or have no observations yet"))
	}
	return AsDeclared(r.Declared, cmp.Or(doubt, "no observations yet"))
}

func noLess(d Decision, declared Grant) Decision {
	grant := d.Grant
	grant.Memory, grant.Disk = grant.Memory.AtLeast(declared.Memory), grant.Disk.AtLeast(declared.Disk)
	switch {
	case grant == declared:
		return AsDeclared(declared, "a retry never gets less")
	case grant != d.Grant:
		d.Reason += ", and no less than was declared"
	}
	return Decision{grant, grant, d.Reason}
}

// targets gives the measurement behind each resource, in the order of their bits.
var targets = [...]estimator.Target{estimator.Memory, estimator.CPU, estimator.Disk, estimator.Progress}

// unproven returns the resources that history cannot size yet, and says why. A pinned rule needs no history.
func (s *Sizer) unproven(r Request) (unproven Resource, why string) {
	guest := cmp.Or(r.Guest, &Guest{})
	if guest.FallenBack != "" {
		return Memory | CPU | Disk | Deadline, "the task type has fallen back after " + guest.FallenBack
	}
	changed := s.Profile.Changed(r.Task)
	for i, target := range targets {
		tooFew := guest.MinObservations > 0 && s.Profile.Samples(target) < guest.MinObservations
		if _, rule := s.Policy.pinned(r.Task, 1<<i); rule == "" && (changed != "" || tooFew) {
			unproven |= 1 << i
		}
	}
	switch {
	case changed != "":
		why = "its " + changed + " has changed, so what was learned is being checked"
	case unproven != 0:
		why = fmt.Sprintf("a resource is sized once it has been measured %d times", guest.MinObservations)
	}
	return unproven, why
}
