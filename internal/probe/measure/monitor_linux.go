package measure

import (
	"cmp"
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
	livePause, liveShare = 250 * time.Millisecond, 320

	// wakeCost is about the CPU time that it takes to sleep and wake.
	wakeCost = 50 * time.Microsecond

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
	elapsed time.Duration
	observe func(memory int64)
	task    Task

	stop chan struct{}
	// done yields the measurements that sampling gives, or is closed if sampling broke down.
	done chan Usage

	// The counters as they stood before the command started.
	readBefore, writtenBefore int64
	killsBefore               int
	cpuBefore, waitBefore     time.Duration

	reapedCPU time.Duration
	reapedRSS int64
}

// newMonitor measures the watched process with its descendants, or the caller's descendants if that is zero.
func newMonitor(c Command, watched int) *monitor {
	m := &monitor{
		sampler: newSampler(c.InContainer, watched), scratch: newScratchMeter(c, cmp.Or(watched, os.Getpid())), observe: c.Observe,
		stop: make(chan struct{}), done: make(chan Usage, 1),
	}
	if group := m.sampler.cgroup; group != nil {
		m.killsBefore, m.waitBefore = group.memoryKills(), group.cpuWait()
	}
	m.finder.last = m.sampler.take(sample{}, 0)
	m.finder.peak, m.finder.idleCache = m.finder.last.total, m.finder.last.charge.reclaimable
	m.cpuBefore, m.readBefore, m.writtenBefore = m.finder.last.cpu, m.finder.last.read, m.finder.last.written
	return m
}

// announce hands the task to a caller that wants it.
func (m *monitor) announce(c Command, first int) {
	if c.Started != nil {
		m.task.begin(first, m.sampler)
		c.Started(&m.task)
	}
}

func (m *monitor) watch() {
	// No fault in measuring may take the task down.
	defer func() { _ = recover(); close(m.done) }()

	self, _ := new(reader).readProcess(os.Getpid(), process{})
	m.finder.inherited = self.highWater

	started, lastRead := time.Now(), ownCPU()
	var pace pace
	var chase chase
	for {
		before := m.finder.last.total
		now := m.sample()
		m.elapsed = time.Since(started)
		pace.elapsed, pace.taskCPU, pace.taskWait = m.elapsed, now.cpu-m.cpuBefore, m.sampler.cpuWait
		if m.extendSeries(now.total); m.observe != nil {
			m.observe(now.total)
		}
		cost := ownCPU() - lastRead
		pause := pace.after(cost, now.total > before+max(before/100, mib/4))
		if m.observe != nil {
			pause = min(pause, max(livePause, liveShare*cost))
		}
		if m.sampler.watched != 0 {
			pause = min(pause, chase.after(m.elapsed, cost, m.finder.peak))
		}
		cost += m.scratch.lookIfDue(now.processes, pace.effort())
		lastRead += cost
		m.task.sampling.Add(int64(cost))

		select {
		case <-time.After(pause):
			if m.task.first != 0 { // What was spent meanwhile went on the Task, which has its own budget.
				lastRead = max(lastRead, ownCPU()-wakeCost)
			}
		case <-m.stop:
			m.elapsed = time.Since(started)
			m.extendSeries(now.total)
			m.done <- m.conclude()
			return
		}
	}
}

func (m *monitor) extendSeries(memory int64) {
	m.series.add(max(0, m.elapsed-m.task.heldFor()), memory)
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
	return m.soFar()
}

// soFar returns what sampling has shown.
func (m *monitor) soFar() Usage {
	last := m.finder.last
	usage := Usage{
		Runtime: m.elapsed, CPU: last.cpu - m.cpuBefore, Held: min(m.task.heldFor(), m.elapsed),
		// Sampling sees only each process's first thread, which in a JVM sleeps.
		CPUWait:    max(m.sampler.cpuWait, time.Duration(m.task.waited.Load())),
		PeakMemory: m.finder.result(m.reapedRSS), Series: m.series,
		Read: last.read - m.readBefore, Written: last.written - m.writtenBefore, Scratch: m.scratch.peak,
	}
	if group := m.sampler.cgroup; group != nil {
		usage.MemoryKills = max(0, group.memoryKills()-m.killsBefore)
		usage.CPUWait = max(usage.CPUWait, group.cpuWait()-m.waitBefore)
	}
	usage.CPUWait = min(usage.CPUWait, usage.Runtime)
	return usage
}

// last stops sampling. It reports false if sampling broke down or is stuck.
func (m *monitor) last() (Usage, bool) {
	close(m.stop)
	select {
	case sampled, ok := <-m.done:
		return sampled, ok
	case <-time.After(finishTimeout):
		return Usage{}, false
	}
}

// finish stops sampling and fills in what the task used, with the exact totals that reaping gives.
func (m *monitor) finish(usage *Usage) {
	sampled, ok := m.last()
	if !ok {
		sampled.PeakMemory = m.reapedRSS // This errs on the high side.
	}
	usage.PeakMemory, usage.MemoryKills, usage.Scratch, usage.Series = sampled.PeakMemory, sampled.MemoryKills, sampled.Scratch, sampled.Series
	usage.CPU, usage.CPUWait, usage.Held = m.reapedCPU, min(sampled.CPUWait, usage.Runtime), min(m.task.heldFor(), usage.Runtime)
	read, written := new(reader).childIO()
	usage.Read, usage.Written = max(0, read-m.readBefore), max(0, written-m.writtenBefore)
}
