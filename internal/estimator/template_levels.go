package estimator

import "math"

// TemplateLevels holds the accuracy level of each non-empty template of the first
// set: how often its mean was the closest. The zero value is ready to use.
type TemplateLevels [firstSet]uint32

// TemplateWeight is a template's accuracy level, and its share of all levels.
type TemplateWeight struct {
	Template Template
	Level    int
	Share    float64
}

// Weights lists the templates that have been the closest at least once.
func (l *TemplateLevels) Weights() []TemplateWeight {
	var total float64
	for _, level := range l {
		total += float64(level)
	}
	var weights []TemplateWeight
	for i, level := range l {
		if level > 0 {
			weights = append(weights, TemplateWeight{Template(i + 1), int(level), float64(level) / total})
		}
	}
	return weights
}

// choose is the paper's prediction phase: the first-set template with the highest
// level, or on a tie the narrowest of the tied ones' extensions by the second set.
func (l *TemplateLevels) choose(all *peersByTemplate) (Template, bool) {
	var top uint32
	var leaders []Template
	for t := Template(1); t <= firstSet; t++ {
		switch level := l[t-1]; {
		case all[t].count == 0 || level < top:
		case level > top:
			top, leaders = level, append(leaders[:0], t)
		default:
			leaders = append(leaders, t)
		}
	}
	if len(leaders) == 1 {
		return leaders[0], true
	}
	return all.narrowest(func(t Template) bool {
		first := t & firstSet
		return first != 0 && l[first-1] == top
	})
}

// templateGuesses holds what each first-set template predicted, or NaN.
type templateGuesses [firstSet]float64

func (all *peersByTemplate) firstSetMeans() (guesses templateGuesses) {
	for i := range guesses {
		guesses[i] = math.NaN()
		if p := all[i+1]; p.count > 0 {
			guesses[i] = p.mean
		}
	}
	return guesses
}

// credit raises the level of the closest guess. Templates that hold the same
// tasks are equally close, and all gain.
func (l *TemplateLevels) credit(guesses templateGuesses, actual float64) {
	least := math.Inf(1)
	for _, guess := range guesses {
		if miss := math.Abs(guess - actual); miss < least {
			least = miss
		}
	}
	for i, guess := range guesses {
		if math.Abs(guess-actual) <= least+templateTolerance*(least+actual) && l[i] < math.MaxUint32 {
			l[i]++
		}
	}
}

// pool takes tasks that were each filed under exactly what they share with one task,
// and adds them to every template that asks for less. So one pass serves all templates.
func (all *peersByTemplate) pool() {
	for bit := byType; bit < numTemplates; bit <<= 1 {
		for with := range Template(numTemplates) {
			if with&bit != 0 {
				all[with&^bit].merge(all[with])
			}
		}
	}
}
