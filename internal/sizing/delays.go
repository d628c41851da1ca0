package sizing

import (
	"cmp"
	"strings"
	"time"

	"snug.dev/snug/api/v1alpha1"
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
	return s.delayAt(task, target, s.Policy.delay(target).Quantile.Fraction())
}

// StartBound is how long a released pod usually takes at most to start.
func (s *Sizer) StartBound(task estimator.Task) time.Duration {
	if delay, ok := s.Delay(task, estimator.Distribution); ok && delay.Samples >= boundSamples {
		return delay.Bound
	}
	return s.Policy.Startup()
}

// delay fills in the quantiles that Estrada, Taufer and Reed chose.
func (p *Policy) delay(target estimator.Target) v1alpha1.DelayPolicy {
	policy, quantile := p.Deadline.Progress, v1alpha1.Percent("90%")
	switch target {
	case estimator.Distribution:
		policy, quantile = p.Deadline.Distribution, "98%"
	case estimator.Validation:
		policy = p.Deadline.Validation
	}
	return v1alpha1.DelayPolicy{Fit: cmp.Or(policy.Fit, v1alpha1.FitAuto), Quantile: cmp.Or(policy.Quantile, quantile)}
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
	if s.Policy.delay(target).Fit == v1alpha1.FitAuto {
		return delay, true
	}
	fitted := s.fit(fitKey{target, quantile})
	delay.Bound = Seconds(fitted.Seconds * delayUnit(target, estimate))
	delay.Fit, delay.Samples = fitted.Fit, fitted.Samples
	if target == estimator.Progress {
		delay.Fit += ", as a multiple of the estimate for the input"
	}
	return delay, fitted.ok
}

type fitKey struct {
	target   estimator.Target
	quantile float64
}

type fittedDelay struct {
	estimator.DelayBound
	ok bool
}

// fit fits the policy's distribution to the stored delays, once.
func (s *Sizer) fit(key fitKey) fittedDelay {
	if fitted, done := s.fits[key]; done {
		return fitted
	}
	var window []estimator.Measure
	for _, o := range s.Profile.Observations() {
		if measure := o.Measures[key.target]; measure.Certainty != estimator.Missing {
			estimate, _ := s.Profile.Estimate(o.Task, key.target, s.Settings())
			measure.Value /= delayUnit(key.target, estimate)
			window = append(window, measure)
		}
	}
	model := estimator.DelayModel(strings.ToLower(string(s.Policy.delay(key.target).Fit)))
	var fitted fittedDelay
	fitted.DelayBound, fitted.ok = estimator.BoundDelay(window, model, key.quantile)
	if s.fits == nil {
		s.fits = map[fitKey]fittedDelay{}
	}
	s.fits[key] = fitted
	return fitted
}

// delayUnit makes a fitted progress bound follow input size: it is fitted to multiples of the estimate.
func delayUnit(target estimator.Target, estimate estimator.Estimate) float64 {
	if target == estimator.Progress && estimate.Point > 0 {
		return estimate.Point
	}
	return 1
}

// Seconds converts to a duration of at most ten years, so that sums of a few cannot overflow.
func Seconds(seconds float64) time.Duration {
	const maxSeconds = 10 * 365 * 24 * 3600
	return time.Duration(Whole(1000*min(seconds, maxSeconds))) * time.Millisecond
}
