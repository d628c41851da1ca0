package main

import (
	"fmt"
	"math"
	"slices"
	"time"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/probe/protocol"
	"snug.dev/snug/internal/sizing"
	"snug.dev/snug/internal/workflow/plan"
	"snug.dev/snug/test/simulate"
)

// replayed is what became of one application's runs, taken one after another from no history.
type replayed struct {
	tasks, withDeadline, stopped int
	// caught holds each deadline over its task's runtime, and deadlines the deadlines in seconds.
	caught, deadlines []float64
	// The errors of the forecast made halfway, as shares of the run's length and of the time that was left.
	ofRun, ofRest []float64
	withinLatest  int
}

func (r *replayed) add(other replayed) {
	r.tasks, r.withDeadline, r.stopped = r.tasks+other.tasks, r.withDeadline+other.withDeadline, r.stopped+other.stopped
	r.caught, r.deadlines = append(r.caught, other.caught...), append(r.deadlines, other.deadlines...)
	r.ofRun, r.ofRest, r.withinLatest = append(r.ofRun, other.ofRun...), append(r.ofRest, other.ofRest...), r.withinLatest+other.withinLatest
}

type forecastAt struct {
	elapsed  time.Duration
	forecast *v1alpha1.Forecast
}

func replay(runs []*recordedRun, policy v1alpha1.DeadlinePolicy) (replayed, error) {
	var r replayed
	cluster := simulate.Cluster{RuleSet: v1alpha1.EstimationRuleSetSpec{Deadline: policy}}
	for i, run := range runs {
		cluster.Behave = func(order protocol.Order, grant sizing.Grant) simulate.Behaviour {
			behaviour := run.behave(order)
			if order.Attempt.Number == 0 {
				r.noteDeadline(grant.Deadline, behaviour)
			}
			return behaviour
		}
		var forecasts []forecastAt
		cluster.Watch = func(wf *v1alpha1.Workflow, _ *plan.Next, elapsed time.Duration) {
			forecasts = append(forecasts, forecastAt{elapsed, wf.Status.Forecast})
		}
		result, err := cluster.Run(run.spec)
		if err != nil {
			return r, err
		}
		if result.Status.Phase != v1alpha1.PhaseSucceeded {
			return r, fmt.Errorf("a run ended with %+v", result.Status.Conditions)
		}
		// The first run has no history, and says so in place of a full forecast.
		if i > 0 {
			r.noteForecast(forecasts, result)
		}
	}
	return r, nil
}

func (r *replayed) noteDeadline(deadline int64, behaviour simulate.Behaviour) {
	r.tasks++
	if deadline == 0 {
		return
	}
	needed := behaviour.Wait.Seconds() + float64(behaviour.Report.RuntimeMillis)/1000
	r.withDeadline++
	r.caught, r.deadlines = append(r.caught, float64(deadline)/needed), append(r.deadlines, float64(deadline))
	if needed > float64(deadline) {
		r.stopped++
	}
}

// noteForecast scores what the status said when half of the run's time had passed. No forecast is an error of 100%.
func (r *replayed) noteForecast(forecasts []forecastAt, result simulate.Result) {
	half := result.Makespan / 2
	forecast := forecasts[slices.IndexFunc(forecasts, func(f forecastAt) bool { return f.elapsed > half })-1].forecast
	miss := result.Makespan.Seconds()
	if end := result.Status.FinishTime.Time; forecast != nil {
		miss = math.Abs(forecast.FinishTime.Sub(end).Seconds())
		if !end.After(forecast.LatestFinishTime.Time) {
			r.withinLatest++
		}
	}
	r.ofRun, r.ofRest = append(r.ofRun, miss/result.Makespan.Seconds()), append(r.ofRest, miss/half.Seconds())
}
