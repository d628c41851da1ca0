package estimator

import "math"

const (
	// A need has shifted once shiftTasks in a row have used shiftFactor times less, or all that
	// many times more, than three quarters of the like tasks before them.
	shiftTasks  = 8
	shiftFactor = 1.25
	// Like tasks are the latest shiftPeers whose inputs are within shiftWidth, on a log scale, of the nearest.
	shiftPeers = 32
	shiftWidth = 0.1
)

// shift detects a need that has fallen or risen for good, so that grants forget the peaks before it.
type shift struct {
	fall, rise streak
	// since is the serial of the first task that still counts.
	since float64
}

// streak counts the tasks in a row that were unlike those before the serial from.
type streak struct{ tasks, from float64 }

// direction is 1 for a rise and -1 for a fall.
type direction float64

func (s *shift) observe(kept store, r *record, target Target) {
	s.extend(&s.fall, -1, kept, r, target)
	s.extend(&s.rise, 1, kept, r, target)
}

func (s *shift) extend(streak *streak, d direction, kept store, r *record, target Target) {
	if streak.tasks == 0 {
		streak.from = float64(r.serial)
	}
	var buf [shiftPeers]*record
	peers := d.peers(kept.between(uint64(s.since), uint64(streak.from)), r, target, buf[:0])
	switch {
	case len(peers) == 0:
	case !d.passes(r, peers, target, shiftFactor):
		streak.tasks = 0
	case !r.inputKnown && d.passes(r, peers, Runtime, 2):
		// Its runtime moved with it, so its input is the likely cause, as in a trial on cut-down data.
	default:
		if streak.tasks++; streak.tasks == shiftTasks {
			*s = shift{since: streak.from}
		}
	}
}

// peers are tasks whose inputs cannot explain a move in this direction: for a rise, those no smaller than r's.
func (d direction) peers(kept store, r *record, target Target, peers []*record) []*record {
	counts := func(old *record) bool {
		return old.certainty[target] == Exact && float64(d)*(old.sharedSize-r.sharedSize) >= 0 &&
			old.inputKnown == r.inputKnown && old.common.Parameters == r.common.Parameters
	}
	nearest := math.Inf(1)
	for _, old := range kept {
		// Most are too far, and testing that first makes the branch easy to predict.
		if gap := float64(d) * (old.size - r.size); math.Abs(gap) < nearest && gap >= 0 && counts(old) {
			nearest = gap
		}
	}
	for i := len(kept) - 1; i >= 0 && len(peers) < shiftPeers; i-- {
		old := kept[i]
		if gap := float64(d) * (old.size - r.size); math.Abs(gap) <= nearest+shiftWidth && gap >= 0 && counts(old) {
			peers = append(peers, old)
		}
	}
	return peers
}

// passes reports whether r lies beyond three quarters of its peers by a factor.
func (d direction) passes(r *record, peers []*record, target Target, factor float64) bool {
	passed := 0
	for _, old := range peers {
		if mine, theirs := r.values[target], old.values[target]; d > 0 && mine > factor*theirs || d < 0 && factor*mine < theirs {
			passed++
		}
	}
	return 4*passed >= 3*len(peers)
}
