package estimator

type delayQuestion struct {
	target   Target
	model    DelayModel
	method   Method
	quantile float64
}

type delayAnswer struct {
	bound DelayBound
	ok    bool
}

// FitDelay bounds a delay at Settings.Quantile by fitting a model to the kept observations.
// A bound on Progress follows input size: it is a multiple of the task's own estimate.
func (p *Profile) FitDelay(own Estimate, target Target, model DelayModel, s Settings) (DelayBound, bool) {
	unit := func(e Estimate) float64 {
		if target == Progress && e.Point > 0 {
			return e.Point
		}
		return 1
	}
	key := delayQuestion{target, model, s.Method, s.Quantile}
	cached, known := p.built.delays.Load(key)
	if !known {
		var window []Measure
		for _, o := range p.Observations() {
			if measure := o.Measures[target]; measure.Certainty != Missing {
				estimate, _ := p.Estimate(o.Task, target, s)
				window = append(window, Measure{measure.Value / unit(estimate), measure.Certainty})
			}
		}
		bound, ok := BoundDelay(window, model, s.Quantile)
		cached, _ = p.built.delays.LoadOrStore(key, delayAnswer{bound, ok})
	}
	answer := cached.(delayAnswer)
	answer.bound.Seconds *= unit(own)
	return answer.bound, answer.ok
}
