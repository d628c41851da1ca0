package sizing

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"snug.dev/snug/internal/estimator"
)

const (
	// deadlineQuantile is the bound that the margin multiplies.
	deadlineQuantile = 0.99
	// A task that ran out of time gets this many times as long.
	deadlineGrowth = 4
)

// deadlineMargin is 9 after 5 observations, 4.5 after 20 and 3.3 after 100.
func deadlineMargin(samples int) float64 { return 3 + 30/float64(samples) }

// sizeDeadline never goes past a declared deadline.
func (s *Sizer) sizeDeadline(r Request, grant *Grant) string {
	seconds, why := s.deadline(r.Task)
	if why == "" {
		return ""
	}
	if failed := r.History.TooSmall.DeadlineSeconds; deadlineGrowth*failed > seconds {
		seconds, why = deadlineGrowth*failed, fmt.Sprintf("more, as %ds was too little", failed)
	}
	if seconds >= cmp.Or(r.Declared.Deadline, math.MaxInt32) {
		return ""
	}
	grant.Deadline = seconds
	return fmt.Sprintf("deadline %ds (%s)", seconds, why)
}

// deadline lies far out in the tail, and exists only where there is enough history for the input's size.
func (s *Sizer) deadline(task estimator.Task) (int64, string) {
	if s.Policy.Deadline.Disabled {
		return 0, ""
	}
	if value, rule := s.Policy.pinned(task, Deadline); rule != "" {
		return max(1, Whole(value)), rule
	}
	progress, ok := s.delayAt(task, estimator.Progress, deadlineQuantile)
	if !ok || !progress.Trusted() {
		return 0, ""
	}
	margin := deadlineMargin(progress.Samples)
	working := Whole(max(margin*progress.Bound.Seconds(), cmp.Or(s.Policy.Deadline.Minimum, defaultMinimum).Seconds()))
	// A pod's deadline also runs while its image is pulled and its inputs are staged.
	starting := Whole(max(s.Policy.startup(), s.StartBound(task)).Seconds())
	return working + starting, fmt.Sprintf("%.1f × the progress bound of %s from %d observations, at least the minimum, and %ds to start",
		margin, progress.Bound.Round(time.Millisecond), progress.Samples, starting)
}
