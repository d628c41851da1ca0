package estimator

import "math"

const (
	// A grant must change by followStep, on a log scale, before use is compared with it.
	followStep = 0.1
	// A program follows its grant from followVotes on. Votes stop at maxVotes, so that a verdict can turn.
	followVotes = 2
	maxVotes    = 6
)

// follower detects a program that uses whatever it is given, such as one that sizes
// its heap from the grant. A margin on top of such use would compound without end.
type follower struct {
	// grant, use and input describe the attempt that later ones are compared with.
	grant, use, input float64
	// votes rises when use moves with the grant, and falls when it does not.
	votes float64
	// enough is the least grant among the attempts behind those votes.
	enough float64
}

func (f *follower) observe(r *record, target Target) {
	grant, use := r.granted[target], r.values[target]
	if r.certainty[target] == AtLeast && target != CPU {
		*f = follower{} // a kill shows a real need
		return
	}
	if grant == 0 || use == 0 {
		return
	}
	if f.grant > 0 && f.use > 0 {
		granted, used := math.Log(grant/f.grant), math.Log(use/f.use)
		if max(math.Abs(granted), math.Abs(used)/2) < followStep {
			return
		}
		// A change of input in the same direction could explain the use, and says nothing.
		if (logSize(r.input)-logSize(f.input))/used < 0.5 || used == 0 {
			f.vote(math.Abs(used-granted) < 0.4*math.Abs(granted), min(grant, f.grant))
		}
	}
	f.grant, f.use, f.input = grant, use, r.input
}

func (f *follower) vote(followed bool, grant float64) {
	if !followed {
		f.votes = max(f.votes-2, 0)
		return
	}
	if f.votes == 0 || grant < f.enough {
		f.enough = grant
	}
	f.votes = min(f.votes+1, maxVotes)
}

// ceiling is the most that is worth granting at first.
func (f *follower) ceiling() float64 {
	if f.votes < followVotes || f.enough == 0 {
		return math.Inf(1)
	}
	return f.enough
}
