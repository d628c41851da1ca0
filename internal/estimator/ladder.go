package estimator

import (
	"cmp"
	"math"
)

const (
	// cpuQuantile places a CPU request near typical use: too little only slows a task.
	cpuQuantile = 0.6
	// secondRung is the least factor from the first grant to the next.
	secondRung = 1.5
)

// The kinds of rule behind a grant of memory or disk.
const (
	flatKind     = "peak"
	growingKind  = "growing peak"
	declaredKind = "declared"
	// heldKind holds back a program whose use follows its grant.
	heldKind = "follows grant"
)

// demand is what history says about the grant of one task, before settings are applied.
type demand struct {
	target Target
	// peaks serves memory and disk, and cores serves CPU.
	peaks          peaks
	cores          float64
	typical        float64
	basis          basis
	declared, held float64
}

// demand looks through the line view or, for the weighted templates, through their own.
// Only the choice of a template depends on any score.
func (l *learner) demand(q question, method Method) (d demand, ok bool) {
	v := &views[lineView]
	if method == WeightedTemplates {
		if v = &templateView; q.template == 0 {
			q.template, _ = l.chooseTemplate(q)
		}
	}
	d.target, d.declared, d.held = q.target, q.task.common.Declared[q.target], math.Inf(1)
	var farBeyond bool
	if q.target == CPU {
		buf := borrowScratch()
		defer scratches.Put(buf)
		f := v.forecast(q, buf)
		if len(f.near) == 0 {
			return d, false
		}
		d.cores, d.typical, d.basis = f.quantile(cpuQuantile), f.median, f.basis
		farBeyond = !v.byTemplate && q.task.size > f.largest+math.Ln2
	} else {
		if d.peaks, ok = v.peaks(q, uint64(l.shift.since)); !ok {
			return d, false
		}
		p := &d.peaks
		d.typical, d.basis, farBeyond = p.typical*min(math.Pow(p.beyond, min(p.outerPower, 1)), maxGrowth), basis{kind: flatKind, samples: p.samples}, p.beyond > 2
		// A power below a hundredth is not worth the words.
		if p.power > 0.01 && q.task.input > 0 {
			d.basis.kind, d.basis.growth = growingKind, min(p.power, 1)/q.task.input
		}
	}
	if method == WeightedTemplates {
		d.basis.kind = templateKind(q.template)
	}
	if !farBeyond {
		d.held = l.runaway.ceiling()
	}
	return d, true
}

func (d *demand) firstGrant(s Settings) float64 {
	switch d.target {
	case CPU:
		return positiveGrant(CPU, min(d.cores, d.held))
	case Disk:
		s.FailureShare, s.TypicalUse = cmp.Or(s.FailureShare, defaultFailureShare), 0
	}
	if d.peaks.ever == 0 {
		return positiveGrant(d.target, 0)
	}
	return min(d.peaks.grant(d.declared, s), d.held)
}

// estimate has no upper bound.
func (d *demand) estimate(task *record, s Settings) Estimate {
	first, b := d.firstGrant(s), d.basis
	e := Estimate{Point: d.typical, Ladder: []float64{first, secondRung * max(first, d.peaks.highest[0].value)}}
	switch {
	case first == d.held:
		b.kind, b.growth = heldKind, 0
	case first == d.declared && d.target != CPU:
		b.kind, b.growth = declaredKind, 0
	case d.cores == 0 && d.peaks.ever == 0:
		first, e.Point = 0, 0 // the rung only stands in for nothing
	}
	e.Rule = b.rule(first, task.input)
	return e
}

// score enters in a method's tally whether the first grant would have held, under each setting.
func (d *demand) score(t *tally, actual, typicalUse float64) {
	for i, risk := range tallyRisks {
		countMiss(&t.grant[i], actual > d.firstGrant(Settings{FailureShare: risk, TypicalUse: typicalUse}))
	}
	countMiss(&t.defaultGrant, actual > d.firstGrant(Settings{TypicalUse: typicalUse}))
}

// positiveGrant replaces zero, which no doubling would raise, with a byte or a millicore.
func positiveGrant(target Target, grant float64) float64 {
	switch {
	case grant > 0:
		return grant
	case target == CPU:
		return 0.001
	}
	return 1
}
