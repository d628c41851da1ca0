package replay

import (
	"fmt"
	"maps"
	"slices"

	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/eval/baseline"
)

// sizer is one sizing method, with what it has learned about one application.
type sizer interface {
	observe(estimator.Observation)
	size(estimator.Task, estimator.Target) (estimator.Estimate, bool)
	rules(estimator.Target) []TypeRules
}

// newSizer returns a method that knows nothing yet, and the targets that it can size.
func newSizer(method string, failureShare float64) (sizer, []estimator.Target, error) {
	switch {
	case runsInCluster(method):
		settings := estimator.Settings{Method: estimator.Method(method), FailureShare: failureShare}
		return &profileSizer{profiles: profiles{}, settings: settings}, sizingTargets, nil
	case method == MethodDeclared:
		return declaredSizer{}, sizingTargets, nil
	case slices.Contains(baseline.Names(), method):
		return baselineSizer{method, map[string]*baseline.Sizer{}}, []estimator.Target{estimator.Memory}, nil
	default:
		return nil, nil, fmt.Errorf("unknown sizing method %q", method)
	}
}

// freshTypes is how many task types an application can have with TypicalUse worked out
// after every observation. Beyond that it lags a little, so that the cost stays linear.
const freshTypes = 256

type profileSizer struct {
	profiles profiles
	settings estimator.Settings
	// stale counts the observations that settings.TypicalUse does not reflect.
	stale int
}

func (s *profileSizer) observe(o estimator.Observation) {
	o.TypicalUse = s.settings.TypicalUse
	s.profiles.observe(o)
	if s.stale++; s.stale*freshTypes >= len(s.profiles) {
		s.settings.TypicalUse, s.stale = estimator.TypicalUse(maps.Values(s.profiles)), 0
	}
}

func (s *profileSizer) size(task estimator.Task, target estimator.Target) (estimator.Estimate, bool) {
	return s.profiles.estimate(task, target, s.settings)
}

func (s *profileSizer) rules(target estimator.Target) []TypeRules {
	return s.profiles.rules(target, s.settings)
}

type declaredSizer struct{}

func (declaredSizer) observe(estimator.Observation) {}

func (declaredSizer) size(task estimator.Task, target estimator.Target) (estimator.Estimate, bool) {
	if task.Declared[target] <= 0 {
		return estimator.Estimate{}, false
	}
	return asEstimate([]float64{task.Declared[target]})
}

func (declaredSizer) rules(estimator.Target) []TypeRules { return nil }

type baselineSizer struct {
	method string
	types  map[string]*baseline.Sizer
}

func (s baselineSizer) observe(o estimator.Observation) {
	if s.types[o.Type] == nil {
		s.types[o.Type] = baseline.NewSizer(s.method)
	}
	s.types[o.Type].Observe(o)
}

func (s baselineSizer) size(task estimator.Task, _ estimator.Target) (estimator.Estimate, bool) {
	if s.types[task.Type] == nil {
		return estimator.Estimate{}, false
	}
	return asEstimate(s.types[task.Type].Ladder(task))
}

func (baselineSizer) rules(estimator.Target) []TypeRules { return nil }

// asEstimate takes the first grant of a method that has nothing else as its estimate.
func asEstimate(ladder []float64) (estimator.Estimate, bool) {
	if len(ladder) == 0 {
		return estimator.Estimate{}, false
	}
	return estimator.Estimate{Point: ladder[0], Ladder: ladder}, true
}
