package templates

import "math"

// Levels holds the accuracy level of each non-empty template of the first
// set: how often its mean was the closest. The zero value is ready to use.
type Levels [firstSet]float64

// Weight is a template's accuracy level.
type Weight struct {
	Template Template
	Level    int
}

// Weights lists the templates that have been the closest at least once.
func (l *Levels) Weights() []Weight {
	var weights []Weight
	for i, level := range l {
		if level > 0 {
			weights = append(weights, Weight{Template(i + 1), int(level)})
		}
	}
	return weights
}

// Choose is the paper's prediction phase: the first-set template with the highest
// level, or on a tie the narrowest of the tied ones' extensions by the second set.
func (l *Levels) Choose(all *PeersByTemplate) (Template, bool) {
	var top float64
	var leaders []Template
	for t := Template(1); t <= firstSet; t++ {
		switch level := l[t-1]; {
		case all[t].Count == 0 || level < top:
		case level > top:
			top, leaders = level, append(leaders[:0], t)
		default:
			leaders = append(leaders, t)
		}
	}
	if len(leaders) == 1 {
		return leaders[0], true
	}
	return all.Narrowest(func(t Template) bool {
		first := t & firstSet
		return first != 0 && l[first-1] == top
	})
}

// Guesses holds what each first-set template predicted, or NaN.
type Guesses [firstSet]float64

// FirstSetMeans returns the guesses that Levels.Credit judges once the task has ended.
func (all *PeersByTemplate) FirstSetMeans() (guesses Guesses) {
	for i := range guesses {
		guesses[i] = math.NaN()
		if p := all[i+1]; p.Count > 0 {
			guesses[i] = p.Mean
		}
	}
	return guesses
}

// Credit raises the level of the closest guess. Templates that hold the same
// tasks are equally close, and all gain.
func (l *Levels) Credit(guesses Guesses, actual float64) {
	least := math.Inf(1)
	for _, guess := range guesses {
		if miss := math.Abs(guess - actual); miss < least {
			least = miss
		}
	}
	for i, guess := range guesses {
		if math.Abs(guess-actual) <= least+tieTolerance*(least+actual) {
			l[i]++
		}
	}
}
