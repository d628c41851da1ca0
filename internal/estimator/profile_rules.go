package estimator

import (
	"cmp"
	"math"
	"slices"
)

const (
	// The inputs seen are cut into at most maxRules ranges, none narrower than a factor of 1.5.
	maxRules     = 4
	minRuleWidth = 0.4
	// A rule extends over the next range if it is within sameRule of that range's own.
	sameRule = 0.05
)

// Rules lists the rules in use for a target, in order of input size. Auto makes a
// rule for each task, so it lists the rule for the middle task of each range of sizes.
func (p *Profile) Rules(target Target, s Settings) []Rule {
	if s.Method == RegressionTree {
		if tree := p.tree(target); tree != nil {
			return tree.Rules()
		}
		return nil
	}
	var rules []Rule
	var below float64
	for _, group := range p.kept.sizeRanges(target) {
		task, middle := p.kept[len(p.kept)-1].observation().Task, group[len(group)/2]
		task.InputBytes, task.InputKnown = middle.input, middle.inputKnown
		e, _ := p.Estimate(task, target, s)
		if last := len(rules) - 1; last < 0 {
			rules = append(rules, e.Rule)
		} else if own := e.Rule.at(task.InputBytes); math.Abs(rules[last].at(task.InputBytes)-own) > sameRule*own {
			rules[last].To, e.Rule.From = below, below
			rules = append(rules, e.Rule)
		}
		below = group[len(group)-1].input
	}
	return rules
}

func (r Rule) at(input float64) float64 { return r.Slope*input + r.Intercept }

// sizeRanges groups a target's samples by input size, in ranges of one width on a log
// scale. Samples of unknown size form a group only if there are no others.
func (s store) sizeRanges(target Target) []store {
	samples := slices.DeleteFunc(slices.Clone(s), func(r *record) bool { return r.certainty[target] != Exact })
	slices.SortStableFunc(samples, func(a, b *record) int { return cmp.Compare(a.size, b.size) })
	if known := slices.IndexFunc(samples, func(r *record) bool { return r.inputKnown }); known > 0 {
		samples = samples[known:]
	}
	width := minRuleWidth
	if i := slices.IndexFunc(samples, func(r *record) bool { return r.input > 0 }); i >= 0 {
		width = max(width, (samples[len(samples)-1].size-samples[i].size)/maxRules)
	}
	var groups []store
	for len(samples) > 0 {
		end := slices.IndexFunc(samples, func(r *record) bool { return r.size > samples[0].size+width })
		if end < 0 || len(groups) == maxRules-1 {
			end = len(samples)
		}
		groups, samples = append(groups, samples[:end]), samples[end:]
	}
	return groups
}
