// Package sizing turns estimates into the requests, limits and deadline of a
// container, within a rule set's policy and a namespace's limits.
package sizing

import (
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/estimator"
)

const (
	// MiB is the step in which memory is granted.
	MiB = 1 << 20
	// maxAmount caps every amount, so that sums and products of a few cannot overflow.
	maxAmount = 1 << 52
)

// Share is a request and a limit of one resource. Zero means none.
type Share struct {
	Request int64 `json:"request,omitempty"`
	Limit   int64 `json:"limit,omitempty"`
}

// Grant is all that snug may choose for a container: bytes, millicores and seconds.
type Grant struct {
	Memory   Share `json:"memory,omitzero"`
	CPU      Share `json:"cpu,omitzero"`
	Disk     Share `json:"disk,omitzero"`
	Deadline int64 `json:"deadline,omitempty"`
}

// GrantOf reads a container's resources. As in the API server, a lone limit is also the request.
func GrantOf(resources corev1.ResourceRequirements, deadline int64) Grant {
	share := func(name corev1.ResourceName) Share {
		request, ok := resources.Requests[name]
		if !ok {
			request = resources.Limits[name]
		}
		return Share{amountOf(name, request), amountOf(name, resources.Limits[name])}
	}
	return Grant{share(corev1.ResourceMemory), share(corev1.ResourceCPU), share(corev1.ResourceEphemeralStorage), deadline}
}

// Apply returns resources with the grant written in. Whatever already agrees with it stays as written.
func (g Grant) Apply(resources corev1.ResourceRequirements) corev1.ResourceRequirements {
	resources = *resources.DeepCopy()
	written := GrantOf(resources, 0)
	set := func(name corev1.ResourceName, from, to Share) {
		if from != to {
			resources.Requests = withAmount(resources.Requests, name, to.Request)
			resources.Limits = withAmount(resources.Limits, name, to.Limit)
		}
	}
	set(corev1.ResourceMemory, written.Memory, g.Memory)
	set(corev1.ResourceCPU, written.CPU, g.CPU)
	set(corev1.ResourceEphemeralStorage, written.Disk, g.Disk)
	return resources
}

// Guaranteed reports whether the grant belongs to the Guaranteed QoS class.
func (g Grant) Guaranteed() bool {
	return g.Memory.Limit > 0 && g.Memory.Request == g.Memory.Limit && g.CPU.Limit > 0 && g.CPU.Request == g.CPU.Limit
}

// Untimed returns the grant without its deadline.
func (g Grant) Untimed() Grant {
	g.Deadline = 0
	return g
}

// Near reports whether other is too close to be worth a write to a pod that is still waiting.
func (g Grant) Near(other Grant) bool {
	near := func(a, b int64) bool { return 10*max(a-b, b-a) <= max(a, b) }
	return near(g.Memory.Request, other.Memory.Request) && near(g.Memory.Limit, other.Memory.Limit) &&
		near(g.CPU.Request, other.CPU.Request) && near(g.Disk.Request, other.Disk.Request)
}

// CanBecome reports whether the resize subresource can make the change. It
// neither changes ephemeral storage nor removes a request or a limit.
func (g Grant) CanBecome(next Grant) bool {
	keeps := func(from, to Share) bool {
		return (from.Request == 0 || to.Request > 0) && (from.Limit == 0 || to.Limit > 0)
	}
	return g.Disk == next.Disk && keeps(g.Memory, next.Memory) && keeps(g.CPU, next.CPU)
}

// Exceeds reports whether the grant allows more than everything that proved too small.
func (g Grant) Exceeds(tooSmall v1alpha1.Shortfall) bool {
	allows := func(limit, failed int64) bool { return limit == 0 || limit > failed }
	return allows(g.Memory.Limit, tooSmall.MemoryBytes) && allows(g.Disk.Limit, tooSmall.DiskBytes) &&
		allows(g.Deadline, tooSmall.DeadlineSeconds)
}

// Amounts returns the requests and the deadline in the estimator's units.
func (g Grant) Amounts() estimator.Amounts {
	return estimator.Amounts{
		estimator.Memory:  float64(g.Memory.Request),
		estimator.CPU:     float64(g.CPU.Request) / 1000,
		estimator.Disk:    float64(g.Disk.Request),
		estimator.Runtime: float64(g.Deadline),
	}
}

// Whole rounds up to an integer that is safe to compute with. NaN and negative numbers give zero.
func Whole(value float64) int64 {
	if !(value > 0) {
		return 0
	}
	return int64(math.Ceil(min(value, maxAmount)))
}

// Bytes returns a quantity's value, or zero for nil.
func Bytes(q *resource.Quantity) int64 {
	if q == nil {
		return 0
	}
	return amountOf(corev1.ResourceMemory, *q)
}

// BytesQuantity returns a size in the form that reads best: rounded up to about three digits.
func BytesQuantity(bytes int64) *resource.Quantity {
	step := int64(1)
	for bytes >= 10*step<<10 {
		step <<= 10
	}
	return resource.NewQuantity(roundUp(bytes, step), resource.BinarySI)
}

func amountOf(name corev1.ResourceName, q resource.Quantity) int64 {
	switch {
	case q.Sign() <= 0:
		return 0
	case q.AsApproximateFloat64() > maxAmount:
		return maxAmount
	case name == corev1.ResourceCPU:
		return min(q.MilliValue(), maxAmount)
	}
	return q.Value()
}

func quantityOf(name corev1.ResourceName, amount int64) *resource.Quantity {
	if name == corev1.ResourceCPU {
		return resource.NewMilliQuantity(amount, resource.DecimalSI)
	}
	return resource.NewQuantity(amount, resource.BinarySI)
}

func withAmount(list corev1.ResourceList, name corev1.ResourceName, amount int64) corev1.ResourceList {
	if amount == 0 {
		delete(list, name)
		return list
	}
	if list == nil {
		list = corev1.ResourceList{}
	}
	list[name] = *quantityOf(name, amount)
	return list
}

func roundUp(amount, step int64) int64 { return (amount + step - 1) / step * step }

// atMost lowers amount to bound, where a bound of zero is none.
func atMost(amount, bound int64) int64 {
	if bound > 0 {
		return min(amount, bound)
	}
	return amount
}

// tighter returns the lower of two bounds, where zero is none.
func tighter(a, b int64) int64 {
	if a == 0 {
		return b
	}
	return atMost(a, b)
}
