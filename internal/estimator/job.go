package estimator

import "fmt"

// JobMethod estimates the walltimes of one batch system's jobs, as they are submitted.
type JobMethod interface {
	// Submit estimates a job at a moment, in seconds. The method keeps t, which must not change.
	Submit(t *Task, now float64) Job
}

// Job is an estimate of a walltime, and the way to tell its method when the job has ended.
// All moments must be given to a method in order.
type Job struct {
	// Seconds is the estimate. It is set if Rule is.
	Seconds float64
	// Rule names the template or the kind of evidence that gave the estimate.
	Rule string
	// Ended takes a positive walltime.
	Ended func(now, walltime float64)
}

// JobSettings are the paper's future work, for weighted, dynamic and gibbons.
type JobSettings struct {
	// HalfLife is the age in seconds at which a job counts half. Zero turns ageing off.
	HalfLife float64
	// Median takes the median of a template's latest jobs in place of its mean.
	Median bool
}

// The methods for job logs, besides Auto.
const (
	WeightedJobs Method = "weighted"
	DynamicJobs  Method = "dynamic"
	GibbonsJobs  Method = "gibbons"
	LastTwoJobs  Method = "last-two"
)

// NewJobMethod returns a method that has seen no job yet.
func NewJobMethod(method Method, s JobSettings) (JobMethod, error) {
	history := jobHistory{settings: s}
	switch method {
	case Auto:
		return &jobWitnesses{jury: newJury()}, nil
	case WeightedJobs:
		return &weightedJobs{history: history}, nil
	case DynamicJobs:
		return &dynamicJobs{history: history, chosen: [numTemplates]bool{0: true}}, nil
	case GibbonsJobs:
		return &gibbonsJobs{history}, nil
	case LastTwoJobs:
		return &lastTwoJobs{}, nil
	}
	return nil, fmt.Errorf("%q is not a method for job logs", method)
}

// lastTwoJobs is the rule of Tsafrir, Etsion and Feitelson: the mean of the user's
// last two jobs, capped by the requested time.
type lastTwoJobs struct {
	users jobTable[[]float64]
}

func (m *lastTwoJobs) Submit(t *Task, _ float64) Job {
	user := jobKey(0).text(t.User)
	job := Job{Ended: func(_, walltime float64) {
		last := m.users.at(user)
		*last = keepLast(*last, walltime, 2)
	}}
	if last := *m.users.at(user); len(last) > 0 {
		job.Seconds, job.Rule = (last[0]+last[len(last)-1])/2, "user"
	}
	if asked := t.Declared[Runtime]; asked > 0 && (job.Rule == "" || asked < job.Seconds) {
		job.Seconds, job.Rule = asked, "request"
	}
	return job
}
