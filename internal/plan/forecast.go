package plan

import (
	"math"
	"time"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/estimator"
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
		for _, parent := range t.Parents() {
			line.ends[i] = line.ends[i].atLeast(line.ends[parent.Position])
		}
		left, slowest := r.workLeft(t)
		if t.outlook.remaining > r.parallelism() {
			// The slots stay full until about half of the slowest item is left.
			slowest = slowest.atLeast(left.times(1 / slots).plus(slowest.times(0.5)))
		}
		line.ends[i] = line.ends[i].plus(slowest)
		work, line.total = work.plus(left), line.total.atLeast(line.ends[i])
	}
	line.total = line.total.atLeast(work.times(1 / slots))
	return line
}

// workLeft returns the time that a task's remaining items still need, in sum and for the slowest.
func (r *Run) workLeft(t *task) (sum, slowest span) {
	o := t.outlook
	unstarted := o.remaining
	for _, it := range t.itemsInOrder() {
		live := it.live()
		if len(live) == 0 || live[0].Started.IsZero() {
			continue
		}
		length := o.mean
		if o.remaining <= r.parallelism() {
			length = t.delay(live[0].Note.Task(), estimator.Progress)
		}
		elapsed := live[0].Elapsed(r.seen.Now).Seconds()
		sum, slowest = sum.plus(length.after(elapsed)), slowest.atLeast(length.slowestOf(o.remaining).after(elapsed))
		unstarted--
	}
	if unstarted > 0 {
		sum = sum.plus(o.mean.plus(o.overhead).times(float64(unstarted)))
		slowest = slowest.atLeast(o.longest.slowestOf(min(unstarted, r.parallelism())).plus(o.overhead))
	}
	return sum, slowest
}

// slowestOf is the longest of n such times. Among ten, one is likely to reach the usual bound of 90%.
func (s span) slowestOf(n int) span {
	reach := (s.latest - s.likely) * min(1, math.Log10(float64(n)))
	return span{s.likely + reach, s.latest + reach}
}

// after is what is left of a time once some of it has passed. What is overdue is taken to be near its end.
func (s span) after(elapsed float64) span {
	const likelyOverrun, latestOverrun = 0.15, 1
	return span{s.likely - elapsed, s.latest - elapsed}.atLeast(span{likelyOverrun * elapsed, latestOverrun * min(elapsed, s.latest)})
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
