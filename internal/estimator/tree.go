package estimator

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"sync"
)

// CorrelationThreshold is the least |ρ| at which the regression tree takes a target
// to follow input size.
const CorrelationThreshold = 0.8

// Tree is the regression tree of Ferreira da Silva, Juve, Rynge, Deelman and Livny
// (Parallel Processing Letters, 2015) for one task type and one target: a list of
// rules over ranges of input size. It does not change once it is built.
type Tree struct {
	target Target
	// leaves cover every input size once, in order. There are none if no input was known.
	leaves []treeLeaf
	// sizeless answers for a task whose input size is unknown. Few trees are asked
	// that, so it is built on demand.
	sizeless          func() *treeLeaf
	correlation       float64
	smallest, largest float64
}

// Subset is one rule of a Tree, with the statistics of the samples behind it.
type Subset struct {
	Rule Rule
	// Correlation is Pearson's ρ with input size, or NaN where either is constant.
	Correlation     float64
	Mean, Deviation float64
}

// BuildTree learns a target from the observations of one task type. Lower bounds
// shape no rule, and can only raise its upper bound. It returns nil without a sample.
func BuildTree(observations []Observation, target Target, threshold float64) *Tree {
	pointers := make([]*Observation, len(observations))
	for i := range observations {
		pointers[i] = &observations[i]
	}
	return BuildTreeOf(pointers, target, threshold)
}

// BuildTreeOf is BuildTree for observations that are too many to copy.
func BuildTreeOf(observations []*Observation, target Target, threshold float64) *Tree {
	data := gatherTreeData(observations, target)
	if len(data.values) == 0 {
		return nil
	}
	t := &Tree{target: target, correlation: data.sized.correlation()}
	values := data.values
	var unsized []float64
	t.sizeless = sync.OnceValue(func() *treeLeaf {
		leaf := newTreeLeaf(treeSamples{make([]float64, len(values)), values}, math.Inf(-1), math.Inf(1), threshold)
		for _, bound := range unsized {
			leaf.addLowerBound(0, bound)
		}
		return &leaf
	})
	if n := data.sized.len(); n > 0 {
		t.smallest, t.largest = data.sized.inputs[0], data.sized.inputs[n-1]
		t.grow(data.sized, threshold)
	}
	for _, o := range data.lowerBounds {
		if bound := o.Measures[target].Value; t.bySize(o.Task) {
			t.leaf(o.Task).addLowerBound(o.InputBytes, bound)
		} else {
			unsized = append(unsized, bound)
		}
	}
	return t
}

func (t *Tree) grow(samples treeSamples, threshold float64) {
	var cuts []float64
	if !followsInput(t.correlation, threshold) {
		cuts = treeCuts(samples)
	}
	from := math.Inf(-1)
	for i, to := range slices.Concat(cuts, []float64{math.Inf(1)}) {
		t.leaves = append(t.leaves, newTreeLeaf(samples.subset(cuts, i), from, to, threshold))
		from = to
	}
}

// bySize reports whether input size can choose the task's rule.
func (t *Tree) bySize(task Task) bool {
	return task.InputKnown && treeUsable(task.InputBytes) && len(t.leaves) > 0
}

func (t *Tree) leaf(task Task) *treeLeaf {
	if !t.bySize(task) {
		return t.sizeless()
	}
	return &t.leaves[sort.Search(len(t.leaves), func(i int) bool { return task.InputBytes <= t.leaves[i].Rule.To })]
}

// Point returns the ratio times the input size, or else the mean of the task's subset.
func (t *Tree) Point(task Task) float64 { return t.leaf(task).point(task.InputBytes) }

// Draw is like Point, but draws from the subset's distribution where one fits.
func (t *Tree) Draw(task Task, source rand.Source) float64 {
	return t.leaf(task).draw(task.InputBytes, source)
}

// Estimate answers for a task. The settings must name a Quantile.
// A draw would be useless as a grant, so the ladder starts at an upper quantile.
func (t *Tree) Estimate(task Task, s Settings) Estimate {
	leaf, input := t.leaf(task), task.InputBytes
	e := Estimate{
		Point:        leaf.point(input),
		Upper:        leaf.upper(input, s.Quantile),
		Rule:         leaf.Rule,
		Extrapolated: t.bySize(task) && (input > 2*t.largest || input < t.smallest/2),
	}
	if t.target.hasLadder() {
		first := leaf.upper(input, 1-cmp.Or(s.FailureShare, defaultFailureShare))
		e.Ladder = slices.Compact([]float64{first, max(2*first, leaf.highest(input))})
	}
	return e
}

// Correlation returns Pearson's ρ between input size and the target over all
// samples, or NaN where either is constant.
func (t *Tree) Correlation() float64 { return t.correlation }

// Subsets lists the rules with their statistics, in order of input size.
func (t *Tree) Subsets() []Subset {
	if len(t.leaves) == 0 {
		return []Subset{t.sizeless().Subset}
	}
	subsets := make([]Subset, len(t.leaves))
	for i := range t.leaves {
		subsets[i] = t.leaves[i].Subset
	}
	return subsets
}

// Rules lists the rules, in order of input size.
func (t *Tree) Rules() []Rule {
	var rules []Rule
	for _, subset := range t.Subsets() {
		rules = append(rules, subset.Rule)
	}
	return rules
}
