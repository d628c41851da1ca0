package measure

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Sampling is paced by what it costs, so that a large task is sampled less often than a small one.
const (
	// In a steady state, sampling takes one part in steadyShare of the task's effort.
	steadyShare = 320
	// While memory grows, it rests only burstRest times as long as it works, until
	// it has used burstCredit and one part in burstShare.
	burstRest   = 4
	burstCredit = 10 * time.Millisecond
	burstShare  = 250
	// After that, pauses lengthen step by step until it has used backOffCredit, so that it sees where the growth ended.
	backOffCredit = 35 * time.Millisecond
	// idleShare makes a task that mostly sleeps count as busy for one part in idleShare of its time.
	idleShare = 3
	// A resize must answer a rise even in a task that mostly sleeps. So a task that is observed is
	// sampled after livePause, or as soon as one part in liveShare of a core allows.
	livePause, liveShare = 250 * time.Millisecond, 200

	minPause = time.Millisecond
	maxPause = 15 * time.Second

	// finishTimeout bounds the wait for the last sample, which a dead network volume can hold up.
	finishTimeout = 5 * time.Second
)

// monitor samples a task in the background.
type monitor struct {
	sampler *sampler
	scratch *scratchMeter
	finder  peakFinder
	series  Series
	observe func(elapsed, cpu time.Duration, memory int64)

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
		sampler: newSampler(c.InContainer), scratch: newScratchMeter(c), observe: c.Observe,
		stop: make(chan struct{}), done: make(chan Usage, 1),
	}
	if group := m.sampler.cgroup; group != nil {
		m.killsBefore, m.waitBefore = group.memoryKills(), group.cpuWait()
	}
	m.readBefore, m.writtenBefore = m.sampler.childIO()
	m.finder.last = m.sampler.take(sample{}, 0)
	m.finder.idleCache = m.finder.last.charge.reclaimable
	lowerOwnHighWater()
	return m
}

func (m *monitor) watch() {
	// No fault in measuring may take the task down.
	defer func() { _ = recover(); close(m.done) }()

	self, _ := new(reader).readProcess(os.Getpid(), process{})
	m.finder.inherited = self.highWater

	started, cpuBefore, lastRead := time.Now(), m.finder.last.cpu, ownCPU()
	var pace pace
	for {
		before := m.finder.last.total
		now := m.sample()
		pace.elapsed, pace.taskCPU, pace.taskWait = time.Since(started), now.cpu-cpuBefore, m.sampler.cpuWait
		if m.series.add(pace.elapsed, now.total); m.observe != nil {
			m.observe(pace.elapsed, pace.taskCPU, now.total)
		}
		cost := ownCPU() - lastRead
		pause := pace.after(cost, now.total > before+max(before/100, mib/4))
		if m.observe != nil {
			pause = min(pause, max(livePause, liveShare*cost))
		}
		lastRead += cost + m.scratch.lookIfDue(now.processes, pace.effort())

		select {
		case <-time.After(pause):
		case <-m.stop:
			m.series.add(time.Since(started), now.total)
			m.done <- m.conclude()
			return
		}
	}
}

func (m *monitor) sample() sample {
	m.finder.add(m.sampler.take(m.finder.last, m.finder.peak))
	return m.finder.last
}

// pace weighs the CPU time spent on sampling against the task's.
type pace struct{ elapsed, taskCPU, taskWait, spent time.Duration }

// effort is the task's CPU time, counting at most one core.
func (p *pace) effort() time.Duration {
	return min(max(p.taskCPU, (p.elapsed-p.taskWait)/idleShare, 1), p.elapsed+1)
}

// after takes the CPU time of a sample, and returns the pause before the next.
func (p *pace) after(cost time.Duration, growing bool) time.Duration {
	pause := time.Duration(steadyShare * cost.Seconds() * float64(p.elapsed) / p.effort().Seconds())
	p.spent += cost
	switch owed := p.spent - p.effort()/burstShare; {
	case owed < burstCredit:
		pause = min(pause, p.elapsed/4) // A short task gets several samples too.
		if growing {
			pause = min(pause, burstRest*cost)
		}
	case owed < backOffCredit:
		pause = min(pause, p.elapsed/2)
	}
	return min(max(pause, minPause), maxPause)
}

func ownCPU() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now) // Every kernel has this clock.
	return time.Duration(now.Nano())
}

func (m *monitor) conclude() Usage {
	m.scratch.look(m.sample().processes)
	usage := Usage{PeakMemory: m.finder.result(m.reapedRSS), Scratch: m.scratch.peak, CPUWait: m.sampler.cpuWait, Series: m.series}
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
	case <-time.After(finishTimeout):
	}
	usage.PeakMemory, usage.MemoryKills, usage.Scratch, usage.Series = sampled.PeakMemory, sampled.MemoryKills, sampled.Scratch, sampled.Series
	usage.CPU, usage.CPUWait = m.reapedCPU, min(sampled.CPUWait, usage.Runtime)
	read, written := new(reader).childIO()
	usage.Read, usage.Written = max(0, read-m.readBefore), max(0, written-m.writtenBefore)
}
