package estimator

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"snug.dev/snug/internal/estimator/dbscan"
	"snug.dev/snug/internal/estimator/stats"
)

// treeData is what a set of observations says about one target.
type treeData struct {
	// values holds every sample, and sized those whose input size is known.
	values      []float64
	sized       treeSamples
	lowerBounds []*Observation
}

// treeUsable rules out NaN, negative amounts, and any whose square could overflow.
func treeUsable(amount float64) bool { return amount >= 0 && amount <= 1e100 }

func gatherTreeData(observations []*Observation, target Target) treeData {
	var data treeData
	var points []dbscan.Point
	for _, o := range observations {
		switch m := o.Measures[target]; {
		case m.Certainty == Missing || !treeUsable(m.Value):
		case m.Certainty == AtLeast:
			data.lowerBounds = append(data.lowerBounds, o)
		default:
			data.values = append(data.values, m.Value)
			if o.InputKnown && treeUsable(o.InputBytes) {
				points = append(points, dbscan.Point{X: o.InputBytes, Y: m.Value})
			}
		}
	}
	slices.SortFunc(points, func(a, b dbscan.Point) int { return cmp.Or(cmp.Compare(a.X, b.X), cmp.Compare(a.Y, b.Y)) })
	for _, p := range points {
		data.sized.inputs = append(data.sized.inputs, p.X)
		data.sized.values = append(data.sized.values, p.Y)
	}
	return data
}

// treeSamples are pairs of input size and target. A Tree keeps them in order of input size.
type treeSamples struct{ inputs, values []float64 }

func (s treeSamples) len() int { return len(s.values) }

// subset returns the samples above cuts[i-1], up to and including cuts[i].
func (s treeSamples) subset(cuts []float64, i int) treeSamples {
	above := func(cut float64) int { return sort.Search(s.len(), func(j int) bool { return s.inputs[j] > cut }) }
	from, to := 0, s.len()
	if i > 0 {
		from = above(cuts[i-1])
	}
	if i < len(cuts) {
		to = above(cuts[i])
	}
	return treeSamples{s.inputs[from:to], s.values[from:to]}
}

func (s treeSamples) correlation() float64 { return stats.Correlation(s.inputs, s.values) }

func (s treeSamples) ratio() float64 { return floats.Sum(s.values) / floats.Sum(s.inputs) }

func followsInput(correlation, threshold float64) bool { return math.Abs(correlation) >= threshold }
