package sizing

import (
	"fmt"
	"math/bits"

	"snug.dev/snug/internal/estimator"
)

func (s *Sizer) sizeMemory(r Request, grant *Grant) string {
	rungs, why := s.ladder(r.Task, Memory, estimator.Memory)
	headroom := !s.Policy.LimitAtRequest && !r.Declared.Guaranteed()
	wanted, leastLimit := rungs.first(), int64(0)
	if failed := r.History.TooSmall.MemoryBytes; failed > 0 {
		// Each death costs a whole runtime, so there is only one below the declared size.
		wanted, leastLimit = rungs.above(failed), r.Declared.Memory.size()
		if failed < leastLimit {
			wanted = s.withinDeclared(wanted, rungs.first(), leastLimit)
		}
		why = "the next rung, as " + FormatBytes(failed) + " was too little"
	}
	if why == "" {
		return ""
	}
	if wanted = roundUp(wanted, MiB); !headroom {
		wanted = max(wanted, leastLimit)
	}
	request := s.Policy.Memory.clamp(wanted, defaultMemoryFloor, r.Room.Memory, &why)
	request = s.Limits.Memory.fit(Share{Request: request}).note(request, &why)
	limit := request
	if headroom {
		limit = s.withinDeclared(roundUp(rungs.above(request), MiB), max(request, r.History.TooSmall.MemoryBytes+1), r.Declared.Memory.Limit)
		limit = atMost(max(limit, leastLimit), s.Policy.Memory.Ceiling)
	}
	grant.Memory = s.Limits.Memory.fit(Share{request, limit})
	return fmt.Sprintf("memory %s, limit %s (%s)", FormatBytes(request), FormatBytes(grant.Memory.Limit), why)
}

// withinDeclared lowers a size to a declared one that holds what is needed, and has always sufficed.
func (s *Sizer) withinDeclared(size, needed, declared int64) int64 {
	if size > declared && needed <= declared && s.Profile.Peak(estimator.Memory) < float64(declared) {
		return declared
	}
	return size
}

func (s *Sizer) sizeCPU(r Request, grant *Grant) string {
	rungs, why := s.ladder(r.Task, CPU, estimator.CPU)
	// A lower request would move a Guaranteed pod to another QoS class.
	if why == "" || r.Declared.Guaranteed() {
		return ""
	}
	const step = 10
	request := s.Policy.CPU.clamp(roundUp(Whole(1000*rungs.bottom()), step), defaultCPUFloor, r.Room.CPU, &why)
	grant.CPU = s.Limits.CPU.fitUnder(request, r.Declared.CPU.Limit)
	grant.CPU.note(request, &why)
	return fmt.Sprintf("cpu %s (%s)", formatMillicores(grant.CPU.Request), why)
}

// Scratch disk below this is not worth a request that was not declared.
const negligibleDisk = 64 * MiB

// unmeasuredDisk is what the kubelet counts and the probe cannot see: five log files of 10Mi, and the probe itself.
const unmeasuredDisk = 56 * MiB

// sizeDisk adds no limit, which would be a new way to fail, but raises a declared one.
func (s *Sizer) sizeDisk(r Request, grant *Grant) string {
	rungs, why := s.ladder(r.Task, Disk, estimator.Disk)
	wanted := rungs.first()
	if failed := r.History.TooSmall.DiskBytes; failed > 0 {
		wanted, why = max(rungs.above(failed), 2*failed), "more, as "+FormatBytes(failed)+" was too little"
	}
	if why == "" || wanted < negligibleDisk && r.Declared.Disk.Request == 0 && s.Policy.Disk.Floor == 0 {
		return ""
	}
	// A change of disk means a new pod, so the steps are coarse: four to each doubling.
	if _, pinned := s.Policy.pinned(r.Task, Disk); pinned == "" {
		wanted += unmeasuredDisk
	}
	wanted = max(wanted, negligibleDisk)
	request := s.Policy.Disk.clamp(roundUp(wanted, 1<<(bits.Len64(uint64(wanted))-3)), 0, r.Room.Disk, &why)
	if limit := r.Declared.Disk.Limit; limit > 0 && request > limit {
		grant.Disk = s.Limits.Disk.fit(Share{request, request})
	} else {
		grant.Disk = s.Limits.Disk.fitUnder(request, limit)
	}
	grant.Disk.note(request, &why)
	return fmt.Sprintf("disk %s (%s)", FormatBytes(grant.Disk.Request), why)
}

// ladder returns the grants to try, and the rule behind them. The rule is empty if there is none.
func (s *Sizer) ladder(task estimator.Task, of Resource, target estimator.Target) (ladder, string) {
	if value, rule := s.Policy.pinned(task, of); rule != "" {
		return ladder{value}, rule
	}
	estimate, ok := s.Profile.Ladder(task, target, s.Settings())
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
	return min(2*size, MaxAmount)
}

// note returns the share's request, and adds to why if that is not what was wanted.
func (s Share) note(wanted int64, why *string) int64 {
	if s.Request != wanted {
		*why += ", fitted to a limit or quota"
	}
	return s.Request
}
