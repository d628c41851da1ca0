package replay

import (
	"fmt"
	"slices"

	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/eval/baseline"
)

// sizer is one sizing method, with what it has learned.
type sizer interface {
	observe(estimator.Observation)
	// size gives the estimate, and the grants up to the one that holds need.
	size(task estimator.Task, target estimator.Target, need, typicalUse float64) Prediction
	rules(estimator.Target) []TypeRules
}

// newSizer returns a method that knows nothing yet, and the targets that it can size.
func newSizer(method string, failureShare float64) (sizer, []estimator.Target, error) {
	switch {
	case runsInCluster(method):
		s := newPolicySizer(estimator.Method(method), failureShare)
		s.unscored = s.usual.Method != estimator.WeightedTemplates
		return s, sizingTargets, nil
	case method == MethodDeclared:
		return declaredSizer{}, sizingTargets, nil
	case slices.Contains(baseline.Names(), method):
		return baselineSizer{method, map[string]*baseline.Sizer{}}, []estimator.Target{estimator.Memory}, nil
	default:
		return nil, nil, fmt.Errorf("unknown sizing method %q", method)
	}
}

type declaredSizer struct{}

func (declaredSizer) observe(estimator.Observation) {}

func (declaredSizer) size(task estimator.Task, target estimator.Target, need, _ float64) Prediction {
	declared := task.Declared[target]
	if declared <= 0 {
		return Prediction{}
	}
	return Prediction{Estimate: declared, Known: true, Grants: climb([]float64{declared}, need, target)}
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

// size takes the first grant as the estimate. The first tasks of a type run as declared.
func (s baselineSizer) size(task estimator.Task, target estimator.Target, need, _ float64) Prediction {
	if sizer := s.types[task.Type]; sizer != nil {
		if ladder := sizer.Ladder(task); len(ladder) > 0 {
			return Prediction{Estimate: ladder[0], Known: true, Grants: climb(ladder, need, target)}
		}
	}
	return Prediction{Grants: declaredSizer{}.size(task, target, need, 0).Grants}
}

func (baselineSizer) rules(estimator.Target) []TypeRules { return nil }
