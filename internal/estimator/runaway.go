package estimator

import "math"

const (
	// A grant must change by followStep, on a log scale, before use is compared with it.
	followStep = 0.1
	// Use follows if it changes alike, to within this share of the grant's change.
	followSlack = 0.3
	// A program is held after its use has followed this many rises in a row.
	followRises = 3.0
)

// runaway detects a program that uses whatever it is given, such as one that sizes
// its heap from the grant. A margin on top of such use would compound without end.
type runaway struct {
	// grant, use and input describe the attempt that later ones are compared with.
	grant, use, input float64
	// rises counts the rises of the grant that use has followed, and enough is the grant before them.
	rises, enough float64
}

func (f *runaway) observe(r *record, target Target) {
	grant, use := r.granted[target], r.values[target]
	if r.certainty[target] == AtLeast && target != CPU {
		*f = runaway{} // a kill shows a real need
		return
	}
	if grant == 0 || use == 0 {
		return
	}
	if f.grant == 0 || f.use == 0 {
		*f = runaway{grant: grant, use: use, input: r.input}
		return
	}
	granted, used := math.Log(grant/f.grant), math.Log(use/f.use)
	switch {
	case math.Abs(used-granted) > max(followSlack*math.Abs(granted), followStep):
		f.rises = 0
	case granted < followStep:
		return
	case logSize(r.input)-logSize(f.input) > used/2 || math.Abs(used-granted) > followSlack*granted:
		// A larger input may be the cause, which says nothing either way.
	default:
		if f.rises == 0 {
			f.enough = f.grant
		}
		f.rises++
	}
	f.grant, f.use, f.input = grant, use, r.input
}

// ceiling is the most that is worth granting at first.
func (f *runaway) ceiling() float64 {
	if f.rises < followRises || f.enough == 0 {
		return math.Inf(1)
	}
	return f.enough
}
