package estimator

import "math"

const (
	// slopeDoubt shrinks a slope that the scatter around it could explain: to nothing
	// at 1.4 standard errors, to a half at 2, and by 2% at 10.
	slopeDoubt = 2.0
	// distrust bends a loosely fitting line down beyond the largest input, since most needs
	// level off. Its growth there is raised to the power 0.82 at R² = 0.9, and 0.33 at 0.5.
	distrust = 2.0
	// robustness halves the weight of a sample that misses the line by 1.4 times the usual.
	robustness = 0.5
	// maxGrowth bounds how far a trend may move a value, as a factor.
	maxGrowth = 30.0
)

// trend is a rising line through the neighbours' weighted mean. The zero value is flat.
type trend struct {
	meanInput, meanValue, slope float64
	// Beyond the largest input, the line's further growth is raised to the power trust.
	largest, trust float64
}

// fitLine is weighted least squares in two passes. The second discounts outliers, and
// large values, whose errors are large too.
func fitLine(near []neighbour) trend {
	weights := neighbourWeights(near)
	rough := leastSquares(near, &weights, 0)
	if rough.slope == 0 {
		return trend{}
	}
	var misses [maxNeighbours]float64
	var usual float64
	for i, n := range near {
		fitted := rough.at(n.from.input)
		relative := fitted / rough.meanValue
		misses[i] = math.Abs(n.value-fitted) / (n.value + fitted)
		weights[i] /= 1 + relative*relative
		usual += n.weight * misses[i]
	}
	for i := range near {
		z := misses[i] / (usual + 1e-12)
		weights[i] /= 1 + robustness*z*z
	}
	return leastSquares(near, &weights, slopeDoubt)
}

// fitProportion is the line through zero.
func fitProportion(near []neighbour) trend {
	weights := neighbourWeights(near)
	t := leastSquares(near, &weights, 0)
	if t.meanInput == 0 {
		return trend{}
	}
	t.slope, t.trust = t.meanValue/t.meanInput, 1
	return t
}

func neighbourWeights(near []neighbour) (weights [maxNeighbours]float64) {
	for i, n := range near {
		weights[i] = n.weight
	}
	return weights
}

// leastSquares fits a rising line, or else a flat one.
// It multiplies the slope by 1 - doubt/t², where t is the slope over its standard error.
func leastSquares(near []neighbour, weights *[maxNeighbours]float64, doubt float64) trend {
	var t trend
	var total, squares, sxx, sxy, syy float64
	for i, n := range near {
		w := weights[i]
		t.meanInput, t.meanValue = t.meanInput+w*n.from.input, t.meanValue+w*n.value
		total, squares = total+w, squares+w*w
		if n.from.input > t.largest {
			t.largest = n.from.input
		}
	}
	t.meanInput, t.meanValue = t.meanInput/total, t.meanValue/total
	for i, n := range near {
		w, dx, dy := weights[i], n.from.input-t.meanInput, n.value-t.meanValue
		sxx, sxy, syy = sxx+w*dx*dx, sxy+w*dx*dy, syy+w*dy*dy
	}
	// Differences below a millionth are rounding, and have no slope.
	if len(near) < 3 || sxy <= 0 || sxx <= 1e-12*total*t.meanInput*t.meanInput || syy <= 1e-12*total*t.meanValue*t.meanValue {
		return t
	}
	unexplained := max(sxx/sxy*syy/sxy-1, 0) // 1/R² - 1
	t.slope = sxy / sxx * max(0, 1-doubt*unexplained*squares/(total*total))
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

// carry moves each value along the trend to another input size. Its distance from the
// trend grows with the square root, halfway between constant and proportional errors.
func (t trend) carry(near []neighbour, input float64) {
	level := t.at(input)
	for i, n := range near {
		fitted := t.at(n.from.input)
		growth := min(level/fitted, maxGrowth)
		near[i].value = max(fitted*growth+(n.value-fitted)*math.Sqrt(growth), n.value*growth/2)
	}
}
