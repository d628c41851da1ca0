package estimator

import (
	"math"

	"snug.dev/snug/internal/estimator/templates"
)

// templateView gives bounds and grants to the weighted templates, which know nothing of input size.
var templateView = view{tolerance: math.Inf(1), memory: 200, otherRun: 1, byTemplate: true}

// TemplateWeights lists the standing of each template for a target.
func (p *Profile) TemplateWeights(target Target) []templates.Weight {
	return p.learners[target].levels.Weights()
}

// peers summarises the kept samples under every template. It files each under
// exactly what it shares with the task, then pools each template into its subsets.
func (q question) peers(all *templates.PeersByTemplate) {
	known := templates.ByType | q.task.common.Characteristics()
	var last *Task
	var shared templates.Template
	for _, r := range q.kept {
		if r.certainty[q.target] != Exact {
			continue
		}
		if r.common != last {
			last, shared = r.common, known&agreement(q.task.common, r.common)
		}
		all[shared].Add(r.values[q.target])
	}
	all.Pool()
}

func (l *learner) chooseTemplate(q question) (templates.Template, templates.Peers) {
	var all templates.PeersByTemplate
	q.peers(&all)
	template, _ := l.levels.Choose(&all) // without a sample, no view has neighbours either
	return template, all[template]
}

func (l *learner) answerTemplates(q question, buf *scratch) (answer, bool) {
	template, similar := l.chooseTemplate(q)
	q.template = template
	return l.answerWithTemplate(q, similar, buf)
}

// answerWithTemplate gives the mean of the question's template, and bounds from its tasks.
func (l *learner) answerWithTemplate(q question, similar templates.Peers, buf *scratch) (answer, bool) {
	if similar.Count == 0 {
		return answer{}, false
	}
	a := l.complete(templateView.forecast(q, buf), &l.scores[historyView], q, buf)
	a.point, a.tally = similar.Mean, &l.weighted
	a.basis.kind, a.basis.samples = templateKind(q.template), similar.Count
	return a, true
}

func templateKind(t templates.Template) string { return "template " + t.String() }

// name is the kind of rule that the view gives under a template.
func (v *view) name(t templates.Template) string {
	if v.byTemplate && t != templates.ByType {
		return templateKind(t)
	}
	return v.kind
}
