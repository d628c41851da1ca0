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
}

// step is a value that a need could be rounded up to.
type step struct {
	value float64
	// risk is the chance that a task needs more.
	risk float64
	// smooth says that risk falls evenly from the step before.
	smooth bool
}

// newCurve merges the neighbours, in order of value, with points along the tails.
func newCurve(near []neighbour, t tails, buf *scratch) curve {
	c := curve{steps: buf.steps[:0]}
	inBody := 1 - t.beyond(0)
	risk := inBody
	excess, tailSteps := min(t.near.scale, t.far.scale)/4, 0
	for tailSteps < maxTailSteps || len(near) > 0 {
		s := step{value: t.start * (1 + excess), smooth: true}
		if len(near) > 0 && (tailSteps == maxTailSteps || near[0].value <= s.value) {
			risk = max(risk-near[0].weight*inBody, 0)
			s, near = step{value: near[0].value}, near[1:]
		} else {
			excess, tailSteps = t.stride(excess), tailSteps+1
		}
		s.risk = risk + t.beyond(s.value)
		c.add(s)
		if len(near) == 0 && s.risk < negligibleRisk {
			break
		}
	}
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

// add appends a step, in place of the last if that has the same value.
func (c *curve) add(s step) {
	if last := len(c.steps) - 1; last >= 0 && s.value <= c.steps[last].value {
		s.smooth, c.steps = false, c.steps[:last]
	}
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
