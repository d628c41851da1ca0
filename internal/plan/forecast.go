package plan

import (
	"time"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/sizing"
)

// timeline is how long from now until each task, and the whole run, will have finished.
type timeline struct {
	ends  []span
	total span
}

// timeline takes the longer of the critical path and of all the work spread over the slots.
func (r *Run) timeline() timeline {
	line := timeline{ends: make([]span, len(r.tasks))}
	var work span
	slots := float64(r.parallelism())
	for i, t := range r.tasks {
		o := t.outlook
		var elapsed time.Duration
		for _, it := range t.items {
			if live := it.live(); len(live) > 0 {
				elapsed += min(live[0].Elapsed(r.seen.Now), sizing.Seconds(o.mean.likely))
			}
		}
		left := o.mean.plus(o.overhead).times(float64(o.remaining)).plus(span{-elapsed.Seconds(), -elapsed.Seconds()})
		for _, parent := range t.Parents() {
			line.ends[i] = line.ends[i].atLeast(line.ends[parent.Position])
		}
		line.ends[i] = line.ends[i].plus(left.times(1 / max(1, min(slots, float64(o.remaining)))))
		work, line.total = work.plus(left), line.total.atLeast(line.ends[i])
	}
	line.total = line.total.atLeast(work.times(1 / slots))
	return line
}

// forecast is nil while no remaining task has any history.
func (r *Run) forecast() *v1alpha1.Forecast {
	total := r.timeline().total
	if total.latest == 0 {
		return nil
	}
	forecast := &v1alpha1.Forecast{
		FinishTime:       *stamp(r.seen.Now.Add(sizing.Seconds(total.likely) + time.Second)),
		LatestFinishTime: *stamp(r.seen.Now.Add(sizing.Seconds(total.latest) + time.Second)),
	}
	for _, t := range r.tasks {
		if t.outlook.remaining > 0 && !t.outlook.hasHistory {
			forecast.TasksWithoutHistory++
		}
	}
	return forecast
}
