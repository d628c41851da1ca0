package estimator

import (
	"fmt"
	"math"
)

// JobMethod estimates the walltimes of one batch system's jobs, as they are submitted.
type JobMethod interface {
	// Submit estimates a job at a moment, in seconds. The method keeps t, which must not change.
	Submit(t *Task, now float64) Job
}

// Job is an estimate of a walltime, and the way to tell its method what happened next.
// All moments must be given to a method in order.
type Job struct {
	// Seconds is the estimate. It is set if Rule is.
	Seconds float64
	// Rule names the template or the kind of evidence that gave the estimate.
	Rule string
	// Started is nil for a method that does not look at running jobs.
	Started func(now float64)
	Ended   func(now, walltime float64)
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

// keepLast appends an item, and drops the oldest if that makes more than limit.
func keepLast[T any](items []T, item T, limit int) []T {
	if len(items) == limit {
		items = append(items[:0], items[1:]...)
	}
	return append(items, item)
}

// jobKey is a hash of characteristics, by FNV-1a with a final mix. It is the
// same in every run, and at 64 bits two groups of jobs will not share one.
type jobKey uint64

func (k jobKey) text(s string) jobKey {
	for i := range len(s) {
		k = (k ^ jobKey(s[i])) * 0x100000001b3
	}
	return k.with(jobKey(len(s)))
}

func (k jobKey) number(x float64) jobKey { return k.with(jobKey(math.Float64bits(x))) }

func (k jobKey) with(other jobKey) jobKey {
	k = (k + 1) * 0x9e3779b97f4a7c15
	k = (k ^ k>>32 ^ other) * 0xbf58476d1ce4e5b9
	return k ^ k>>29
}

// jobTableGeneration is how many other keys must be used before a jobTable forgets one.
const jobTableGeneration = 1 << 16

// jobTable is a map of bounded size that forgets the keys that went unused the longest.
type jobTable[V any] struct {
	current, previous map[jobKey]*V
}

// find returns nil for a key that is not held.
func (t *jobTable[V]) find(key jobKey) *V {
	if value := t.current[key]; value != nil {
		return value
	}
	return t.previous[key]
}

// at returns a key's value, which starts as zero, and counts the key as used.
func (t *jobTable[V]) at(key jobKey) *V {
	if value := t.current[key]; value != nil {
		return value
	}
	value := t.previous[key]
	if value == nil {
		value = new(V)
	}
	if t.current == nil || len(t.current) == jobTableGeneration {
		t.current, t.previous = map[jobKey]*V{}, t.current
	}
	t.current[key] = value
	return value
}
