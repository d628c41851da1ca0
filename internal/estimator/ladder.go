package estimator

import "math"

const (
	// A failure is priced at failurePrice times what the task uses, plus typicalPrice
	// times what the application's average task uses, on top of the memory that it wastes.
	failurePrice = 0.1
	typicalPrice = 4.0
	// retryPrice does the same for the failure of a later rung.
	retryPrice = 0.5
	// A first rung that ignores the price must cut waste by gambleGain, on gambleAfter samples.
	trialSize   = 0.05
	trialSaving = 0.05
	trialGain   = 1.3
	typPow      = 1.0
	gambleAfter = 100.0
	maxRungs    = 5
)

// planRetries finds the cheapest way up from each step, by dynamic programming. It
// extends the two-step rule of Tovar et al. (IEEE TPDS, 2018) to any number of rungs:
// an attempt costs its grant times the runtime of the tasks that reach it.
func (c *curve) planRetries() {
	price := retryPrice * c.mean
	for i := len(c.steps) - 2; i >= 0; i-- {
		s := &c.steps[i]
		s.rest = math.Inf(1)
		for j := i + 1; j < len(c.steps); j++ {
			t := &c.steps[j]
			attempt := t.value * s.exposure
			if attempt >= s.rest {
				break
			}
			if cost := attempt + price*t.risk*s.risk + t.rest; cost < s.rest {
				s.rest, s.next = cost, j
			}
		}
	}
}

// cheapest returns the first step of least cost among those of no more than a given risk.
func (c *curve) cheapest(price, risk float64) int {
	best, least := len(c.steps)-1, math.Inf(1)
	for i, s := range c.steps {
		if cost := s.value + s.rest + price*s.risk; s.risk <= risk && cost < least {
			best, least = i, cost
		}
	}
	return best
}

// weighed returns the first step when failures are weighed against waste.
func (c *curve) weighed(typicalUse, history float64) int {
	typical := c.mean
	if typicalUse > 0 && c.time > 0 {
		typical = typicalUse / c.time
	}
	careful := c.cheapest(failurePrice*c.mean+typicalPrice*math.Pow(typical/c.mean, typPow)*c.mean, 1)
	small := curve{steps: c.steps[:0]}
	for c.steps[len(small.steps)].value < trialSize*c.steps[careful].value {
		small.steps = c.steps[:len(small.steps)+1]
	}
	if len(small.steps) > 0 && history >= gambleAfter {
		if trial := small.cheapest(0, 1); c.waste(careful)-c.waste(trial) > trialSaving*typical &&
			c.waste(c.cheapestFrom(len(small.steps))) > trialGain*c.waste(trial) {
			return trial
		}
	}
	return careful
}

func (c *curve) cheapestFrom(i int) int {
	rest := curve{steps: c.steps[i:]}
	return i + rest.cheapest(0, 1)
}

func (c *curve) waste(first int) float64 { return c.steps[first].value + c.steps[first].rest - c.mean }

// ladder starts at first, and goes on as planned from the step that first reaches.
func (c *curve) ladder(first float64) []float64 {
	ladder := append(make([]float64, 0, maxRungs), first)
	at := 0
	for at+1 < len(c.steps) && c.steps[at+1].value <= first {
		at++
	}
	for at = c.steps[at].next; at != 0 && len(ladder) < maxRungs; at = c.steps[at].next {
		// A retry costs a whole attempt, so it is never for a trifle more.
		ladder = append(ladder, max(c.steps[at].value*(1+rungMargin), 1.1*ladder[len(ladder)-1]))
	}
	return ladder
}
