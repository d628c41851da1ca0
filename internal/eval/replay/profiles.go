package replay

import (
	"cmp"
	"maps"
	"slices"

	"snug.dev/snug/internal/estimator"
)

// profileMethods are the methods that run in a cluster.
var profileMethods = []string{
	string(estimator.Auto), string(estimator.RegressionTree), string(estimator.WeightedTemplates),
}

func runsInCluster(method string) bool { return slices.Contains(profileMethods, method) }

// profiles holds what a cluster would keep for one application: a Profile for each task type.
type profiles map[string]*estimator.Profile

func (p profiles) of(taskType string) *estimator.Profile {
	if p[taskType] == nil {
		p[taskType] = &estimator.Profile{}
	}
	return p[taskType]
}

func (p profiles) observe(o estimator.Observation) { p.of(o.Type).Observe(o) }

func (p profiles) estimate(task estimator.Task, target estimator.Target, s estimator.Settings) (estimator.Estimate, bool) {
	if p[task.Type] == nil {
		return estimator.Estimate{}, false
	}
	return p[task.Type].Estimate(task, target, s)
}

// cloneFor copies the Profiles that the tasks of some runs will need.
func (p profiles) cloneFor(app *Application, runs ...int) profiles {
	clone := profiles{}
	for _, run := range runs {
		for _, task := range app.runs[run] {
			if name := app.Records[task].Type; clone[name] == nil {
				clone[name] = cmp.Or(p[name], &estimator.Profile{}).Clone()
			}
		}
	}
	return clone
}

func (p profiles) rules(target estimator.Target, s estimator.Settings) []TypeRules {
	var all []TypeRules
	for _, name := range slices.Sorted(maps.Keys(p)) {
		if rules := p[name].Rules(target, s); len(rules) > 0 {
			all = append(all, TypeRules{Type: name, Rules: rules})
		}
	}
	return all
}
