package sizing

import "math"

const (
	// A fallback lasts for this many successes, and doubles up to 640 while sized pods keep failing.
	firstFallback, maxDoublings = 5, 7
	// Each run of this many sized pods with no new suspicion undoes one doubling.
	forgivenAfter = 200
	// Suspicion is a cumulative sum test (Page, 1954) of whether sized pods fail more often
	// than others, by excessFailures of those that would succeed. It is in thousandths of a nat.
	excessFailures, suspicionLimit = 0.3, 5000
	// Until unsized pods show otherwise, they are taken to fail once in fifty times.
	priorFailures, priorPods = 0.2, 10
	// Older unsized pods count for half each time that this many are reached.
	rememberedPods = 400
)

// Trust is whether snug's sizes can be relied on for a task type whose retries another engine owns.
type Trust struct {
	// Owed is how many pods must succeed as declared before any is sized again.
	Owed int32
	Evidence
}

// Evidence compares how often pods fail with snug's sizes and without.
type Evidence struct {
	Unsized, UnsizedFailed int32
	Suspicion              int32
	// Doublings sets the length of the next fallback, and Sized counts pods towards undoing one.
	Doublings, Sized int32
}

// After weighs an attempt that ran, and reports whether its failure starts or confirms a fallback.
// fellBack says that the attempt was made during one.
func (t Trust) After(outcome Outcome, blame Blame, sized, fellBack bool) (Trust, bool) {
	failed := outcome != Succeeded && outcome != BadReport
	switch {
	case outcome == Lost:
		return t, false
	case blame == Blameless && (!sized || fellBack):
		t.countUnsized(failed)
		if fellBack && !failed {
			t.Owed = max(0, t.Owed-1)
		}
		return t, false
	case t.Owed > 0:
		// Pods that were sized together fail together, and count as one fallback.
		return t, blame == Caused
	}
	t.countSized(blame != Blameless)
	switch {
	case t.Suspicion >= suspicionLimit:
		t.Doublings = min(t.Doublings+1, maxDoublings)
		t.Owed, t.Suspicion, t.Sized = firstFallback<<t.Doublings, suspicionLimit/2, 0
	case blame == Caused:
		t.Owed = firstFallback
	}
	return t, t.Owed > 0
}

func (e *Evidence) countUnsized(failed bool) {
	if e.Unsized++; failed {
		e.UnsizedFailed++
	}
	if e.Unsized >= rememberedPods {
		e.Unsized, e.UnsizedFailed = e.Unsized/2, e.UnsizedFailed/2
	}
}

func (e *Evidence) countSized(failed bool) {
	ratio := 1 - excessFailures
	if failed {
		// A clean record as declared must not make every error a proof.
		usual := max((float64(e.UnsizedFailed)+priorFailures)/float64(e.Unsized+priorPods), priorFailures/priorPods)
		ratio += excessFailures / usual
	}
	e.Suspicion = max(0, e.Suspicion+int32(1000*math.Log(ratio)))
	if e.Sized++; e.Sized >= forgivenAfter {
		e.Doublings, e.Sized = max(0, e.Doublings-1), 0
	}
}
