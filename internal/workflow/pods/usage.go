package pods

import (
	"math"
	"time"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/sizing"
)

// Usage is size × time for the attempt so far.
func (a *Attempt) Usage(now time.Time) v1alpha1.Usage {
	if a.Started.IsZero() {
		return v1alpha1.Usage{}
	}
	seconds := float64(max(1, sizing.Whole(a.Elapsed(now).Seconds())))
	declared, recommended, first := a.Note.Declared, a.Note.Recommended, a.FirstGrant()
	if a.Outcome != sizing.Succeeded && a.Outcome != sizing.Lost && a.Sized() {
		declared = sizing.Grant{}
	}
	var peak, millicores float64
	if a.Outcome == sizing.Succeeded && a.Report != nil {
		peak, millicores = float64(a.PeakMemory()), 1000*a.meanCores()
	}
	totals := func(unit float64, declared, recommended, reserved sizing.Share, used float64) v1alpha1.Totals {
		area := func(size float64) int64 { return sizing.Whole(size / unit * seconds) }
		t := v1alpha1.Totals{Declared: area(float64(declared.Request)), Recommended: area(float64(recommended.Request)), Reserved: area(float64(reserved.Request))}
		setUsed(&t, area(used))
		return t
	}
	usage := v1alpha1.Usage{
		MemoryMiBSeconds:    totals(sizing.MiB, declared.Memory, recommended.Memory, first.Memory, peak),
		CPUMillicoreSeconds: totals(1, declared.CPU, recommended.CPU, first.CPU, millicores),
	}
	if len(a.Resizes.Granted) > 0 {
		a.overTime(&usage, seconds)
	}
	if blame := a.Ending().Blame(); blame != sizing.Blameless {
		usage.SecondsLost = int64(seconds)
		if engine := a.Note.Engine; blame == sizing.Caused && engine != nil && engine.MayBeLast {
			usage.RunsLost = 1
		}
	}
	return usage
}

// overTime corrects the usage of an attempt whose requests changed as it ran. Its use is then taken over time too.
func (a *Attempt) overTime(usage *v1alpha1.Usage, seconds float64) {
	memory, cpu := &usage.MemoryMiBSeconds, &usage.CPUMillicoreSeconds
	bytes, millicores := a.reservedBetween(0, seconds)
	memory.Reserved, cpu.Reserved = sizing.Whole(bytes/sizing.MiB*seconds), sizing.Whole(millicores*seconds)
	memory.AboveReserved, cpu.AboveReserved = max(0, memory.Used-memory.Reserved), max(0, cpu.Used-cpu.Reserved)
	if memory.Used > 0 && len(a.Report.SeriesMiB) > 0 {
		var used, aboveReserved, aboveDeclared float64
		step := seconds / float64(len(a.Report.SeriesMiB))
		for i, mebibytes := range a.Report.SeriesMiB {
			reserved, _ := a.reservedBetween(float64(i)*step, float64(i+1)*step)
			use := min(float64(mebibytes), float64(a.PeakMemory())/sizing.MiB)
			used += step * use
			aboveReserved += step * max(0, use-reserved/sizing.MiB)
			aboveDeclared += step * max(0, use-float64(a.Note.Declared.Memory.Request)/sizing.MiB)
		}
		memory.Used, memory.AboveReserved, memory.AboveDeclared = sizing.Whole(used), sizing.Whole(aboveReserved), sizing.Whole(aboveDeclared)
	}
	memory.Recommended, memory.AboveRecommended = memory.Reserved, memory.AboveReserved
	cpu.Recommended, cpu.AboveRecommended = cpu.Reserved, cpu.AboveReserved
}

// AddUse completes the sample of a success that no probe has measured.
func (s *Sample) AddUse(peakBytes, millicores int64) {
	s.Measures[estimator.Memory], s.Measures[estimator.CPU] = estimator.Exactly(float64(peakBytes)), estimator.Exactly(float64(millicores)/1000)
	seconds := math.Ceil(s.Measures[estimator.Runtime].Value)
	setUsed(&s.Usage.MemoryMiBSeconds, sizing.Whole(float64(peakBytes)/sizing.MiB*seconds))
	setUsed(&s.Usage.CPUMillicoreSeconds, sizing.Whole(float64(millicores)*seconds))
}

func setUsed(t *v1alpha1.Totals, used int64) {
	t.Used, t.AboveDeclared, t.AboveRecommended, t.AboveReserved = used, max(0, used-t.Declared), max(0, used-t.Recommended), max(0, used-t.Reserved)
}
