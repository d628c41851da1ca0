package sizing

import (
	"cmp"
	"time"

	"snug.dev/snug/internal/estimator"
)

// The defaults that the API documents.
const (
	defaultMemoryFloor = 32 * MiB
	defaultCPUFloor    = 10
	defaultMinimum     = 5 * time.Minute
	defaultStartup     = 5 * time.Minute
)

// Resource is a set of the things that snug sizes.
type Resource uint8

// The resources. Disk is a pod's ephemeral storage.
const (
	Memory Resource = 1 << iota
	CPU
	Disk
	Deadline
)

// Policy is what a rule set asks for. The zero value is the default policy.
type Policy struct {
	// RecommendOnly leaves every pod as it was declared.
	RecommendOnly bool
	Method        estimator.Method
	// FailureShare is the tolerated share of tasks that outgrow their first request.
	FailureShare float64
	// LimitAtRequest gives a memory limit no headroom above the request.
	LimitAtRequest bool
	// NoResize leaves running attempts alone. GrowDeclaredLimit lets a limit grow that snug did not choose.
	NoResize, GrowDeclaredLimit bool
	Memory, CPU, Disk           Bounds
	Deadline                    DeadlinePolicy
	Pinned                      []PinnedRule
}

// Bounds limit the sizes that snug chooses, in bytes or millicores. Zero means the default.
type Bounds struct{ Floor, Ceiling int64 }

// DeadlinePolicy says how deadlines are learned, and when a task counts as late.
type DeadlinePolicy struct {
	Disabled bool
	// Minimum is the least time that a task gets for its work, and Startup the least for image pulls and init containers.
	Minimum, Startup                   time.Duration
	Distribution, Progress, Validation DelayPolicy
}

// DelayPolicy says how one delay is bounded. With no Model, the policy's method bounds it.
type DelayPolicy struct {
	Model    estimator.DelayModel
	Quantile float64
}

// PinnedRule sets one resource of one task type, in bytes, cores or seconds.
type PinnedRule struct {
	TaskType           string
	Resource           Resource
	Base, PerInputByte float64
	// A rule that NeedsInput matches only known input sizes, with Above < size <= UpTo.
	NeedsInput  bool
	Above, UpTo float64
	Description string
}

func (p *Policy) startup() time.Duration { return cmp.Or(p.Deadline.Startup, defaultStartup) }

// pinned returns the value of the first pinned rule that matches, and that rule in words, or else "".
func (p *Policy) pinned(task estimator.Task, of Resource) (float64, string) {
	for _, rule := range p.Pinned {
		inRange := task.InputKnown && rule.Above < task.InputBytes && task.InputBytes <= rule.UpTo
		if rule.TaskType == task.Type && rule.Resource == of && (!rule.NeedsInput || inRange) {
			return rule.Base + rule.PerInputByte*task.InputBytes, rule.Description + ", pinned"
		}
	}
	return 0, ""
}

// clamp keeps a request within the bounds and a node's room, and adds to why if that changed it.
func (b Bounds) clamp(wanted, defaultFloor, room int64, why *string) int64 {
	request := atMost(max(wanted, cmp.Or(b.Floor, defaultFloor), 1), Tighter(b.Ceiling, room))
	switch request {
	case wanted:
	case b.Ceiling:
		*why += ", held at the ceiling"
	case room:
		*why += ", lowered to fit the largest node"
	default:
		*why += ", raised to the floor"
	}
	return request
}
