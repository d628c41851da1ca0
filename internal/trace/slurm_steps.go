package trace

import (
	"cmp"
	"slices"
	"unicode"

	"snug.dev/snug/internal/estimator"
)

// slurmStep is the memory that one step held, and when.
type slurmStep struct{ start, end, memory float64 }

// maxSideBySide bounds the work for a job with very many steps.
const maxSideBySide = 1024

func (l *slurmLog) readStep(key slurmID, step string, outcome Outcome) {
	record, ok := l.latest[key]
	if !ok {
		l.skip(l.row.Number, "a step whose job is not in the file")
	}
	if !ok || record == skippedJob {
		return
	}
	r := &l.Records[record]
	if outcome == OutOfMemory {
		r.Outcome = OutOfMemory
	}
	// Steps without a number are the job's script and its container, which hold little beside what srun starts.
	if step == "" || !unicode.IsDigit(rune(step[0])) {
		l.addUsage(r, 1)
		return
	}
	// srun starts at least one rank on each node.
	memory := l.addUsage(r, l.size("nnodes").Value)
	if !known(memory) {
		return
	}
	if !l.has("ntasks") && !l.has("tresusageintot") && cmp.Or(l.cpus().Value, 2) > 1 {
		l.warnOnce("MaxRSS is the memory of one rank, so a step with several reads too low; add NTasks and TRESUsageInTot to sacct's --format")
	}
	if start := l.instant("start", baseUnit); known(start) {
		together := l.sideBySide(slurmStep{start.Value, start.Value + l.elapsed(start).Value, memory.Value})
		r.Measures[estimator.Memory] = larger(r.Measures[estimator.Memory], estimator.Exactly(together))
	}
}

// sideBySide returns the memory of a step and of those that were still running when it started.
func (l *slurmLog) sideBySide(step slurmStep) (memory float64) {
	l.running = slices.DeleteFunc(l.running, func(other slurmStep) bool { return other.end <= step.start })
	l.running = append(l.running[max(0, len(l.running)-maxSideBySide):], step)
	for _, other := range l.running {
		memory += other.memory
	}
	return memory
}

// addUsage takes a row's usage over all its ranks, and returns its memory. The Max fields are those of one rank.
func (l *slurmLog) addUsage(r *Record, leastRanks float64) estimator.Measure {
	ranks := max(1, leastRanks, l.size("ntasks").Value)
	overRanks := func(largest, mean string) estimator.Measure {
		return larger(l.size(largest), scaled(firstKnown(positive(l.size(mean)), l.size(largest)), ranks))
	}
	memory := positive(l.resource("tresusageintot", "mem"))
	memory = positive(larger(l.size("maxrss"), firstKnown(memory, overRanks("maxrss", "averss"))))
	r.Measures[estimator.Memory] = larger(r.Measures[estimator.Memory], memory)
	r.ReadBytes = larger(r.ReadBytes, overRanks("maxdiskread", "avediskread"))
	r.WrittenBytes = larger(r.WrittenBytes, overRanks("maxdiskwrite", "avediskwrite"))
	return memory
}
