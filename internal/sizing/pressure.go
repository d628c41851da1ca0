package sizing

import (
	"cmp"
	"math"
	"slices"
)

// Tenant is a resized attempt on a node.
type Tenant struct {
	UseBytes, RequestBytes int64
	// Seconds is the work that would be lost with it.
	Seconds float64
	// Owner is its namespace. Expendable says that snug itself would run it again.
	Owner      string
	Expendable bool
}

// Relieve returns the tenant that must go, or -1, given the memory that other pods' requests leave
// on their node. It is one of the owner's who is furthest above a request, and loses least for what it frees.
func Relieve(tenants []Tenant, room int64) int {
	excess := -room
	for _, t := range tenants {
		excess += t.UseBytes
	}
	if excess <= 0 || len(tenants) < 2 {
		return -1
	}
	cause := slices.MaxFunc(tenants, func(a, b Tenant) int { return cmp.Compare(a.UseBytes-a.RequestBytes, b.UseBytes-b.RequestBytes) })
	victim, least := -1, math.Inf(1)
	for i, t := range tenants {
		// Growth goes on, so memory that is freed beyond the excess is of use too.
		loss := (t.Seconds + 1) / float64(t.UseBytes)
		if t.Expendable && t.Owner == cause.Owner && t.UseBytes >= min(excess, cause.UseBytes) && loss < least {
			victim, least = i, loss
		}
	}
	return victim
}
