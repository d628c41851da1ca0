package estimator

const (
	// slopeDoubt shrinks a slope that the scatter around it could explain.
	slopeDoubt = 2.0
	// maxGrowth bounds how far a line may move a value, as a factor.
	maxGrowth = 30.0
)

// trend is a straight line through the neighbours' weighted mean.
type trend struct{ meanInput, meanValue, slope float64 }

// fitTrend is weighted least squares, with the slope shrunk by its standard error.
func fitTrend(near []neighbour) trend {
	var t trend
	var squares, sxx, sxy, syy float64
	for _, n := range near {
		t.meanInput += n.weight * n.from.input
		t.meanValue += n.weight * n.value
		squares += n.weight * n.weight
	}
	for _, n := range near {
		dx, dy := n.from.input-t.meanInput, n.value-t.meanValue
		sxx, sxy, syy = sxx+n.weight*dx*dx, sxy+n.weight*dx*dy, syy+n.weight*dy*dy
	}
	if len(near) < 3 || sxy <= 0 || sxx <= 1e-12*t.meanInput*t.meanInput {
		return t
	}
	explained := sxy * sxy / (sxx * syy)
	t.slope = sxy / sxx * max(0, 1-slopeDoubt*squares*(1-explained)/explained)
	return t
}

func (t trend) at(input float64) float64 {
	return max(t.meanValue+t.slope*(input-t.meanInput), t.meanValue/maxGrowth)
}

// carry moves a value from one input size to another.
func (t trend) carry(value, from, to float64) float64 {
	if t.slope == 0 {
		return value
	}
	return value * min(t.at(to)/t.at(from), maxGrowth)
}
