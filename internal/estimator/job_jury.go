package estimator

import (
	"math"
	"math/bits"
)

// jury weighs witnesses: a weight is the exponential of the sum of its clues' worths.
type jury struct {
	worths []learnedWeight
	// The rest is scratch space.
	weights, gradients []float64
	touched            []int32
}

const (
	clueClasses = math.MaxUint8 + 1
	// With crowdDamping, each of ten open jobs teaches a fifth of what a lone one does.
	crowdDamping = 0.7
)

var juryDescent = adaGrad{rate: 0.07, memory: 1, least: 0.001}

// place returns where a clue's worth is kept. All kinds of witness share the
// worths of the clues that are about the walltime alone, and so learn them sooner.
func (w *witness) place(clue int) int {
	kind := int(w.kind)
	if clue > clueShare {
		kind = 0
	}
	return (kind*numClues+clue)*clueClasses + int(w.clues[clue])
}

// newJury starts from common sense: a job counts e times more for each of type, request
// and size that it shares, and less the more jobs have ended since.
func newJury() jury {
	const size = int(numWitnessKinds) * numClues * clueClasses
	j := jury{worths: make([]learnedWeight, size), gradients: make([]float64, size)}
	for kind := range ownRequest {
		for class := range uint8(32) {
			w := witness{kind: kind, clues: [numClues]uint8{clueAgreement: class, clueRank: class}}
			j.worths[w.place(clueAgreement)].value = float64(bits.OnesCount8(class & sameProgram))
			j.worths[w.place(clueRank)].value = -float64(class%16) / 2
		}
	}
	return j
}

// weigh returns the witnesses' weights, which sum to one. They are valid until the next call.
func (j *jury) weigh(witnesses []witness) []float64 {
	j.weights = j.weights[:0]
	var total float64
	for i := range witnesses {
		var worth float64
		for clue := range numClues {
			worth += j.worths[witnesses[i].place(clue)].value
		}
		j.weights = append(j.weights, math.Exp(min(max(worth, -200), 200)))
		total += j.weights[i]
	}
	for i := range j.weights {
		j.weights[i] /= total
	}
	return j.weights
}

// verdict returns the mean of the middle fifth of the ordered witnesses, by weight: a median
// that does not jump between two camps. The rule is that of the heaviest witness in that fifth.
func (j *jury) verdict(ordered []witness) (seconds float64, rule string) {
	const from, to = 0.4, 0.6
	var below, heaviest float64
	for i, weight := range j.weigh(ordered) {
		inside := max(0, min(below+weight, to)-max(below, from))
		seconds += ordered[i].seconds * inside / (to - from)
		if below += weight; inside > heaviest {
			heaviest, rule = inside, witnessRules[ordered[i].kind]
		}
	}
	return seconds, rule
}

// learn takes one step down the gradient of the continuous ranked probability score,
// E|X - walltime| - ½E|X - X′|, which is the absolute error's counterpart for a distribution.
// The jobs of a burst say much the same, so each of a crowd of open jobs counts for less.
func (j *jury) learn(ordered []witness, walltime, unit float64, crowd int) {
	weights := j.weigh(ordered)
	var mean float64
	for i, weight := range weights {
		mean += weight * ordered[i].seconds
	}
	var buffer [clueClasses]float64
	costs := buffer[:len(weights)]
	var below, sumBelow, meanCost float64
	for i, weight := range weights {
		seconds := ordered[i].seconds
		costs[i] = math.Abs(seconds-walltime) - (seconds*(2*below-1) + mean - 2*sumBelow)
		below, sumBelow, meanCost = below+weight, sumBelow+weight*seconds, meanCost+weight*costs[i]
	}
	scale := math.Pow(float64(crowd), -crowdDamping) / unit
	for i, weight := range weights {
		gradient := scale * weight * (costs[i] - meanCost)
		for clue := range numClues {
			place := ordered[i].place(clue)
			if j.gradients[place] == 0 {
				j.touched = append(j.touched, int32(place))
			}
			j.gradients[place] += gradient
		}
	}
	for _, place := range j.touched {
		juryDescent.step(&j.worths[place], j.gradients[place])
		j.gradients[place] = 0
	}
	j.touched = j.touched[:0]
}
