package sizing

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/estimator"
)

// Sizer sizes the containers of one task type. It is for one goroutine at a time.
type Sizer struct {
	Policy  *Policy
	Limits  Limits
	Profile *estimator.Profile
	// TypicalUse is estimator.TypicalUse over all of the application's profiles.
	TypicalUse float64

	fits map[fitKey]fittedDelay
}

// Settings returns what the policy and the application ask of the estimator.
func (s *Sizer) Settings() estimator.Settings {
	settings := estimator.Settings{Method: estimator.Auto, FailureShare: s.Policy.Memory.FailureShare.Fraction(), TypicalUse: s.TypicalUse}
	switch s.Policy.Method {
	case v1alpha1.MethodRegressionTree:
		settings.Method = estimator.RegressionTree
	case v1alpha1.MethodWeightedTemplates:
		settings.Method = estimator.WeightedTemplates
	}
	return settings
}

// Request is an attempt that needs a size.
type Request struct {
	Task estimator.Task
	// Declared is the first guess and the fallback, with Limits.Default applied.
	Declared Grant
	// Fixed resources stay as declared.
	Fixed []v1alpha1.Resource
	// TooSmall is what earlier attempts ran out of.
	TooSmall v1alpha1.Shortfall
	// Room caps the requests that snug chooses.
	Room Room
}

// Decision is a size with its reason.
type Decision struct {
	// Grant is what the container gets.
	Grant Grant
	// Recommended is what snug would give it, which differs from Grant in Recommend mode.
	Recommended Grant
	Reason      string
}

// AsDeclared is the decision to leave a container as it was declared.
func AsDeclared(declared Grant, why string) Decision {
	return Decision{declared, declared, "as declared: " + why}
}

// Size decides what an attempt gets.
func (s *Sizer) Size(r Request) Decision {
	grant := r.Declared
	var reasons []string
	step := func(of v1alpha1.Resource, size func(Request, *Grant) string) {
		if slices.Contains(r.Fixed, of) {
			return
		}
		if reason := size(r, &grant); reason != "" {
			reasons = append(reasons, reason)
		}
	}
	step(v1alpha1.ResourceMemory, s.sizeMemory)
	step(v1alpha1.ResourceCPU, s.sizeCPU)
	step(v1alpha1.ResourceDisk, s.sizeDisk)
	step(v1alpha1.ResourceDeadline, s.sizeDeadline)

	switch reason := strings.Join(reasons, "; "); {
	case reason == "" && len(r.Fixed) > 0:
		return AsDeclared(r.Declared, "its resources are fixed or have no observations yet")
	case reason == "":
		return AsDeclared(r.Declared, "no observations yet")
	case !s.Policy.Enforces():
		return Decision{r.Declared, grant, "as declared: the rule set only recommends " + reason}
	default:
		return Decision{grant, grant, reason}
	}
}

func (s *Sizer) sizeMemory(r Request, grant *Grant) string {
	rungs, why := s.ladder(r.Task, v1alpha1.ResourceMemory, estimator.Memory)
	wanted := rungs.first()
	if failed := r.TooSmall.MemoryBytes; failed > 0 {
		wanted, why = rungs.above(failed), "the next rung, as "+BytesQuantity(failed).String()+" was too little"
	}
	if why == "" {
		return ""
	}
	bounds := boundsOf(s.Policy.Memory.Bounds, corev1.ResourceMemory, defaultMemoryFloor)
	request := bounds.clamp(roundUp(wanted, MiB), r.Room.Memory, &why)
	request = s.Limits.memory.fit(Share{Request: request}).note(request, &why)
	limit := request
	if s.Policy.Memory.Limit != v1alpha1.MemoryLimitRequest && !r.Declared.Guaranteed() {
		limit = atMost(roundUp(rungs.above(request), MiB), bounds.ceiling)
	}
	grant.Memory = s.Limits.memory.fit(Share{request, limit})
	return fmt.Sprintf("memory %s, limit %s (%s)", BytesQuantity(request), BytesQuantity(grant.Memory.Limit), why)
}

func (s *Sizer) sizeCPU(r Request, grant *Grant) string {
	rungs, why := s.ladder(r.Task, v1alpha1.ResourceCPU, estimator.CPU)
	// A lower request would move a Guaranteed pod to another QoS class.
	if why == "" || r.Declared.Guaranteed() {
		return ""
	}
	const step = 10
	bounds := boundsOf(s.Policy.CPU, corev1.ResourceCPU, defaultCPUFloor)
	request := bounds.clamp(roundUp(Whole(1000*rungs.bottom()), step), r.Room.CPU, &why)
	grant.CPU = s.Limits.cpu.fitUnder(request, r.Declared.CPU.Limit)
	grant.CPU.note(request, &why)
	return fmt.Sprintf("cpu %s (%s)", quantityOf(corev1.ResourceCPU, grant.CPU.Request), why)
}

// Scratch disk below this is not worth a request that was not declared.
const negligibleDisk = 64 * MiB

// sizeDisk adds no limit, which would be a new way to fail, but raises a declared one.
func (s *Sizer) sizeDisk(r Request, grant *Grant) string {
	rungs, why := s.ladder(r.Task, v1alpha1.ResourceDisk, estimator.Disk)
	wanted := rungs.first()
	if failed := r.TooSmall.DiskBytes; failed > 0 {
		wanted, why = max(rungs.above(failed), 2*failed), "more, as "+BytesQuantity(failed).String()+" was too little"
	}
	bounds := boundsOf(s.Policy.Disk, corev1.ResourceEphemeralStorage, 0)
	if why == "" || wanted < negligibleDisk && r.Declared.Disk.Request == 0 && bounds.floor == 0 {
		return ""
	}
	// A change of disk means a new pod, so the steps are coarse: four to each doubling.
	wanted = max(wanted, negligibleDisk)
	request := bounds.clamp(roundUp(wanted, 1<<(bits.Len64(uint64(wanted))-3)), r.Room.Disk, &why)
	if limit := r.Declared.Disk.Limit; limit > 0 && request > limit {
		grant.Disk = s.Limits.disk.fit(Share{request, request})
	} else {
		grant.Disk = s.Limits.disk.fitUnder(request, limit)
	}
	grant.Disk.note(request, &why)
	return fmt.Sprintf("disk %s (%s)", BytesQuantity(grant.Disk.Request), why)
}

// ladder returns the grants to try, and the rule behind them. The rule is empty if there is none.
func (s *Sizer) ladder(task estimator.Task, of v1alpha1.Resource, target estimator.Target) (ladder, string) {
	if rule, value := s.Policy.pinned(task, of); rule != nil {
		return ladder{value}, DescribePinned(rule) + ", pinned"
	}
	estimate, ok := s.Profile.Estimate(task, target, s.Settings())
	if !ok || len(estimate.Ladder) == 0 {
		return nil, ""
	}
	return estimate.Ladder, describe(estimate.Rule, target)
}

func describe(rule estimator.Rule, target estimator.Target) string {
	if rule.Samples == 1 {
		return rule.Describe(target) + ", from 1 observation"
	}
	return fmt.Sprintf("%s, from %d observations", rule.Describe(target), rule.Samples)
}

type ladder []float64

func (l ladder) bottom() float64 {
	if len(l) == 0 {
		return 0
	}
	return l[0]
}

func (l ladder) first() int64 { return Whole(l.bottom()) }

// above returns the first rung that is at least a tenth above size. Past the last one, sizes double.
func (l ladder) above(size int64) int64 {
	for _, rung := range l {
		if rung >= 1.1*float64(size) {
			return Whole(rung)
		}
	}
	return min(2*size, maxAmount)
}

type bounds struct{ floor, ceiling int64 }

func boundsOf(spec v1alpha1.Bounds, name corev1.ResourceName, defaultFloor int64) bounds {
	amount := func(q *resource.Quantity, otherwise int64) int64 {
		if q == nil {
			return otherwise
		}
		return amountOf(name, *q)
	}
	return bounds{amount(spec.Floor, defaultFloor), amount(spec.Ceiling, 0)}
}

// clamp keeps a request within the bounds and a node's room, and adds to why if that changed it.
func (b bounds) clamp(wanted, room int64, why *string) int64 {
	request := atMost(max(wanted, b.floor, 1), tighter(b.ceiling, room))
	switch request {
	case wanted:
	case b.ceiling:
		*why += ", held at the ceiling"
	case room:
		*why += ", lowered to fit the largest node"
	default:
		*why += ", raised to the floor"
	}
	return request
}

// note returns the share's request, and adds to why if that is not what was wanted.
func (s Share) note(wanted int64, why *string) int64 {
	if s.Request != wanted {
		*why += ", fitted to a limit or quota"
	}
	return s.Request
}
