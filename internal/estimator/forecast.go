package estimator

import "math"

// boundGrowth is how far above a lower bound the truth is taken to lie.
const boundGrowth = 1.5

// forecast is what a view expects of one task: its neighbours' values, carried to its input size.
type forecast struct {
	near  []neighbour // by rising value
	basis basis
	// median, effective and largest describe the exact neighbours: their weighted median,
	// the number of equal weights that would say as much, and the largest log input size.
	median, effective, largest float64
}

// basis is what stands behind a number.
type basis struct {
	kind    string
	samples int
	// growth is the share by which the number rises with each byte of input.
	growth float64
}

// rule is the line that gives a number at an input size.
func (b basis) rule(number, input float64) Rule {
	r := Rule{Kind: b.kind, From: math.Inf(-1), To: math.Inf(1), Slope: b.growth * number, Samples: b.samples}
	if rest := number - r.Slope*input; math.Abs(rest) > 1e-9*number {
		r.Intercept = rest
	}
	return r
}

// forecast has no neighbours if the view sees no sample.
func (v *view) forecast(q question, buf *scratch) forecast {
	near, bounds := v.neighbours(q, buf)
	if len(near) == 0 {
		return forecast{}
	}
	f := forecast{near: near, basis: basis{kind: v.name(q.template)}, largest: math.Inf(-1)}
	if v.fit != nil && q.task.inputKnown {
		if t := v.fit(near); t.slope > 0 {
			t.carry(near, q.task.input)
			t.carry(bounds, q.task.input)
			f.basis.growth = t.slope / t.at(q.task.input)
		}
	}
	var squares float64
	for _, n := range near {
		squares += n.weight * n.weight
		if n.from.size > f.largest {
			f.largest = n.from.size
		}
	}
	sortNeighbours(near)
	f.median, f.effective = f.quantile(0.5), 1/squares
	f.addLowerBounds(bounds)
	f.basis.samples = len(f.near)
	return f
}

// addLowerBounds puts each lower bound that reaches the median beyond every sample. The
// others say nothing new. So a lower bound can raise a quantile, and never lower one.
func (f *forecast) addLowerBounds(bounds []neighbour) {
	sortNeighbours(bounds)
	total := 1.0
	for _, b := range bounds {
		if b.value >= f.median {
			b.value = max(boundGrowth*b.value, f.near[len(f.near)-1].value)
			f.near, total = append(f.near, b), total+b.weight
		}
	}
	if total > 1 {
		divideWeights(f.near, total)
	}
}

func (f *forecast) quantile(q float64) float64 {
	for _, n := range f.near {
		if q -= n.weight; q <= 1e-9 {
			return n.value
		}
	}
	return f.near[len(f.near)-1].value
}
