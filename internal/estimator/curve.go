package estimator

const (
	// The tails are cut into at most maxTailSteps steps, each tailStride times as far
	// from their start as the last, until the risk that is left is negligible.
	maxTailSteps   = 24
	tailStride     = 1.6
	negligibleRisk = 1e-6
)

// curve is the distribution of a task's need, as a list of steps.
type curve struct {
	steps []step // by rising value
	// mean is the expected need, weighted by runtime, and runtime is the expected runtime.
	mean, runtime float64
	// planned is the lowest step whose rest and next are set.
	planned int
}

// step is a value that a need could be rounded up to.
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

// newCurve merges the neighbours, in order of value, with points along the tails.
func newCurve(near []neighbour, t tails, buf *scratch) curve {
	c := curve{steps: buf.steps[:0]}
	for _, n := range near {
		c.runtime += n.weight * n.from.values[Runtime]
	}
	inBody := 1 - t.beyond(0)
	risk, exposure := inBody, inBody
	excess, tailSteps := min(t.near.scale, t.far.scale)/4, 0
	for tailSteps < maxTailSteps || len(near) > 0 {
		s := step{value: t.start * (1 + excess), smooth: true}
		if len(near) > 0 && (tailSteps == maxTailSteps || near[0].value <= s.value) {
			chance := near[0].weight * inBody
			risk, exposure = max(risk-chance, 0), max(exposure-chance*c.relativeRuntime(near[0].from), 0)
			s, near = step{value: near[0].value}, near[1:]
		} else {
			excess, tailSteps = t.stride(excess), tailSteps+1
		}
		inTails := t.beyond(s.value)
		s.risk, s.exposure = risk+inTails, exposure+inTails
		c.add(s)
		if len(near) == 0 && s.risk < negligibleRisk {
			break
		}
	}
	c.planned = len(c.steps) - 1
	return c
}

// stride returns the excess of the next step along the tails.
func (t *tails) stride(excess float64) float64 {
	excess *= tailStride
	if excess > 100*t.near.scale {
		return excess * 1.3 // only the far tail is left, and longer strides reach its end
	}
	return excess
}

func (c *curve) relativeRuntime(r *record) float64 {
	if c.runtime == 0 {
		return 1
	}
	return r.values[Runtime] / c.runtime
}

// add appends a step, in place of the last if that has the same value.
func (c *curve) add(s step) {
	exposed := 1.0
	if last := len(c.steps) - 1; last >= 0 {
		exposed = c.steps[last].exposure
		if s.value <= c.steps[last].value {
			s.smooth, c.steps = false, c.steps[:last]
		}
	}
	c.mean += (exposed - s.exposure) * s.value
	c.steps = append(c.steps, s)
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
