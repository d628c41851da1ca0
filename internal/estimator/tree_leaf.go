package estimator

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"snug.dev/snug/internal/estimator/stats"
)

// The kinds of rule in a Tree.
const (
	treeRatio  = "ratio"
	treeNormal = "normal"
	treeGamma  = "gamma"
	treeMean   = "mean"
)

const (
	// Below treeFewSamples a spread means little, and the upper bound is the highest
	// value seen times treeColdMargin.
	treeFewSamples = 3
	treeColdMargin = 1.5
)

// treeLeaf answers for one range of input sizes.
type treeLeaf struct {
	Subset
	gamma distuv.Gamma
	// residuals are what the samples exceeded the rule by, in order, and spread is their deviation.
	residuals []float64
	spread    float64
	// beyond holds the residuals, in order, of lower bounds above all of those.
	beyond       []float64
	largestInput float64
}

func newTreeLeaf(samples treeSamples, from, to, threshold float64) treeLeaf {
	l := treeLeaf{largestInput: samples.inputs[samples.len()-1]}
	l.Rule = Rule{From: from, To: to, Samples: samples.len()}
	l.Correlation = samples.correlation()
	l.Mean, l.Deviation = stats.MeanAndDeviation(samples.values)
	l.residuals = slices.Clone(samples.values)
	if followsInput(l.Correlation, threshold) {
		l.Rule.Kind, l.Rule.Slope = treeRatio, samples.ratio()
		floats.AddScaled(l.residuals, -l.Rule.Slope, samples.inputs)
		slices.Sort(l.residuals)
	} else {
		slices.Sort(l.residuals)
		l.Rule.Kind, l.gamma = chooseDistribution(l.residuals)
		l.Rule.Intercept = l.Mean
		floats.AddConst(-l.Mean, l.residuals)
	}
	_, l.spread = stats.MeanAndDeviation(l.residuals)
	return l
}

// addLowerBound takes account of a task that needed at least value.
func (l *treeLeaf) addLowerBound(input, value float64) {
	if residual := (value - l.point(input)) / l.stretch(input); residual > l.residuals[len(l.residuals)-1] {
		at, _ := slices.BinarySearch(l.beyond, residual)
		l.beyond = slices.Insert(l.beyond, at, residual)
	}
}

func (l *treeLeaf) point(input float64) float64 {
	if l.Rule.Kind == treeRatio {
		return l.Rule.Slope * input
	}
	return l.Mean
}

// stretch widens a ratio's residuals in step with inputs larger than any it has seen.
func (l *treeLeaf) stretch(input float64) float64 {
	if l.Rule.Kind == treeRatio {
		return max(1, input/l.largestInput)
	}
	return 1
}

func (l *treeLeaf) draw(input float64, source rand.Source) float64 {
	switch l.Rule.Kind {
	case treeNormal:
		return max(0, distuv.Normal{Mu: l.Mean, Sigma: l.Deviation, Src: source}.Rand())
	case treeGamma:
		return distuv.Gamma{Alpha: l.gamma.Alpha, Beta: l.gamma.Beta, Src: source}.Rand()
	default:
		return l.point(input)
	}
}

// highest returns what the task needs if it exceeds the rule as far as any has.
func (l *treeLeaf) highest(input float64) float64 {
	return l.point(input) + l.stretch(input)*max(0, l.ranked(len(l.residuals)+len(l.beyond)))
}

// ranked returns the residual of a rank, counted from 1, among samples and lower bounds.
func (l *treeLeaf) ranked(rank int) float64 {
	if rank <= len(l.residuals) {
		return l.residuals[max(rank, 1)-1]
	}
	return l.beyond[min(rank-len(l.residuals), len(l.beyond))-1]
}

// upper returns a bound that a share q of new tasks stay within. It is never below the point.
func (l *treeLeaf) upper(input, q float64) float64 {
	if len(l.residuals) < treeFewSamples {
		return treeColdMargin * l.highest(input)
	}
	return l.point(input) + l.stretch(input)*max(0, l.margin(q))
}

// margin returns the q-th quantile of a new task's residual. Of n residuals, the one of
// rank q(n+1) bounds it whatever their distribution. A fitted distribution takes its place,
// and the spread where the rank is out of reach, unless a kill has shown them to be too low.
func (l *treeLeaf) margin(q float64) float64 {
	n := len(l.residuals) + len(l.beyond)
	rank := int(math.Ceil(q * float64(n+1)))
	seen := l.ranked(min(rank, n))
	var fitted float64
	switch {
	case l.Rule.Kind == treeNormal:
		fitted = l.predictionScore(q) * l.spread
	case l.Rule.Kind == treeGamma:
		level := min(distuv.UnitNormal.CDF(l.predictionScore(q)), 1-1e-12)
		fitted = l.gamma.Quantile(level) - l.Mean
	case rank > n:
		return max(seen, l.predictionScore(q)*l.spread)
	default:
		return seen
	}
	if min(rank, n) > len(l.residuals) {
		return max(seen, fitted)
	}
	return fitted
}

// predictionScore returns t(q, n-1) √(1 + 1/n), the deviations above the mean of n normal
// samples that bound the next. At q = 0.99 that is 4.1 after 5, 2.6 after 20 and 2.4 after 100.
func (l *treeLeaf) predictionScore(q float64) float64 {
	n := float64(len(l.residuals))
	q = min(max(q, 1e-9), 1-1e-9)
	return distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(q) * math.Sqrt(1+1/n)
}
