package estimator

import "math"

const (
	robust   = 0.5
	relative = 1.0
	distrust = 2.0
	// slopeDoubt shrinks a slope that the scatter around it could explain.
	slopeDoubt = 2.0
	// maxGrowth bounds how far a line may move a value, as a factor.
	maxGrowth = 30.0
)

// trend is a straight line through the neighbours' weighted mean.
type trend struct{ meanInput, meanValue, slope, largest, trust float64 }

// fitTrend is weighted least squares, with the slope shrunk by its standard error.
func fitTrend(near []neighbour) trend {
	var weights [maxNeighbours]float64
	for i, n := range near {
		weights[i] = n.weight
	}
	t := fitLine(near, weights[:], 0)
	if robust == 0 || t.slope == 0 {
		return fitLine(near, weights[:], slopeDoubt)
	}
	var misses [maxNeighbours]float64
	var typical float64
	for i, n := range near {
		fitted := t.at(n.from.input)
		misses[i] = math.Abs(n.value-fitted) / (n.value + fitted)
		weights[i] /= 1 + relative*(fitted/t.meanValue)*(fitted/t.meanValue)
		typical += n.weight * misses[i]
	}
	var total float64
	for i := range near {
		z := misses[i] / (typical + 1e-12)
		weights[i] /= 1 + robust*z*z
		total += weights[i]
	}
	for i := range near {
		weights[i] /= total
	}
	return fitLine(near, weights[:], slopeDoubt)
}

func fitLine(near []neighbour, weights []float64, doubt float64) trend {
	var t trend
	var squares, sxx, sxy, syy float64
	for i, n := range near {
		w := weights[i]
		t.meanInput, t.meanValue, squares = t.meanInput+w*n.from.input, t.meanValue+w*n.value, squares+w*w
		t.largest = max(t.largest, n.from.input)
	}
	for i, n := range near {
		w, dx, dy := weights[i], n.from.input-t.meanInput, n.value-t.meanValue
		sxx, sxy, syy = sxx+w*dx*dx, sxy+w*dx*dy, syy+w*dy*dy
	}
	if len(near) < 3 || sxy <= 0 || sxx <= 1e-12*t.meanInput*t.meanInput {
		return t
	}
	unexplained := max(sxx*syy/(sxy*sxy)-1, 0)
	t.slope = sxy / sxx * max(0, 1-doubt*squares*unexplained)
	t.trust = 1 / (1 + distrust*unexplained)
	return t
}

func (t trend) at(input float64) float64 {
	if input > t.largest {
		edge := t.at(t.largest)
		return edge * math.Pow(1+t.slope*(input-t.largest)/edge, t.trust)
	}
	return max(t.meanValue+t.slope*(input-t.meanInput), t.meanValue/maxGrowth)
}

// carry moves a value from one input size to another.
func (t trend) carry(value, from, atTask float64) float64 {
	if t.slope == 0 {
		return value
	}
	return value * min(atTask/t.at(from), maxGrowth)
}
