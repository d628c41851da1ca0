package plan

import (
	"math"
	"time"

	"gonum.org/v1/gonum/stat/distuv"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/sizing"
)

// latestQuantile is the share of items that end by their latest time.
const latestQuantile = 0.9

// timeline is how long from now until each task, and the whole run, will have finished.
type timeline struct {
	ends  []span
	total span
}

// timeline takes the longer of the critical path and of all the work spread over the slots.
func (r oracle) timeline() timeline {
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
func (r oracle) workLeft(t *task) (sum, slowest span) {
	o := t.outlook
	if o.remaining > r.parallelism() {
		o.mean = o.mean.average()
	}
	unstarted := o.remaining
	// Items differ in size and in age, so only some have a chance of being the slowest.
	rivals := int(math.Sqrt(float64(min(o.remaining, r.parallelism()))))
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
		sum, slowest = sum.plus(length.left(elapsed, 1)), slowest.atLeast(length.left(elapsed, rivals))
		unstarted--
	}
	if unstarted > 0 {
		sum = sum.plus(o.mean.plus(o.overhead).times(float64(unstarted)))
		slowest = slowest.atLeast(o.longest.left(0, rivals).plus(o.overhead))
	}
	return sum, slowest
}

// sigma takes an item's time to be log-normal, with s as its median and its 90% quantile.
func (s span) sigma() float64 {
	const least = 0.02
	return max(least, math.Log(s.latest/s.likely)/distuv.UnitNormal.Quantile(latestQuantile))
}

// average is what each of many items adds to their sum, which the long ones lift above the median.
func (s span) average() span {
	if s.likely <= 0 {
		return s
	}
	sigma := min(s.sigma(), 1)
	return span{s.likely * math.Exp(sigma*sigma/2), s.latest}
}

// left is the time that the slowest of n items still needs, when each has run for elapsed seconds.
func (s span) left(elapsed float64, n int) span {
	const minOverrun, maxOverrun, maxSlowest = 0.15, 0.5, 1.5
	if s.likely <= 0 {
		return span{}
	}
	length := distuv.LogNormal{Mu: math.Log(s.likely), Sigma: s.sigma()}
	// So far out in the tail that it has no weight left, an item is still not taken to be done.
	surviving := max(length.Survival(max(elapsed, math.SmallestNonzeroFloat64)), 1e-6)
	at := func(p float64) float64 {
		return max(length.Quantile(1-surviving*(1-math.Pow(p, 1/float64(n))))-elapsed, minOverrun*elapsed)
	}
	// A wide bound mostly tells how runs differ, and not how one run's items do. So its tail is kept out of the likely time.
	return span{min(at(0.5), max(maxOverrun*elapsed, maxSlowest*s.likely)), at(latestQuantile)}
}

// forecast is nil while no remaining task has any history.
func (r oracle) forecast() *v1alpha1.Forecast {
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

// reportForecast follows the passing of time, but writes for that alone only when the finish has moved noticeably.
func (r oracle) reportForecast(statusChanged bool) {
	const minInterval, looksPerRun = 15 * time.Second, 20
	before := r.status.Forecast
	r.status.Forecast = nil
	if r.status.Phase == v1alpha1.PhaseRunning && !r.spec.Suspend && r.stall == nil {
		r.status.Forecast = r.forecast()
	}
	if r.status.Forecast == nil {
		return
	}
	finish := r.status.Forecast.FinishTime.Time
	interval := max(minInterval, finish.Sub(r.status.StartTime.Time)/looksPerRun)
	r.due(r.seen.Now.Add(interval))
	if !statusChanged && before != nil && finish.Sub(before.FinishTime.Time).Abs() < interval/2 {
		r.status.Forecast = before
	}
}
