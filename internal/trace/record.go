package trace

import (
	"math"

	"snug.dev/snug/internal/estimator"
)

// schedule notes when a job was submitted and started, and the delays that follow.
// The runtime must be set first.
func (r *Record) schedule(submit, start estimator.Measure) {
	r.Submitted, r.SubmitKnown = submit.Value, known(submit)
	r.Start, r.StartKnown = start.Value, known(start)
	r.Measures[estimator.Distribution] = r.wait()
	r.Measures[estimator.Progress] = r.Measures[estimator.Runtime]
}

func (r *Record) wait() estimator.Measure {
	if !r.SubmitKnown || !r.StartKnown {
		return estimator.Measure{}
	}
	return between(estimator.Exactly(r.Submitted), estimator.Exactly(r.Start))
}

// conclude notes the outcome. An attempt that stopped early shows only the least that the task needs.
func (r *Record) conclude(outcome Outcome) {
	r.Outcome = outcome
	if outcome != Succeeded {
		r.mark(estimator.AtLeast, estimator.Runtime, estimator.Progress, estimator.Output, estimator.Memory, estimator.Disk)
	}
}

// concludeJob is conclude for a batch job, whose walltime is what it was unless a limit cut it short.
func (r *Record) concludeJob(outcome Outcome) {
	r.conclude(outcome)
	if outcome == Failed || outcome == Cancelled {
		r.mark(estimator.Exact, estimator.Runtime, estimator.Progress)
	}
}

func (r *Record) mark(certainty estimator.Certainty, targets ...estimator.Target) {
	for _, target := range targets {
		if known(r.Measures[target]) {
			r.Measures[target].Certainty = certainty
		}
	}
}

func (r *Record) requestCores(cores float64) { r.Cores, r.Declared[estimator.CPU] = cores, cores }

func (r *Record) setInput(size estimator.Measure) {
	r.InputBytes, r.InputKnown = size.Value, known(size)
}

// spendCPU turns CPU time into the mean number of busy cores. The runtime must be set first.
func (r *Record) spendCPU(seconds estimator.Measure) {
	if runtime := r.Measures[estimator.Runtime].Value; runtime >= shortestTime {
		r.Measures[estimator.CPU] = divided(seconds, runtime)
	}
}

// shortestTime is the least runtime, in seconds, that is worth dividing by.
const shortestTime = 1e-6

func known(m estimator.Measure) bool { return m.Certainty != estimator.Missing }

func scaled(m estimator.Measure, factor float64) estimator.Measure {
	m.Value *= factor
	return m
}

func divided(m estimator.Measure, divisor float64) estimator.Measure {
	m.Value /= divisor
	return m
}

// positive takes zero as missing, for tools that write 0 when they measured nothing.
func positive(m estimator.Measure) estimator.Measure {
	if m.Value <= 0 {
		return estimator.Measure{}
	}
	return m
}

func firstKnown(measures ...estimator.Measure) estimator.Measure {
	for _, m := range measures {
		if known(m) {
			return m
		}
	}
	return estimator.Measure{}
}

// between is missing if the clock ran backwards, as local time does once a year.
func between(from, to estimator.Measure) estimator.Measure {
	if !known(from) || !known(to) || to.Value < from.Value {
		return estimator.Measure{}
	}
	// Rounding drops the noise that subtracting two dates leaves.
	return estimator.Exactly(math.Round((to.Value-from.Value)*1e6) / 1e6)
}

func plus(a, b estimator.Measure) estimator.Measure {
	if !known(a) || !known(b) {
		return estimator.Measure{}
	}
	return estimator.Exactly(a.Value + b.Value)
}

func larger(a, b estimator.Measure) estimator.Measure {
	if !known(a) || b.Value > a.Value {
		return b
	}
	return a
}
