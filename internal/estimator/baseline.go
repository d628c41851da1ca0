package estimator

import (
	"math"
	"slices"
)

// The memory baselines. Each is this project's rendering of a published rule, and not
// that project's code.
const (
	// BaselineDeclared grants what the task's author asked for.
	BaselineDeclared = "declared"
	// BaselineVPA follows the Kubernetes Vertical Pod Autoscaler, given true peaks.
	BaselineVPA = "vpa"
	// BaselineKRR follows Robusta's Kubernetes Resource Recommender.
	BaselineKRR = "krr"
	// BaselineWittP95 and BaselineWittLR follow Witt et al.: a percentile, and a regression line.
	BaselineWittP95 = "witt-p95"
	BaselineWittLR  = "witt-lr"
	// BaselineTovar follows Tovar et al.: the first grant of least expected waste.
	BaselineTovar = "tovar"
	// BaselinePonder follows Lehmann et al.'s Ponder.
	BaselinePonder = "ponder"
)

// Baselines lists the memory baselines.
func Baselines() []string {
	return []string{
		BaselineDeclared, BaselineVPA, BaselineKRR, BaselineWittP95, BaselineWittLR, BaselineTovar, BaselinePonder,
	}
}

// baselineRule turns an input size into a ladder of grants.
type baselineRule func(input float64) []float64

var baselineFits = map[string]func(*baselineHistory) baselineRule{
	BaselineVPA:     fitVPA,
	BaselineKRR:     fitKRR,
	BaselineWittP95: fitWittPercentile,
	BaselineWittLR:  fitWittLine,
	BaselineTovar:   fitTovar,
	BaselinePonder:  fitPonder,
}

// baselineRefitGrowth is how far history grows between fits. The rule is fitted after each
// of the first hundred tasks, and the total cost stays linear.
const baselineRefitGrowth = 1.01

// Baseline sizes the memory of one task type by a learning baseline. It keeps every sample.
type Baseline struct {
	fit     func(*baselineHistory) baselineRule
	history baselineHistory
	rule    baselineRule
	fitted  int
}

// NewBaseline returns an empty Baseline. It returns nil for an unknown name, and for
// BaselineDeclared, which learns nothing.
func NewBaseline(name string) *Baseline {
	if fit, ok := baselineFits[name]; ok {
		return &Baseline{fit: fit}
	}
	return nil
}

// Observe learns from a task whose peak memory was measured, and ignores any other.
func (b *Baseline) Observe(o Observation) {
	if peak := o.Measures[Memory]; peak.Certainty == Exact {
		sample := baselineSample{input: o.InputBytes, peak: peak.Value, runtime: o.Measures[Runtime].Value}
		b.history.samples = append(b.history.samples, sample)
	}
}

// Ladder returns the grants to try in turn, past which they double. It is empty before
// the first sample.
func (b *Baseline) Ladder(task Task) []float64 {
	n := len(b.history.samples)
	if n == 0 {
		return nil
	}
	if float64(n) > baselineRefitGrowth*float64(b.fitted) {
		b.rule, b.fitted = b.fit(&b.history), n
	}
	return b.rule(task.InputBytes)
}

const baselineMiB = 1 << 20

func fixedLadder(rungs ...float64) baselineRule {
	rungs = slices.Compact(rungs)
	return func(float64) []float64 { return rungs }
}

// fitVPA grants 15% over the end of the 90th percentile's bucket, and at least 250 MiB.
// The first bucket is 10 MB wide, and each is 5% wider than the one before.
func fitVPA(h *baselineHistory) baselineRule {
	const first, growth = 1e7, 1.05
	bucket := math.Floor(math.Log(h.percentile(0.9)*(growth-1)/first+1) / math.Log(growth))
	end := first * (math.Pow(growth, bucket+1) - 1) / (growth - 1)
	return fixedLadder(max(1.15*end, 250*baselineMiB))
}

// fitKRR grants 15% over the largest peak, and at least 100 MiB.
func fitKRR(h *baselineHistory) baselineRule {
	return fixedLadder(max(1.15*h.percentile(1), 100*baselineMiB))
}

func fitWittPercentile(h *baselineHistory) baselineRule { return fixedLadder(h.percentile(0.95)) }

// fitWittLine grants a least-squares line plus the deviation of its residuals, and at
// least the smallest peak.
func fitWittLine(h *baselineHistory) baselineRule {
	line := fitBaselineLine(h.samples, nil)
	lowest, squares := math.Inf(1), 0.0
	for _, s := range h.samples {
		residual := s.peak - line.at(s.input)
		lowest, squares = min(lowest, s.peak), squares+residual*residual
	}
	deviation := math.Sqrt(squares / float64(len(h.samples)))
	return func(input float64) []float64 { return []float64{max(line.at(input)+deviation, lowest)} }
}

// fitTovar grants the past peak that would have reserved least, had each task that
// outgrew it run again at the largest peak.
func fitTovar(h *baselineHistory) baselineRule {
	ordered := h.orderedBy(baselineSample.byPeak)
	top := ordered[len(ordered)-1].peak
	var total float64
	for _, s := range ordered {
		total += s.runtime
	}
	first, least, retried := top, math.Inf(1), total
	for _, s := range ordered {
		retried -= s.runtime
		if reserved := s.peak*total + top*retried; reserved < least {
			first, least = s.peak, reserved
		}
	}
	return fixedLadder(first, top)
}

// FitRatio returns the baseline for point estimates: input size times the ratio of the
// sums where |ρ| reaches the threshold, and else the mean. It takes a measurement of zero
// as none, and returns nil without a sample.
func FitRatio(observations []Observation, target Target, threshold float64) *Rule {
	var values []float64
	var sized treeSamples
	for i := range observations {
		o := &observations[i]
		if m := o.Measures[target]; m.Certainty == Exact && m.Value > 0 {
			values = append(values, m.Value)
			if o.InputKnown {
				sized.inputs, sized.values = append(sized.inputs, o.InputBytes), append(sized.values, m.Value)
			}
		}
	}
	if len(values) == 0 {
		return nil
	}
	rule := &Rule{Kind: treeMean, From: math.Inf(-1), To: math.Inf(1), Samples: len(values)}
	if followsInput(sized.correlation(), threshold) {
		rule.Kind, rule.Slope, rule.Samples = treeRatio, sized.ratio(), sized.len()
	} else {
		rule.Intercept, _ = MeanAndDeviation(values)
	}
	return rule
}
