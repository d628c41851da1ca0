package engines

import (
	"time"

	"k8s.io/utils/lru"

	"snug.dev/snug/api/v1alpha1"
)

const (
	// retryWindow is how long after a failure another pod of the same task counts as its retry.
	retryWindow = 24 * time.Hour
	// recordingLag is the longest that a fallback should take to reach its TaskProfile.
	recordingLag = 2 * time.Minute

	recentTasks, recentTypes = 50_000, 4096
)

// Recent remembers failures from the moment that a replica sees them. A retry can be made sooner
// than a TaskProfile is written, and a large fan-out has more failures than one keeps.
// One goroutine may call Note while any number decide.
type Recent struct {
	// setbacks maps a taskKey to a v1alpha1.Setback, and fallbacks a Key to a *v1alpha1.Fallback.
	setbacks, fallbacks *lru.Cache
}

type taskKey struct {
	Key
	task string
}

// NewRecent returns an empty memory of bounded size.
func NewRecent() *Recent {
	return &Recent{setbacks: lru.New(recentTasks), fallbacks: lru.New(recentTypes)}
}

// Note remembers an ending if a retry may follow it.
func (r *Recent) Note(e Ending) {
	if !e.failed() && !e.Note.Engine.HidesFailure {
		return
	}
	key, setback := taskKey{e.Key, e.Note.Engine.Task}, e.setback()
	if before, ok := r.setbacks.Get(key); ok && e.Time.Sub(before.(v1alpha1.Setback).Time.Time) < retryWindow {
		setback = merge(before.(v1alpha1.Setback), setback)
	}
	r.setbacks.Add(key, setback)
	if fallback := e.advance(nil); fallback != nil {
		r.fallbacks.Add(e.Key, fallback)
	}
}

func merge(a, b v1alpha1.Setback) v1alpha1.Setback {
	if a.Time.After(b.Time.Time) {
		b.Time = a.Time
	}
	b.Attempt, b.TooSmall = max(a.Attempt, b.Attempt), a.TooSmall.Merge(b.TooSmall)
	return b
}

// recall returns a task's earlier attempts merged into one, and its type's fallback. Each is nil if there is none.
func (r *Recent) recall(key Key, task string, stored v1alpha1.EngineHistory, now time.Time) (earlier *v1alpha1.Setback, fallback *v1alpha1.Fallback) {
	add := func(setback v1alpha1.Setback) {
		switch {
		case setback.Task != task || now.Sub(setback.Time.Time) >= retryWindow:
		case earlier == nil:
			earlier = &setback
		default:
			*earlier = merge(*earlier, setback)
		}
	}
	for _, setback := range stored.Setbacks {
		add(setback)
	}
	if setback, ok := r.setbacks.Get(taskKey{key, task}); ok {
		add(setback.(v1alpha1.Setback))
	}

	if stored.Fallback.Active() {
		return earlier, stored.Fallback
	}
	if seen, ok := r.fallbacks.Get(key); ok {
		seen := seen.(*v1alpha1.Fallback)
		if unrecorded := stored.Fallback == nil || seen.Time.After(stored.Fallback.Time.Time); unrecorded && now.Sub(seen.Time.Time) < recordingLag {
			return earlier, seen
		}
	}
	return earlier, nil
}
