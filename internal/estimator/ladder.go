package estimator

import (
	"math"
	"slices"
)

const (
	// On top of the memory that it wastes, a first failure is priced at ownPrice times what
	// the task uses plus typicalPrice times what the application's average task uses.
	ownPrice     = 0.1
	typicalPrice = 4.0
	// retryPrice is the ownPrice of a later failure.
	retryPrice = 0.5
	// A trial is a first grant under trialSize of the careful one. It takes trialHistory
	// samples, and must save trialSaving of the average task's use and beat every larger
	// grant's waste by the factor trialGain.
	trialSize    = 0.05
	trialHistory = 100.0
	trialSaving  = 0.043
	trialGain    = 1.3
	// rungMargin lifts a grant 0.05% clear of the sample that it came from.
	rungMargin = 0.0005
	// minRise is the least factor between rungs: a whole attempt is not worth a trifle more.
	minRise  = 1.1
	maxRungs = 5
)

// planDownTo finds the cheapest way up from step i and each step above it, by dynamic
// programming. It extends the two-step rule of Tovar et al. (IEEE TPDS, 2018) to any number
// of rungs. An attempt costs its grant times the runtime of the tasks that reach it:
//
//	rest(s) = min over t above s of t.value × s.exposure + price × t.risk × s.risk + rest(t)
//
// The lowest steps take the longest to plan and are seldom worth granting, so it is done on demand.
func (c *curve) planDownTo(i int) {
	price := retryPrice * c.mean
	for ; c.planned > i; c.planned-- {
		s, above := &c.steps[c.planned-1], c.steps[c.planned:]
		exposure, risk, least, best := s.exposure, s.risk, math.Inf(1), 0
		for j := range above {
			t := &above[j]
			attempt := t.value * exposure
			if attempt >= least {
				break
			}
			if cost := attempt + price*t.risk*risk + t.rest; cost < least {
				least, best = cost, c.planned+j
			}
		}
		s.rest, s.next = least, best
	}
}

// cheapest returns the first grant of least value + rest + price × risk, among the steps
// of no more than a given risk. The lower step wins a tie.
func (c *curve) cheapest(price, risk float64) *step {
	return c.cheapestAmong(0, len(c.steps), price, risk)
}

// cheapestAmong is cheapest for steps[from:to].
func (c *curve) cheapestAmong(from, to int, price, risk float64) *step {
	best, least := to-1, math.MaxFloat64
	c.planDownTo(best)
	for i := best; i >= from; i-- {
		s := &c.steps[i]
		if s.risk > risk || s.value+price*s.risk > least {
			continue
		}
		c.planDownTo(i)
		if cost := s.value + s.rest + price*s.risk; cost <= least {
			best, least = i, cost
		}
	}
	return &c.steps[best]
}

// typical is the memory that would match the average task's use over this task's runtime.
func (c *curve) typical(typicalUse float64) float64 {
	if typicalUse == 0 || c.runtime == 0 {
		return c.mean
	}
	return typicalUse / c.runtime
}

// defaultGrant returns the first grant when failures are weighed against waste. Where many
// tasks need a tiny part of what the rest do, that is a trial which the rest will fail.
func (c *curve) defaultGrant(typical, history float64) *step {
	careful := c.cheapest(ownPrice*c.mean+typicalPrice*typical, 1)
	tiny := slices.IndexFunc(c.steps, func(s step) bool { return s.value >= trialSize*careful.value })
	if tiny <= 0 || history < trialHistory {
		return careful
	}
	trial, larger := c.cheapestAmong(0, tiny, 0, 1), c.cheapestAmong(tiny, len(c.steps), 0, 1)
	if c.waste(careful)-c.waste(trial) > trialSaving*typical && c.waste(larger) > trialGain*c.waste(trial) {
		return trial
	}
	return careful
}

func (c *curve) waste(first *step) float64 { return first.value + first.rest - c.mean }

// ladder starts at first, and goes on as planned from the step that first reaches.
func (c *curve) ladder(first float64) []float64 {
	ladder := append(make([]float64, 0, maxRungs), first)
	at := 0
	for at+1 < len(c.steps) && c.steps[at+1].value <= first {
		at++
	}
	c.planDownTo(at)
	for at = c.steps[at].next; at != 0 && len(ladder) < maxRungs; at = c.steps[at].next {
		ladder = append(ladder, max(c.steps[at].value*(1+rungMargin), minRise*ladder[len(ladder)-1]))
	}
	return ladder
}
