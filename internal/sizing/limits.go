package sizing

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Limits is what a namespace's LimitRanges and ResourceQuotas allow one container.
// The zero value allows everything.
type Limits struct {
	memory, cpu, disk allowed
	// Quota says that pods are charged from their creation, so none should be made early.
	Quota bool
	// CountsFinishedPods says that a pod takes up quota until it is deleted, so keeping one could block the next.
	CountsFinishedPods bool
}

// allowed is the range of one resource. Zero means no constraint.
type allowed struct {
	minRequest, maxRequest, maxLimit int64
	// ratio is the largest limit over request, in thousandths.
	ratio    int64
	defaults Share
}

// LimitsOf combines a namespace's constraints. Those on whole pods count too,
// since a task's pod is charged for its largest container.
func LimitsOf(ranges []corev1.LimitRange, quotas []corev1.ResourceQuota) Limits {
	return Limits{
		memory: allowedOf(corev1.ResourceMemory, ranges, quotas),
		cpu:    allowedOf(corev1.ResourceCPU, ranges, quotas),
		disk:   allowedOf(corev1.ResourceEphemeralStorage, ranges, quotas),
		Quota:  len(quotas) > 0,
		CountsFinishedPods: slices.ContainsFunc(quotas, func(quota corev1.ResourceQuota) bool {
			_, counts := quota.Spec.Hard["count/pods"]
			return counts
		}),
	}
}

func allowedOf(name corev1.ResourceName, ranges []corev1.LimitRange, quotas []corev1.ResourceQuota) allowed {
	var a allowed
	for _, limitRange := range ranges {
		for _, item := range limitRange.Spec.Limits {
			if item.Type != corev1.LimitTypeContainer && item.Type != corev1.LimitTypePod {
				continue
			}
			a.minRequest = max(a.minRequest, amountOf(name, item.Min[name]))
			a.maxLimit = tighter(a.maxLimit, amountOf(name, item.Max[name]))
			a.ratio = tighter(a.ratio, amountOf(corev1.ResourceCPU, item.MaxLimitRequestRatio[name]))
			a.defaults.Request = cmp.Or(a.defaults.Request, amountOf(name, item.DefaultRequest[name]))
			a.defaults.Limit = cmp.Or(a.defaults.Limit, amountOf(name, item.Default[name]))
		}
	}
	for _, quota := range quotas {
		// A scoped quota may not apply. If it does, the pod is refused and made as declared.
		if len(quota.Spec.Scopes) > 0 || quota.Spec.ScopeSelector != nil {
			continue
		}
		a.maxRequest = tighter(a.maxRequest, amountOf(name, quota.Spec.Hard[name]))
		a.maxRequest = tighter(a.maxRequest, amountOf(name, quota.Spec.Hard["requests."+name]))
		a.maxLimit = tighter(a.maxLimit, amountOf(name, quota.Spec.Hard["limits."+name]))
	}
	return a
}

// Default returns what a declared grant becomes once LimitRanges have filled its gaps.
func (l Limits) Default(declared Grant) Grant {
	fill := func(s Share, a allowed) Share {
		return Share{cmp.Or(s.Request, a.defaults.Request), cmp.Or(s.Limit, a.defaults.Limit)}
	}
	return Grant{fill(declared.Memory, l.memory), fill(declared.CPU, l.cpu), fill(declared.Disk, l.disk), declared.Deadline}
}

// Helper returns the size of snug's init container beside a task that was declared so.
// It cannot be resized, so it is small enough never to be the pod's largest. Its requests
// keep the pod in one QoS class, whatever size the task is given later.
func (l Limits) Helper(declared Grant) Grant {
	helper := Grant{
		Memory: l.memory.fit(Share{16 * MiB, 64 * MiB}),
		CPU:    l.cpu.fitUnder(defaultCPUFloor, declared.CPU.Limit),
	}
	if declared.Guaranteed() {
		helper.Memory.Request, helper.CPU.Request = helper.Memory.Limit, helper.CPU.Limit
	}
	return helper
}

// fit brings a request and a limit into range. Too wide a ratio lowers the limit, which reserves nothing.
func (a allowed) fit(s Share) Share {
	s.Request = atMost(max(s.Request, a.minRequest), tighter(a.maxRequest, a.maxLimit))
	s.Limit = atMost(s.Limit, a.maxLimit)
	if a.ratio > 0 {
		s.Limit = min(s.Limit, int64(min(float64(s.Request)*float64(a.ratio)/1000, maxAmount)))
	}
	s.Limit = max(s.Limit, s.Request)
	return s
}

// fitUnder brings a request into range under a limit that must stay as it is.
func (a allowed) fitUnder(request, limit int64) Share {
	if a.ratio > 0 {
		request = max(request, Whole(float64(limit)*1000/float64(a.ratio)))
	}
	return Share{atMost(a.fit(Share{Request: request}).Request, limit), limit}
}
