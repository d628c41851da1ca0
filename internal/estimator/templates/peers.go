package templates

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// tieTolerance keeps rounding from breaking a tie between templates that hold the same tasks.
const tieTolerance = 1e-9

// Peers summarises the tasks that are similar under one template.
type Peers struct {
	Count int
	// Weight equals Count unless old tasks are aged.
	Weight, Mean float64
	// squares sums the weighted squares of the distances from Mean.
	squares float64
}

// Add counts one more task.
func (p *Peers) Add(value float64) { p.merge(Peers{Count: 1, Weight: 1, Mean: value}) }

// Age multiplies the weight of every task so far.
func (p *Peers) Age(factor float64) { p.Weight, p.squares = p.Weight*factor, p.squares*factor }

// merge pools two summaries by the formula of Chan, Golub and LeVeque.
func (p *Peers) merge(other Peers) {
	if other.Count == 0 {
		return
	}
	weight := p.Weight + other.Weight
	gap, share := other.Mean-p.Mean, other.Weight/weight
	p.Mean += gap * share
	p.squares += other.squares + gap*gap*p.Weight*share
	p.Count, p.Weight = p.Count+other.Count, weight
}

func (p Peers) deviation() float64 {
	if p.Count < 2 {
		return 0
	}
	return math.Sqrt(p.squares / p.Weight * float64(p.Count) / float64(p.Count-1))
}

// Interval is half the width of the 95% confidence interval for the next task's
// value, t·s·√(1+1/n), as in Smith, Foster and Taylor. It is infinite for one task.
func (p Peers) Interval() float64 {
	if p.Count < 2 {
		return math.Inf(1)
	}
	return studentTwoSided[min(p.Count-1, len(studentTwoSided)-1)] * p.deviation() * math.Sqrt(1+1/p.Weight)
}

// studentTwoSided holds Student's t at 97.5% by degrees of freedom. Its last
// entry is within 1% of the limit.
var studentTwoSided = func() (table [128]float64) {
	for df := 1; df < len(table); df++ {
		table[df] = distuv.StudentsT{Sigma: 1, Nu: float64(df)}.Quantile(0.975)
	}
	return table
}()

// PeersByTemplate holds one task's peers. A template that does not apply has none.
type PeersByTemplate [Count]Peers

// Narrowest returns the candidate with the narrowest confidence interval, and on
// a tie the one with the fewest characteristics of the second set.
func (all *PeersByTemplate) Narrowest(candidate func(Template) bool) (best Template, found bool) {
	var width float64
	for t := range Count {
		if all[t].Count == 0 || !candidate(t) {
			continue
		}
		if w := all[t].Interval(); !found || w < width*(1-tieTolerance) {
			best, width, found = t, w, true
		}
	}
	return best, found
}

// Pool takes tasks that were each filed under exactly what they share with one task,
// and adds them to every template that asks for less. So one pass serves all templates.
func (all *PeersByTemplate) Pool() {
	for bit := ByType; bit < Count; bit <<= 1 {
		for with := range Count {
			if with&bit != 0 {
				all[with&^bit].merge(all[with])
			}
		}
	}
}
