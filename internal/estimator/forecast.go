package estimator

import "math"

const (
	// With n effective neighbours, the near tail holds about tailMass/n of the
	// probability. After n samples the far tail holds about wildMass/n.
	tailMass = 1.0
	wildMass = 0.1
	// The tails start at this quantile of the neighbours.
	tailStart = 0.9
	tailLow   = 0.8
	tailHigh  = 0.95
	// The parts of the near tail's scale.
	priorScale     = 0.04
	timePrior      = 0.5
	leastScale     = 0.001
	spreadScale    = 0.1
	overshootScale = 0.5
	gapScale       = 0.1
	wildScale      = 1.0
	wildLearn      = 0.5
	// boundGrowth is how far above a lower bound the truth is taken to lie.
	boundGrowth = 1.5
	// rungMargin lifts a grant clear of the sample that it came from.
	rungMargin   = 0.002
	maxTailSteps = 24
	timePower    = 1.0
)

// forecast is a view's distribution for one task: the neighbours' values, and two
// Pareto tails for the chance that the task is unlike them all.
type forecast struct {
	near  []neighbour // by rising value
	trend trend
	level float64
	// median, samples and largest describe the exact neighbours. Largest is a log size.
	median, samples, largest float64
	start                    float64
	close, wild              tail
}

// tail exceeds start × (1 + excess) with chance mass / (1 + excess/scale)².
type tail struct{ mass, scale float64 }

func (t tail) beyond(excess float64) float64 {
	z := t.scale / (t.scale + excess)
	return t.mass * z * z
}

// forecast returns a forecast without tails. It has no neighbours if the view sees no sample.
func (v *view) forecast(q question, room *scratch) forecast {
	task := q.task
	near, bounds := v.neighbours(q, room)
	if len(near) == 0 {
		return forecast{}
	}
	f := forecast{near: near, largest: math.Inf(-1)}
	if v.shape > 0 && task.inputKnown {
		f.trend = fitTrend(near)
		if v.shape == 2 && f.trend.meanInput > 0 && f.trend.meanValue > 0 {
			f.trend.slope, f.trend.trust = f.trend.meanValue/f.trend.meanInput, ratioTrust
		}
		if f.trend.slope > 0 {
			f.level = f.trend.at(task.input)
		}
	}
	var squares float64
	for i, n := range near {
		n.value = f.trend.carry(n.value, n.from.input, f.level)
		squares += n.weight * n.weight
		if n.from.size > f.largest {
			f.largest = n.from.size
		}
		// An insertion sort: on so few it is twice as fast as a call for each comparison.
		for ; i > 0 && near[i-1].value > n.value; i-- {
			near[i] = near[i-1]
		}
		near[i] = n
	}
	f.median, f.samples = f.quantile(0.5), 1/squares
	f.respect(bounds)
	return f
}

// respect puts each lower bound that is above the median beyond every sample. The
// others say nothing new. So a lower bound can raise a quantile, and never lower one.
func (f *forecast) respect(bounds []neighbour) {
	total := 1.0
	for _, b := range bounds {
		if b.value = f.trend.carry(b.value, b.from.input, f.level); b.value >= f.median {
			b.value = max(boundGrowth*b.value, f.near[len(f.near)-1].value)
			f.near, total = append(f.near, b), total+b.weight
		}
	}
	if total > 1 {
		for i := range f.near {
			f.near[i].weight /= total
		}
	}
}

// quantile is that of the neighbours alone.
func (f *forecast) quantile(q float64) float64 {
	for _, n := range f.near {
		if q -= n.weight; q <= 1e-9 {
			return n.value
		}
	}
	return f.near[len(f.near)-1].value
}

// addTails widens the forecast by all that is not known: few samples, scattered
// neighbours, the view's past overshoots, and an input beyond the neighbours'.
func (f *forecast) addTails(task *record, target Target, history float64, score *viewScore) {
	for i := range f.near {
		f.near[i].weight = (1-flat)*f.near[i].weight + flat/float64(len(f.near))
	}
	f.start = f.quantile(tailStart)
	var spread, gap float64
	if high := f.quantile(tailHigh); high > 0 {
		spread = 1 - f.quantile(tailLow)/high
	}
	if task.inputKnown && task.size > f.largest && f.largest > emptySize {
		gap = min(math.Expm1(task.size-f.largest), maxGrowth)
	}
	prior := timePrior
	if target == Memory {
		prior = priorScale
	}
	f.close = tail{
		mass: tailMass / (f.samples + tailMass + extraN*min(history, 48)),
		scale: leastScale + prior/history + spreadScale*spread/(1+topScale*f.samples) +
			overshootScale*score.overshoot/(score.overshoots+1) + gapScale*gap,
	}
	if bayes > 0 {
		f.close.scale = leastScale + gapScale*gap + (bayes*(prior/history+spreadScale*spread)+overshootScale*score.overshoot)/(bayes+score.overshoots)
	}
	f.wild = tail{mass: min(0.3, (wildMass+wildLearn*score.overshoot)/(min(history, wildWindow)+1)), scale: wildScale + wildSpread*spread}
	f.close.mass *= 1 - f.wild.mass
}

const (
	wildWindow = 200.0
	flat       = 0.1
	wildSpread = 2.0
	topScale   = 0.0
	extraN     = 0.0
	ratioTrust = 1.0
	bayes      = 0.0
)

// step is one of the values that a forecast could be rounded up to.
type step struct {
	value float64
	// risk is the chance that a task needs more, and exposure is that chance weighted by runtime.
	risk, exposure float64
	// smooth says that risk falls evenly from the step before.
	smooth bool
	// rest is the expected cost of the attempts after one at this step, of which next is the first.
	rest float64
	next int
}

// curve is a forecast as a list of steps.
type curve struct {
	steps []step // by rising value
	// mean is the expected value, weighted by runtime, and time is the expected runtime.
	mean, time float64
}

func (f *forecast) curve(room *scratch) curve {
	c := curve{steps: room.steps[:0]}
	for _, n := range f.near {
		c.time += n.weight * n.from.values[Runtime]
	}
	near, inTail := f.near, f.close.mass+f.wild.mass
	body, exposed, body0 := 1-inTail, 1-inTail, 1-inTail
	excess, last := min(f.close.scale, f.wild.scale)/4, 1.0
	for taken := 0; taken < maxTailSteps || len(near) > 0; {
		s := step{value: f.start * (1 + excess), smooth: true}
		if len(near) > 0 && (taken == maxTailSteps || near[0].value <= s.value) {
			chance, time := near[0].weight*body0, 1.0
			if c.time > 0 {
				time = timePower*near[0].from.values[Runtime]/c.time + 1 - timePower
			}
			body, exposed = max(body-chance, 0), max(exposed-chance*time, 0)
			s, near = step{value: near[0].value}, near[1:]
		} else {
			excess, taken = 1.6*excess, taken+1
			if excess > 100*f.close.scale {
				excess *= 1.3
			}
		}
		if s.value > f.start {
			over := s.value/f.start - 1
			inTail = f.close.beyond(over) + f.wild.beyond(over)
		}
		s.risk, s.exposure = body+inTail, exposed+inTail
		c.mean, last = c.mean+(last-s.exposure)*s.value, s.exposure
		if n := len(c.steps); n > 0 && s.value <= c.steps[n-1].value {
			s.smooth, c.steps = false, c.steps[:n-1]
		}
		c.steps = append(c.steps, s)
		if len(near) == 0 && s.risk < 1e-6 {
			break
		}
	}
	return c
}

// bound returns the least value that a task exceeds with no more than the given chance.
func (c *curve) bound(risk float64) float64 {
	for i, s := range c.steps {
		if s.risk > risk {
			continue
		}
		if i == 0 || !s.smooth {
			return s.value
		}
		before := c.steps[i-1]
		return before.value + (s.value-before.value)*(before.risk-risk)/(before.risk-s.risk)
	}
	return c.steps[len(c.steps)-1].value
}
