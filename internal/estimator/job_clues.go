package estimator

import (
	"cmp"
	"math"
	"slices"
)

type witnessKind uint8

const (
	ownJob witnessKind = iota
	rescaledJob
	anyonesJob
	ownRequest
	numWitnessKinds
)

var witnessRules = [numWitnessKinds]string{
	ownJob:      "user's earlier job",
	rescaledJob: "user's earlier job, scaled to the request",
	anyonesJob:  "earlier job with this queue and request",
	ownRequest:  "share of the request",
}

// The clues to a witness's worth. Each sorts witnesses into at most 256 classes.
const (
	// Of an earlier job: what it shares with the new one, how many of its sort have ended
	// since, how many the user has submitted since, and how long ago it was submitted.
	clueAgreement = iota
	clueRank
	clueJobsSince
	clueAge
	// How its request compares, and whether both came after a pause or in a burst.
	clueRequest
	cluePauses
	// The walltime that the witness names, against that of the last job of this shape.
	clueAgainstLast
	// That walltime as a share of the request: alone, and with the time since the user last
	// had a job end, the last job's share, and the number of the user's open jobs.
	clueShare
	clueShareAfterEnd
	clueShareAfterLast
	clueShareInCrowd
	numClues
)

// witness names a walltime for a job.
type witness struct {
	seconds float64
	kind    witnessKind
	clues   [numClues]uint8
}

// hearing gathers the witnesses for one job. Times are compared only as ratios, by
// powers of two, so the clues do not depend on the scale of a log.
type hearing struct {
	job *pastJob
	// unit is the mean walltime, and request the job's own or else unit.
	unit, request float64
	// last is the walltime of the last job of this shape.
	last float64
	// The classes that describe the job itself.
	ofShape, sinceShape, sinceEnd, lastShare, crowd, pause int

	witnesses, ordered []witness
	keys               []uint64
}

func (h *hearing) open(job *pastJob, user *jobUser, shape []*pastJob, unit float64) {
	*h = hearing{job: job, unit: unit, witnesses: h.witnesses[:0], ordered: h.ordered[:0], keys: h.keys[:0]}
	h.request = cmp.Or(job.task.Declared[Runtime], unit)
	h.ofShape, h.crowd, h.pause = octave(float64(len(shape)), 1, 5), octave(float64(user.open), 1, 9), h.pauseOf(job)
	if len(shape) > 0 {
		last := shape[len(shape)-1]
		h.last, h.lastShare = last.walltime, h.shareOf(last.walltime)
		h.sinceShape = octave(math.Abs(float64(job.number-last.number)), 1, 6)
	}
	if len(user.ended) > 0 {
		h.sinceEnd = (octave((job.submitted-user.ended[len(user.ended)-1].ended)/unit, -8, 5) + 1) / 2
	}
}

func (h *hearing) pauseOf(job *pastJob) int { return (octave(job.pause/h.unit, -11, 2) + 1) / 2 }

// shareOf classes a walltime by its share of the request, more finely near the whole of it.
func (h *hearing) shareOf(seconds float64) int {
	switch share := seconds / h.request; {
	case share <= 0.75 || share > 1.1:
		return octave(share, -8, 2)
	case share <= 0.95:
		return 12
	default:
		return 13
	}
}

// call adds a witness: an earlier job, the rank-th latest of its sort, or with nil a share of the request.
func (h *hearing) call(kind witnessKind, seconds float64, past *pastJob, rank int) {
	clues := [numClues]int{clueAgreement: rank, clueRank: h.ofShape, clueAge: h.sinceShape}
	t := h.job.task
	if past != nil {
		// Only a job that outran its own request is evidence that this one may.
		if asked, pastAsked := t.Declared[Runtime], past.task.Declared[Runtime]; asked > 0 {
			seconds = min(seconds, asked*max(1, past.walltime/cmp.Or(pastAsked, math.Inf(1))))
		}
		shared := resemblance(t, past.task)
		twin := int(oneIf(shared&sameProgram == sameProgram))
		clues[clueAgreement] = shared
		clues[clueRank] = classPair(twin, octave(float64(rank), 1, 7))
		clues[clueAge] = 32*twin + octave((h.job.submitted-past.submitted)/h.unit, -10, 10)
		clues[clueRequest] = octave(math.Sqrt2*past.task.Declared[Runtime]/t.Declared[Runtime], -3, 5)
		clues[cluePauses] = classPair(h.pause, h.pauseOf(past))
		if past.task.User == t.User {
			clues[clueJobsSince] = classPair(twin, octave(float64(h.job.number-past.number), 1, 10))
		}
	}
	share := h.shareOf(seconds)
	clues[clueAgainstLast] = classPair(min(h.sinceShape, 3), octave(math.Sqrt2*seconds/h.last, -4, 6))
	clues[clueShare], clues[clueShareAfterEnd] = share, classPair(h.sinceEnd, share)
	clues[clueShareAfterLast], clues[clueShareInCrowd] = classPair(h.lastShare, share), classPair(h.crowd, share)
	w := witness{seconds: seconds, kind: kind}
	for i, class := range clues {
		w.clues[i] = uint8(class)
	}
	h.witnesses = append(h.witnesses, w)
}

// classPair makes one class of two that are each under 16.
func classPair(a, b int) int { return 16*a + b }

// The bits of a resemblance.
const (
	sameType = 1 << iota
	sameRequest
	sameCores
	sameQueue

	sameProgram = sameType | sameRequest | sameCores
)

func resemblance(a, b *Task) int {
	return int(sameType*oneIf(a.Type == b.Type && a.Parameters == b.Parameters) +
		sameRequest*oneIf(a.Declared[Runtime] == b.Declared[Runtime]) +
		sameCores*oneIf(a.Cores == b.Cores) + sameQueue*oneIf(a.Queue == b.Queue && a.Site == b.Site))
}

// inOrder returns the witnesses by the walltime that they name. It sorts integers, each the
// bits of a walltime with the witness's place in the lowest byte, which is several times faster.
func (h *hearing) inOrder() []witness {
	for i, w := range h.witnesses {
		h.keys = append(h.keys, math.Float64bits(w.seconds)&^math.MaxUint8|uint64(i))
	}
	slices.Sort(h.keys)
	for _, key := range h.keys {
		h.ordered = append(h.ordered, h.witnesses[uint8(key)])
	}
	return h.ordered
}
