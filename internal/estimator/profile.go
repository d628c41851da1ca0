package estimator

import (
	"iter"
	"slices"
)

// Profile is all that has been learned about one task type. Its size is bounded,
// and a Profile that was stored and loaded answers exactly like the original.
// The zero value is empty and ready to use. Any number of goroutines may read a
// Profile while none calls Observe.
type Profile struct {
	kept     store
	observed uint64
	// use sums memory × runtime over the tasks that timed counts.
	use, timed float64
	learners   [NumTargets]learner
}

// Observe learns from one finished attempt. A measure that is negative or not
// finite counts as Missing, and such an input size as unknown.
func (p *Profile) Observe(o Observation) {
	r := newRecord(o)
	if r.certainty == [NumTargets]Certainty{} {
		return
	}
	r.serial = p.observed
	p.kept.settle(r)
	for target, certainty := range r.certainty {
		if certainty == Exact {
			p.learners[target].learn(question{p.kept, r, Target(target)}, 0)
		}
	}
	if r.certainty[Memory] == Exact && r.certainty[Runtime] == Exact {
		p.use, p.timed = p.use+r.values[Memory]*r.values[Runtime], p.timed+1
	}
	p.kept, p.observed = p.kept.add(r), p.observed+1
}

// Estimate answers for a task that has not run yet. It reports false until the
// target has been measured exactly.
func (p *Profile) Estimate(t Task, target Target, s Settings) (Estimate, bool) {
	if target >= NumTargets {
		return Estimate{}, false
	}
	q, l := question{p.kept, newRecord(Observation{Task: t}), target}, &p.learners[target]
	var room scratch
	a, ok := l.answer(q, &room)
	if !ok {
		return Estimate{}, false
	}
	e := a.estimate(q.task, s.checked(), &l.tally)
	e.Extrapolated = q.extrapolates()
	return e, true
}

// Rules lists the rules in use for a target, in order of input size.
func (p *Profile) Rules(target Target, s Settings) []Rule {
	if len(p.kept) == 0 {
		return nil
	}
	if e, ok := p.Estimate(p.kept[len(p.kept)-1].observation().Task, target, s); ok {
		return []Rule{e.Rule}
	}
	return nil
}

// Accuracy reports how estimates of a target have fared.
func (p *Profile) Accuracy(target Target, s Settings) Accuracy {
	return p.learners[target].tally.accuracy(target, s.checked())
}

// Observations returns the observations that are kept, oldest first.
func (p *Profile) Observations() []Observation {
	observations := make([]Observation, len(p.kept))
	for i, r := range p.kept {
		observations[i] = r.observation()
	}
	return observations
}

// Observed counts every observation so far, kept or not.
func (p *Profile) Observed() int64 { return int64(p.observed) }

// Clone returns a Profile that can observe without changing this one.
func (p *Profile) Clone() *Profile {
	clone := *p
	clone.kept = slices.Clone(p.kept)
	return &clone
}

// TypicalUse returns the mean of peak memory × runtime over the tasks of all of an
// application's profiles, whatever their order. It is zero until one has finished.
func TypicalUse(profiles iter.Seq[*Profile]) float64 {
	uses := make([]float64, 0, 64)
	var use, tasks float64
	for p := range profiles {
		if p != nil {
			uses, tasks = append(uses, p.use), tasks+p.timed
		}
	}
	slices.Sort(uses) // a sum's last bits depend on its order
	for _, u := range uses {
		use += u
	}
	return use / max(tasks, 1)
}
