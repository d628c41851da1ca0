package estimator

import (
	"math"
	"sync"
	"sync/atomic"
)

// built holds what is made from one state of the store on first use.
type built struct {
	trees [NumTargets]struct {
		once sync.Once
		tree *Tree
	}
	// delays maps a delayQuestion to its delayAnswer.
	delays     sync.Map
	lastLadder atomic.Pointer[askedLadder]
}

// tree returns nil if the target has no sample.
func (p *Profile) tree(target Target) *Tree {
	if p.built == nil {
		return nil
	}
	slot := &p.built.trees[target]
	slot.once.Do(func() { slot.tree = BuildTree(p.Observations(), target, CorrelationThreshold) })
	return slot.tree
}

func (p *Profile) estimateByTree(task Task, target Target, s Settings) (Estimate, bool) {
	tree := p.tree(target)
	if tree == nil {
		return Estimate{}, false
	}
	e := tree.Estimate(task, s)
	if !target.hasLadder() {
		return e, true
	}
	if target == CPU {
		s.FailureShare = 1 - cpuQuantile
		e.Ladder = tree.Estimate(task, s).Ladder
	}
	if e.Ladder[0] == 0 {
		e.Ladder = []float64{positiveGrant(target, e.Ladder[len(e.Ladder)-1])}
	}
	if ceiling := p.learners[target].runaway.ceiling(); ceiling < e.Ladder[0] && !e.Extrapolated {
		e.Ladder = append([]float64{ceiling}, e.Ladder...)
		e.Rule.Kind, e.Rule.Slope, e.Rule.Intercept = heldKind, 0, ceiling
		return e, true
	}
	e.Rule.Intercept += e.Ladder[0] - e.Point // so that the rule gives the first rung
	return e, true
}

// treeAccuracy builds a tree without the newest quarter of the store, and scores it
// on that quarter. A new tree for every observation would cost too much.
func (p *Profile) treeAccuracy(target Target, s Settings) Accuracy {
	split := len(p.kept) * 3 / 4
	older := Profile{kept: p.kept[:split], built: new(built)}
	var scored, covered, missed, total float64
	for _, r := range p.kept[split:] {
		e, ok := older.estimateByTree(r.observation().Task, target, s)
		if !ok || r.certainty[target] != Exact {
			continue
		}
		actual, bound := r.values[target], e.Upper
		if target.hasLadder() {
			bound = e.Ladder[0]
		}
		if actual <= bound {
			covered++
		}
		scored, missed, total = scored+1, missed+math.Abs(e.Point-actual), total+actual
	}
	return newAccuracy(scored, missed, total, covered/max(scored, 1))
}
