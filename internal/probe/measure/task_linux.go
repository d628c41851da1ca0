package measure

import (
	"sync"
	"sync/atomic"
	"time"
)

// Task is a running command with its descendants. It has a sampler of its own, so that neither a search for
// scratch files nor a dead volume delays a hold. Only one goroutine may use it.
type Task struct {
	sampler            *sampler
	first              int
	started            time.Time
	last               sample
	cpuBefore, mostCPU time.Duration
	wait               waitMeter
	hold               *hold

	// still is locked during a hold, when wait would report the stops and so take signals from the task.
	still sync.Mutex
	held  atomic.Pointer[stopwatch]
	// sampling is the CPU time that the monitor has used.
	sampling atomic.Int64
	// waited is the last Totals.Wait, for the monitor.
	waited atomic.Int64
}

// stopwatch runs unless since is zero.
type stopwatch struct {
	total time.Duration
	since time.Time
}

// Totals count from the task's start, apart from Cache, which is its active page cache in bytes.
type Totals struct {
	CPU, Wait, Held time.Duration
	Cache           int64
}

func (t *Task) begin(first int, monitors *sampler) {
	t.first, t.started = first, time.Now()
	t.sampler = &sampler{family: newFamily(monitors.watched), countSelf: monitors.countSelf, hugePage: monitors.hugePage}
	if monitors.cgroup != nil {
		t.sampler.cgroup = new(*monitors.cgroup)
		t.sampler.cgroup.reader = reader{}
		t.wait.pressure = t.sampler.cgroup.starved()
	}
	t.cpuBefore = t.cpu()
}

// Age is the time since the task started.
func (t *Task) Age() time.Duration { return time.Since(t.started) }

// Memory is the cheapest true reading of the bytes in use. With a cgroup it takes one file.
func (t *Task) Memory() int64 {
	s := t.sampler
	if s.cgroup != nil {
		return s.cgroup.sum(s.cgroup.unreclaimable)
	}
	now := sample{}
	s.readProcesses(&now, t.last)
	now.total = s.uncharged(now, t.last.total)
	t.last = now
	return now.total
}

// Totals reads the rest of what the task uses.
func (t *Task) Totals() Totals {
	totals := Totals{CPU: max(0, t.cpu()-t.cpuBefore), Held: t.heldFor()}
	totals.Wait = t.wait.read(t.sampler, t.Age()-totals.Held, totals)
	t.waited.Store(int64(totals.Wait))
	if group := t.sampler.cgroup; group != nil {
		totals.Cache = group.sum(group.activeCache)
	}
	return totals
}

func (t *Task) cpu() time.Duration {
	s := t.sampler
	if s.cgroup != nil {
		if used := s.cgroup.cpuUsed(); used > 0 {
			return used - ownCPU()
		}
	}
	var now sample
	s.readProcesses(&now, t.last)
	// The probe's reaped children are the task's under Run. A process that is reaped elsewhere takes its time along.
	t.mostCPU = max(t.mostCPU, now.cpu-s.own.cpu+s.own.childCPU)
	return t.mostCPU
}

// Overhead is the CPU time that the caller has used, less what the monitor has.
func (t *Task) Overhead() time.Duration { return ownCPU() - time.Duration(t.sampling.Load()) }

// Hold stops every thread of the task. It must be called again and again until Release, to catch what was being born.
// It reports false if the task cannot be held, has ended or has been asked to stop.
func (t *Task) Hold() bool {
	if t.hold == nil {
		t.still.Lock()
		t.hold = newHold(t.first)
		t.held.Store(&stopwatch{t.heldFor(), time.Now()})
	}
	return t.hold.sweep(t.sampler.descendants)
}

// Release ends a hold, if there is one.
func (t *Task) Release() {
	if t.hold != nil {
		t.hold.release()
		t.hold = nil
		t.held.Store(&stopwatch{total: t.heldFor()})
		t.still.Unlock()
	}
}

func (t *Task) heldFor() time.Duration {
	switch held := t.held.Load(); {
	case held == nil:
		return 0
	case held.since.IsZero():
		return held.total
	default:
		return held.total + time.Since(held.since)
	}
}
