package estimator

import "math"

// These were chosen by replay.
const (
	// The tails start at this quantile of the neighbours.
	tailStart = 0.9
	// The near tail weighs as much as this many neighbours.
	nearMass = 2.0
	// Its scale is a sum of these parts: a least one, a prior over the number of samples,
	// and shares of the neighbours' spread, the view's mean overshoot and the input's excess.
	minScale       = 0.001
	memoryPrior    = 0.04
	otherPrior     = 0.5
	spreadScale    = 0.2
	overshootScale = 0.5
	excessScale    = 0.1
	// excessMass is the most probability that an input beyond the neighbours' adds to the near tail.
	excessMass = 0.05
	// The far tail weighs as much as farMass samples, plus each of the view's surprises,
	// among no more than farHistory. With no surprise its chance is 1.7% after 5 samples,
	// 0.5% after 20 and 0.1% after 100. It never passes maxFarMass.
	farMass    = 0.1
	farHistory = 1000.0
	maxFarMass = 0.3
)

// tails are the chance that a task is unlike all its neighbours: by a little, or
// by as much again and more.
type tails struct {
	start     float64
	near, far tail
}

// tail is a Pareto tail: it exceeds start × (1 + excess) with chance mass / (1 + excess/scale)².
type tail struct{ mass, scale float64 }

func (t tail) beyond(excess float64) float64 {
	z := t.scale / (t.scale + excess)
	return t.mass * z * z
}

// beyond returns the chance that a task is in the tails and exceeds value.
func (t *tails) beyond(value float64) float64 {
	if value <= t.start {
		return t.near.mass + t.far.mass
	}
	excess := value/t.start - 1
	return t.near.beyond(excess) + t.far.beyond(excess)
}

// tails allows for all that is not known: few samples, scattered neighbours,
// the view's past overshoots, and an input beyond the neighbours'.
func (f *forecast) tails(q question, history float64, score *viewScore) tails {
	var spread, excess float64
	if high := f.quantile(tailStart + 0.05); high > 0 {
		spread = 1 - f.quantile(tailStart-0.05)/high
	}
	if q.task.size > f.largest && f.largest > emptySize {
		excess = min(math.Expm1(q.task.size-f.largest), maxGrowth)
	}
	prior := otherPrior
	if q.target == Memory {
		prior = memoryPrior
	}
	near := tail{
		mass: nearMass / (f.effective + nearMass),
		scale: minScale + prior/history + spreadScale*spread/(1+f.effective/20) +
			overshootScale*score.overshoot/(score.overshoots+1) + excessScale*excess,
	}
	far := tail{mass: min((farMass+score.surprises)/(min(history, farHistory)+1), maxFarMass), scale: 1 + spread + excess}
	near.mass += (1 - near.mass) * excessMass * excess / (1 + excess)
	near.mass *= 1 - far.mass
	return tails{f.quantile(tailStart), near, far}
}
