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
// One goroutine may call Add while any number decide.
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

// Add remembers an ending if a retry may follow it.
func (r *Recent) Add(e Ending) {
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

// earlierAttempts merges a task's stored and recent setbacks into one. It is nil if there are none.
func (r *Recent) earlierAttempts(key taskKey, stored []v1alpha1.Setback, now time.Time) *v1alpha1.Setback {
	var earlier *v1alpha1.Setback
	add := func(setback v1alpha1.Setback) {
		if setback.Task != key.task || now.Sub(setback.Time.Time) >= retryWindow {
			return
		}
		if earlier != nil {
			setback = merge(*earlier, setback)
		}
		earlier = new(setback)
	}
	for _, setback := range stored {
		add(setback)
	}
	if setback, ok := r.setbacks.Get(key); ok {
		add(setback.(v1alpha1.Setback))
	}
	return earlier
}

// fallback returns a task type's active fallback, which may be too recent to be stored. It is nil if there is none.
func (r *Recent) fallback(key Key, stored *v1alpha1.Fallback, now time.Time) *v1alpha1.Fallback {
	if stored.Active() {
		return stored
	}
	cached, _ := r.fallbacks.Get(key)
	seen, ok := cached.(*v1alpha1.Fallback)
	if ok && now.Sub(seen.Time.Time) < recordingLag && (stored == nil || seen.Time.After(stored.Time.Time)) {
		return seen
	}
	return nil
}
