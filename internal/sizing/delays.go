package sizing

import (
	"cmp"
	"time"

	"snug.dev/snug/internal/estimator"
)

// Delay is an upper bound on one of a task's three delays.
type Delay struct {
	Bound time.Duration
	// Typical is the best single guess.
	Typical  time.Duration
	Quantile float64
	// Fit is the fitted distribution or the rule, in words.
	Fit     string
	Samples int
	// Extrapolated says that there is no history for inputs of this size.
	Extrapolated bool
}

// A bound is acted on only with this many observations behind it.
const boundSamples = 5

// Trusted reports whether there is enough history to act on the bound.
func (d Delay) Trusted() bool { return d.Samples >= boundSamples && !d.Extrapolated }

// Delay bounds the Distribution, Progress or Validation delay at the policy's quantile.
// It reports false if nothing is known about it.
func (s *Sizer) Delay(task estimator.Task, target estimator.Target) (Delay, bool) {
	return s.delayAt(task, target, s.Policy.delay(target).Quantile)
}

// StartBound is how long a released pod usually takes at most to start.
func (s *Sizer) StartBound(task estimator.Task) time.Duration {
	if delay, ok := s.Delay(task, estimator.Distribution); ok && delay.Samples >= boundSamples {
		return delay.Bound
	}
	return s.Policy.startup()
}

// delay fills in the quantiles that Estrada, Taufer and Reed chose.
func (p *Policy) delay(target estimator.Target) DelayPolicy {
	policy, quantile := p.Deadline.Progress, 0.9
	switch target {
	case estimator.Distribution:
		policy, quantile = p.Deadline.Distribution, 0.98
	case estimator.Validation:
		policy = p.Deadline.Validation
	}
	return DelayPolicy{policy.Model, cmp.Or(policy.Quantile, quantile)}
}

func (s *Sizer) delayAt(task estimator.Task, target estimator.Target, quantile float64) (Delay, bool) {
	settings := s.Settings()
	settings.Quantile = quantile
	estimate, ok := s.Profile.Estimate(task, target, settings)
	if !ok {
		return Delay{}, false
	}
	delay := Delay{
		Bound: Seconds(estimate.Upper), Typical: Seconds(estimate.Point), Quantile: quantile,
		Samples: estimate.Rule.Samples, Extrapolated: estimate.Extrapolated, Fit: estimate.Rule.Describe(target),
	}
	model := s.Policy.delay(target).Model
	if model == "" {
		return delay, true
	}
	fitted, ok := s.Profile.FitDelay(estimate, target, model, settings)
	delay.Bound = Seconds(fitted.Seconds)
	delay.Fit, delay.Samples = fitted.Fit, fitted.Samples
	if target == estimator.Progress {
		delay.Fit += ", as a multiple of the estimate for the input"
	}
	return delay, ok
}

// Seconds converts to a duration of at most ten years, so that sums of a few cannot overflow.
func Seconds(seconds float64) time.Duration {
	const maxSeconds = 10 * 365 * 24 * 3600
	return time.Duration(Whole(1000*min(seconds, maxSeconds))) * time.Millisecond
}
