package measure

import "time"

const (
	// faultAround is how many pages of a file the kernel maps on one fault, by default.
	faultAround = 16
	// fewSightings is the count of samples below which a task was too short to be followed.
	fewSightings = 4
)

// sample is one look at the whole task. Its counters only grow.
type sample struct {
	processes map[int]process
	// total is the memory in use that cannot be reclaimed, in bytes.
	total int64
	// charge is zero without a cgroup.
	charge charge
	// faults and diskIO add up all processes, living or reaped.
	faults, diskIO int64
	cpu            time.Duration
	// hugeBytes is what transparent huge pages have supplied, on the whole machine.
	hugeBytes int64
}

// peakFinder works out the most memory that a task held, between samples too.
//
// The kernel's high-water marks miss nothing, but include page cache. So when one rises,
// the finder counts only as much of the rise as cannot have been page cache.
type peakFinder struct {
	peak int64
	last sample
	// seenHighWater is the highest mark of a process that is already accounted for.
	seenHighWater int64
	// likeliestExit is the exit before which a process could have grown the largest.
	likeliestExit growth
	// inherited is the caller's own mark, which a child starts out with and which hides a lower one.
	inherited int64
	// sightings counts the samples that found a process.
	sightings int
}

// growth is what is known about a process's growth after it was last seen.
type growth struct {
	from process
	// faulted is the most anonymous memory, in bytes, that its page faults can have supplied.
	faulted int64
	// others is what the rest of the task held meanwhile.
	others int64
}

// anonAt returns the anonymous memory of the process at the moment that it reached highWater.
// An anonymous page takes one fault and a file's page 1/faultAround, which gives two equations:
//
//	anon + file = grown,  anon + file/faultAround = faulted
func (g growth) anonAt(highWater int64) int64 {
	grown := max(0, highWater-g.from.anon-g.from.file)
	anon := (faultAround*g.faulted - grown) / (faultAround - 1)
	return g.from.anon + min(max(anon, 0), grown)
}

func (g growth) capacity() int64 { return g.from.anon + g.faulted }

func (f *peakFinder) add(now sample) {
	f.peak = max(f.peak, now.total, f.cgroupSpike(now))
	huge := now.hugeBytes - f.last.hugeBytes
	// What the living do not explain was faulted in by processes that have ended.
	exitFaults := now.faults - f.last.faults
	for pid, p := range now.processes {
		before := f.last.processes[pid]
		faults := p.faults - before.faults
		exitFaults -= faults
		f.seenHighWater = max(f.seenHighWater, p.highWater)
		if p.highWater < before.highWater { // It has called exec.
			before = process{}
		}
		if p.highWater > before.highWater {
			g := growth{from: before, faulted: faults*pageSize + huge}
			others := max(0, min(f.last.total-before.anon, now.total-p.anon))
			f.peak = max(f.peak, others+min(g.anonAt(p.highWater), p.highWater-p.file))
		}
	}
	if exitFaults > 0 {
		f.noteExit(now, exitFaults*pageSize+huge)
	}
	f.sightings += min(len(now.processes), 1)
	f.last = now
}

// cgroupSpike takes from a new cgroup peak the most page cache that there can have been.
func (f *peakFinder) cgroupSpike(now sample) int64 {
	if now.charge.peak <= f.last.charge.peak {
		return 0
	}
	moved := max(0, now.diskIO-f.last.diskIO)
	return now.charge.peak - max(f.last.charge.reclaimable+moved, now.charge.reclaimable)
}

func (f *peakFinder) noteExit(now sample, faulted int64) {
	exit := growth{faulted: faulted}
	for pid, p := range f.last.processes {
		if _, alive := now.processes[pid]; !alive && p.anon+p.file > exit.from.anon+exit.from.file {
			exit.from = p
		}
	}
	exit.others = max(0, min(f.last.total-exit.from.anon, now.total))
	if exit.capacity() > f.likeliestExit.capacity() {
		f.likeliestExit = exit
	}
}

// result takes the highest mark of any reaped process, and returns the task's peak.
func (f *peakFinder) result(reapedHighWater int64) int64 {
	exit := f.likeliestExit
	switch {
	case reapedHighWater > max(f.seenHighWater, f.inherited):
		return max(f.peak, exit.others+exit.anonAt(reapedHighWater))
	case reapedHighWater > f.seenHighWater && f.sightings < fewSightings:
		// Its page faults are all that is known of it.
		return max(f.peak, exit.others+min(exit.capacity(), reapedHighWater))
	}
	return f.peak
}
