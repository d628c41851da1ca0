package engines

import (
	"time"

	"snug.dev/snug/internal/sizing"
)

const (
	// leastLooks is how often the metrics API must have seen a pod for that to say anything about it.
	leastLooks = 2
	// ProbesAfterMetering is how many true peaks must follow a sampled one before a limit is lowered.
	ProbesAfterMetering = 5
)

// Metered is what the metrics API has seen of a pod that has no probe.
type Metered struct {
	last                         time.Time
	looks, peakBytes, millicores int64
}

// Add takes one look, unless it has it already.
func (m Metered) Add(at time.Time, use sizing.Room) Metered {
	if !at.After(m.last) {
		return m
	}
	return Metered{at, m.looks + 1, max(m.peakBytes, use.Memory), m.millicores + use.CPU}
}

// Complete gives a success the memory and the CPU that were seen.
func (m Metered) Complete(e Ending) Ending {
	if m.looks < leastLooks || e.Sample == nil || e.Outcome != sizing.Succeeded || e.Note.Engine.Probed {
		return e
	}
	e.Sample, e.Metered = new(*e.Sample), true
	e.Sample.AddUse(m.peakBytes, m.millicores/m.looks)
	return e
}
