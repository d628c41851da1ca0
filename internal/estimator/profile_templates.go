package estimator

import "math"

// templateView gives bounds to the weighted templates, which know nothing of input size.
var templateView = view{tolerance: math.Inf(1), memory: 200, otherRun: 1, byTemplate: true}

// TemplateWeights lists the standing of each template for a target.
func (p *Profile) TemplateWeights(target Target) []TemplateWeight {
	return p.learners[target].levels.Weights()
}

// peers summarises the kept samples under every template. It files each under
// exactly what it shares with the task, then pools each template into its subsets.
func (q question) peers(all *peersByTemplate) {
	known := byType | knownCharacteristics(q.task.common)
	var last *Task
	var shared Template
	for _, r := range q.kept {
		if r.certainty[q.target] != Exact {
			continue
		}
		if r.common != last {
			last, shared = r.common, known&(byType|agreement(q.task.common, r.common))
		}
		all[shared].add(r.values[q.target])
	}
	all.pool()
}

func (l *learner) chooseTemplate(q question) (Template, peers) {
	var all peersByTemplate
	q.peers(&all)
	template, _ := l.levels.choose(&all) // without a sample, no view has neighbours either
	return template, all[template]
}

func (l *learner) answerTemplates(q question, room *scratch) (answer, bool) {
	template, similar := l.chooseTemplate(q)
	q.template = template
	return l.answerWithTemplate(q, similar, room)
}

// answerWithTemplate gives the mean of the question's template, and bounds from its tasks.
func (l *learner) answerWithTemplate(q question, similar peers, room *scratch) (answer, bool) {
	if similar.count == 0 {
		return answer{}, false
	}
	a := l.complete(templateView.forecast(q, room), &l.scores[historyView], q, room)
	a.point, a.tally = similar.mean, &l.templates
	a.basis.kind = templateKind(q.template)
	if q.target.hasLadder() {
		a.ceiling = l.follower.ceiling()
		a.planRetries()
	} else {
		a.basis.samples = similar.count
	}
	return a, true
}

func templateKind(t Template) string { return "template " + t.String() }

// name is the kind of rule that the view gives under a template.
func (v *view) name(t Template) string {
	if v.byTemplate && t != byType {
		return templateKind(t)
	}
	return v.kind
}
