package measure

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Sampling is paced by what it costs, so that a large task is sampled less often than a small one.
const (
	// steadyRest is the pause after a sample, as a multiple of its CPU time: 0.4% of a core.
	steadyRest = 250
	// While memory grows, sampling speeds up until it has used burstCredit and 0.6% of a core.
	burstRest   = 4
	burstCredit = 15 * time.Millisecond
	burstShare  = 166

	shortestPause = time.Millisecond
	longestPause  = 5 * time.Second

	// finishPatience bounds the wait for the last sample, which a dead network volume can hold up.
	finishPatience = 5 * time.Second
)

// monitor samples a task in the background.
type monitor struct {
	sampler *sampler
	scratch *scratchMeter
	finder  peakFinder

	stop chan struct{}
	// done yields the measurements that sampling gives, or is closed if sampling broke down.
	done chan Usage

	// The counters as they stood before the command started.
	readBefore, writtenBefore int64
	killsBefore               int
	waitBefore                time.Duration

	reapedCPU time.Duration
	reapedRSS int64
}

func newMonitor(c Command) *monitor {
	m := &monitor{
		sampler: newSampler(c.InContainer), scratch: newScratchMeter(c),
		stop: make(chan struct{}), done: make(chan Usage, 1),
	}
	if group := m.sampler.cgroup; group != nil {
		m.killsBefore, m.waitBefore = group.memoryKills(), group.cpuWait()
	}
	m.readBefore, m.writtenBefore = m.sampler.childIO()
	m.finder.last = m.sampler.take(0)
	return m
}

func (m *monitor) watch() {
	// No fault in measuring may take the task down.
	defer func() { _ = recover(); close(m.done) }()

	self, _ := m.sampler.readProcess(os.Getpid())
	m.finder.inherited = self.highWater

	started, cpuAtStart := time.Now(), ownCPU()
	var spent time.Duration
	for {
		before := m.finder.last.total
		m.finder.add(m.sampler.take(m.finder.peak))
		spentBefore := spent
		spent = ownCPU() - cpuAtStart
		growing := m.finder.last.total > before+max(before/100, mib/4)
		pause := nextPause(time.Since(started), spent, spent-spentBefore, growing)
		spent += m.scratch.lookIfDue(m.finder.last.processes)

		select {
		case <-time.After(pause):
		case <-m.stop:
			m.done <- m.conclude()
			return
		}
	}
}

// nextPause takes the CPU time of all sampling so far, and of the last sample.
func nextPause(elapsed, spent, cost time.Duration, growing bool) time.Duration {
	pause := steadyRest * cost
	if spent < burstCredit+elapsed/burstShare {
		pause = min(pause, elapsed/4) // A short task gets several samples too.
		if growing {
			pause = min(pause, burstRest*cost)
		}
	}
	return min(max(pause, shortestPause), longestPause)
}

func ownCPU() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now) // Every kernel has this clock.
	return time.Duration(now.Nano())
}

func (m *monitor) conclude() Usage {
	m.finder.add(m.sampler.take(m.finder.peak))
	m.scratch.look(m.finder.last.processes)
	usage := Usage{PeakMemory: m.finder.result(m.reapedRSS), Scratch: m.scratch.peak, CPUWait: m.sampler.cpuWait}
	if ceiling := m.finder.last.charge.peak; ceiling > 0 {
		usage.PeakMemory = min(usage.PeakMemory, ceiling)
	}
	if group := m.sampler.cgroup; group != nil {
		usage.MemoryKills = group.memoryKills() - m.killsBefore
		usage.CPUWait = max(usage.CPUWait, group.cpuWait()-m.waitBefore)
	}
	return usage
}

// finish stops sampling and fills in what the task used.
func (m *monitor) finish(usage *Usage) {
	close(m.stop)
	sampled := Usage{PeakMemory: m.reapedRSS} // If sampling fails, this errs on the high side.
	select {
	case result, ok := <-m.done:
		if ok {
			sampled = result
		}
	case <-time.After(finishPatience):
	}
	usage.PeakMemory, usage.MemoryKills, usage.Scratch = sampled.PeakMemory, sampled.MemoryKills, sampled.Scratch
	usage.CPU, usage.CPUWait = m.reapedCPU, min(sampled.CPUWait, usage.Runtime)
	read, written := new(reader).childIO()
	usage.Read, usage.Written = max(0, read-m.readBefore), max(0, written-m.writtenBefore)
}
