package estimator

import (
	"math"
	"slices"
)

const (
	// A need has dropped once dropTasks in a row have used under dropShare of the lower quartile of like tasks before them.
	dropTasks = 8
	dropShare = 0.8
	// Like tasks are the latest dropPeers whose inputs are within dropWidth, on a log scale, of the nearest that is no larger.
	dropPeers = 32
	dropWidth = 0.1
)

// drop detects a need that has fallen for good, so that grants forget the peaks before it.
// One that rises needs no help: a grant rests on the highest peaks.
type drop struct {
	// low counts the tasks in a row that used little, from the serial from on.
	low, from float64
	// since is the serial of the first task that still counts.
	since float64
}

func (d *drop) observe(kept store, r *record, target Target) {
	if d.low == 0 {
		d.from = float64(r.serial)
	}
	var buf [dropPeers]*record
	peers := d.peers(kept, r, target, buf[:0])
	switch {
	case len(peers) == 0:
	case !isLow(r, peers, target, dropShare):
		d.low = 0
	case !r.inputKnown && isLow(r, peers, Runtime, 0.5):
		// It was much quicker too, as a trial on cut-down inputs is.
	default:
		if d.low++; d.low == dropTasks {
			*d = drop{since: d.from}
		}
	}
}

// peers have inputs no larger than r's, so they should have needed no more.
func (d *drop) peers(kept store, r *record, target Target, peers []*record) []*record {
	from, since := uint64(d.from), uint64(d.since)
	counts := func(old *record) bool {
		return old.size <= r.size && old.certainty[target] == Exact && old.serial < from && old.serial >= since &&
			old.sharedSize <= r.sharedSize && old.inputKnown == r.inputKnown && old.common.Parameters == r.common.Parameters
	}
	nearest := math.Inf(-1)
	for _, old := range kept {
		if old.size > nearest && counts(old) {
			nearest = old.size
		}
	}
	for _, old := range slices.Backward(kept) {
		if old.size >= nearest-dropWidth && counts(old) {
			if peers = append(peers, old); len(peers) == dropPeers {
				break
			}
		}
	}
	return peers
}

// isLow reports whether r used less than a share of what three quarters of its peers did.
func isLow(r *record, peers []*record, target Target, share float64) bool {
	above := 0
	for _, old := range peers {
		if r.values[target] < share*old.values[target] {
			above++
		}
	}
	return 4*above >= 3*len(peers)
}
