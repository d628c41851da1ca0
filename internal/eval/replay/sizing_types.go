package replay

import (
	"maps"
	"slices"

	"snug.dev/snug/internal/estimator"
)

// typeTimelines splits a timeline by task type. All that one type's sizes take from the
// others is the application's typical use, and no method changes that.
type typeTimelines struct {
	all []event
	// events holds each type's positions in all, with the types in order of name.
	events [][]int32
	// typicalUse is estimator.TypicalUse at the start of each task.
	typicalUse []float64
}

func (a *Application) timelinesByType(events []event) typeTimelines {
	t := typeTimelines{all: events, typicalUse: make([]float64, len(a.Records))}
	byType := map[string][]int32{}
	var use meanUse
	for i, e := range events {
		r := a.Records[e.task]
		if byType[r.Type] = append(byType[r.Type], int32(i)); e.ends {
			use.add(&r.Observation)
		} else {
			t.typicalUse[e.task] = use.mean()
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byType)) {
		t.events = append(t.events, byType[name])
	}
	return t
}

// meanUse is estimator.TypicalUse as a running sum.
type meanUse struct{ sum, tasks float64 }

func (m *meanUse) add(o *estimator.Observation) {
	if memory, runtime := o.Measures[estimator.Memory], o.Measures[estimator.Runtime]; memory.Certainty == estimator.Exact && runtime.Certainty == estimator.Exact {
		m.sum, m.tasks = m.sum+memory.Value*runtime.Value, m.tasks+1
	}
}

func (m *meanUse) mean() float64 { return m.sum / max(m.tasks, 1) }
