package engines

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/profiles"
	"snug.dev/snug/internal/workflow/pods"
)

const (
	// A first fallback lasts for this many successes, and each later one for twice as many, up to 640.
	firstFallbackSuccesses = 5
	maxFallbackDoublings   = 7

	// Bounds in a TaskProfile's schema.
	maxSetbacks    = 64
	maxReasonBytes = 512
)

// Uncounted returns the endings that a TaskProfile has not recorded. Those that were found,
// and not seen to happen, may have been counted long ago, so they must be later than all that were.
func Uncounted(spec *v1alpha1.TaskProfileSpec, witnessed, found []Ending) []Ending {
	history := ptr.Deref(spec.Engine, v1alpha1.EngineHistory{})
	counted := map[string]bool{}
	for _, fingerprint := range spec.Counted {
		counted[fingerprint] = true
	}
	for _, setback := range history.Setbacks {
		counted[setback.Pod] = true
	}
	found = slices.DeleteFunc(slices.Clone(found), func(e Ending) bool { return !e.Dated || !e.Time.After(history.CountedUntil.Time) })
	fresh := slices.DeleteFunc(slices.Concat(found, witnessed), func(e Ending) bool {
		fingerprint := profiles.Fingerprint(e.UID)
		known := counted[fingerprint]
		counted[fingerprint] = true
		return known
	})
	slices.SortStableFunc(fresh, func(a, b Ending) int { return a.Time.Compare(b.Time) })
	return fresh
}

// Record writes endings into a TaskProfile's history, and returns their samples for its store.
func Record(spec *v1alpha1.TaskProfileSpec, endings []Ending) []pods.Sample {
	history := ptr.Deref(spec.Engine.DeepCopy(), v1alpha1.EngineHistory{})
	var samples []pods.Sample
	for _, e := range endings {
		history.Name, history.Withheld = e.Note.Engine.Name, e.Note.Engine.Withheld
		if e.Time.After(history.CountedUntil.Time) {
			history.CountedUntil = metav1.NewTime(e.Time)
		}
		if e.Sample != nil {
			samples = append(samples, *e.Sample)
		}
		if e.failed() {
			history.Setbacks = append(history.Setbacks, e.setback())
		}
		history.Fallback = e.advance(history.Fallback)
	}
	history.Setbacks = history.Setbacks[max(0, len(history.Setbacks)-maxSetbacks):]
	spec.Engine = &history
	return samples
}

func (e Ending) setback() v1alpha1.Setback {
	return v1alpha1.Setback{
		Task: e.Note.Engine.Task, Attempt: e.Note.Engine.Attempt, Pod: profiles.Fingerprint(e.UID),
		Time: metav1.NewTime(e.Time), TooSmall: e.TooSmall,
	}
}

// advance returns what the ending makes of a task type's fallback, which may be nil.
func (e Ending) advance(before *v1alpha1.Fallback) *v1alpha1.Fallback {
	fallback := ptr.Deref(before, v1alpha1.Fallback{})
	switch {
	case e.SizeSuspect || e.ProbeSuspect:
		// Pods that were sized together fail together, and count as one fallback.
		if !fallback.Active() {
			doublings := min(fallback.Count, maxFallbackDoublings)
			fallback = v1alpha1.Fallback{Count: fallback.Count + 1, SuccessesNeeded: firstFallbackSuccesses << doublings}
		}
		reason := "pod " + e.Pod + " failed: " + e.Message
		fallback.Reason = strings.ToValidUTF8(reason[:min(len(reason), maxReasonBytes)], "")
		fallback.Time, fallback.WithoutProbe = metav1.NewTime(e.Time), fallback.WithoutProbe || e.ProbeSuspect
	case fallback.Active() && e.Note.Fallback && !e.failed():
		fallback.SuccessesNeeded--
	default:
		return before
	}
	return &fallback
}
