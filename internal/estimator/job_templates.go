package estimator

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/stat"
)

// templateNames spares a replay from building a name for each job.
var templateNames = func() (names [numTemplates]string) {
	for t := range Template(numTemplates) {
		names[t] = t.String()
	}
	return names
}()

// weightedJobs is the method of Goyeneche et al., section 5.1.
type weightedJobs struct {
	history jobHistory
	global  TemplateLevels
	// levels are kept for each job name and user.
	levels jobTable[TemplateLevels]
}

func (m *weightedJobs) Submit(t *Task, _ float64) Job {
	all, owner := m.history.allPeers(t), jobKey(0).text(t.Type).text(t.User)
	guesses := all.firstSetMeans()
	job := Job{Ended: func(now, walltime float64) {
		m.global.credit(guesses, walltime)
		m.levels.at(owner).credit(guesses, walltime)
		m.history.addToAll(t, endedJob{now, walltime})
	}}
	levels := m.levels.find(owner)
	if levels == nil || *levels == (TemplateLevels{}) {
		levels = &m.global
	}
	if best, ok := levels.choose(&all); ok {
		job.Seconds, job.Rule = all[best].mean, templateNames[best]
	}
	return job
}

// dynamicJobs is the method of Smith, Foster and Taylor: of a set of templates,
// the one with the narrowest confidence interval gives the estimate.
//
// They search for the set over the whole log that they then predict. Here the
// search is repeated as the log goes on, over jobs that have ended.
type dynamicJobs struct {
	history jobHistory
	chosen  [numTemplates]bool
	// trials holds the jobs that ended since the last search.
	trials []*templateTrial
	spares spares[templateTrial]
	ended  int
}

// dynamicSearchJobs is how many jobs a search looks at, once that many have ended.
const dynamicSearchJobs = 2048

// templateTrial is what each template said about a job when it was submitted.
type templateTrial struct {
	mean, interval [numTemplates]float32
	walltime       float64
}

func (m *dynamicJobs) Submit(t *Task, _ float64) Job {
	all, trial := m.history.allPeers(t), m.spares.take()
	for template, p := range all {
		trial.mean[template], trial.interval[template] = float32(p.mean), float32(p.interval())
	}
	job := Job{Ended: func(now, walltime float64) {
		m.history.addToAll(t, endedJob{now, walltime})
		trial.walltime = walltime
		m.trials, m.ended = append(m.trials, trial), m.ended+1
		if len(m.trials) >= min(dynamicSearchJobs, m.ended/2) {
			m.chosen = searchTemplates(m.trials)
			m.trials, m.spares = m.trials[:0], append(m.spares, m.trials...)
		}
	}}
	if best, ok := all.narrowest(func(t Template) bool { return m.chosen[t] }); ok {
		job.Seconds, job.Rule = all[best].mean, templateNames[best]
	}
	return job
}

// searchTemplates is the greedy search. It starts from the empty template, and for
// one characteristic, then two and so on, adds the template that lowers the error most.
func searchTemplates(trials []*templateTrial) (chosen [numTemplates]bool) {
	chosen[0] = true
	winners := make([]Template, len(trials))
	for size := 1; size <= len(characteristicNames); size++ {
		var best Template
		var bestGain float64
		for t := range Template(numTemplates) {
			if bits.OnesCount8(uint8(t)) != size {
				continue
			}
			var gain float64
			for i, trial := range trials {
				if trial.interval[t] < trial.interval[winners[i]] {
					gain += trial.miss(winners[i]) - trial.miss(t)
				}
			}
			if gain > bestGain {
				best, bestGain = t, gain
			}
		}
		chosen[best] = true
		for i, trial := range trials {
			if trial.interval[best] < trial.interval[winners[i]] {
				winners[i] = best
			}
		}
	}
	return chosen
}

func (t *templateTrial) miss(template Template) float64 {
	return math.Abs(float64(t.mean[template]) - t.walltime)
}

// gibbonsJobs has the five templates of Table 1 in Goyeneche et al., tried from
// the most specific. Three take the mean of a size class, in powers of two, and two a
// line through the classes' means. A job's age is zero when it is submitted, so
// that characteristic excludes no job.
type gibbonsJobs struct {
	history jobHistory
}

var gibbonsTemplates = [...]Template{byType | byUser, byType, 0}

const gibbonsSizeClasses = 32

func (m *gibbonsJobs) Submit(t *Task, _ float64) Job {
	class := jobKey(min(bits.Len64(uint64(t.Cores)), gibbonsSizeClasses-1))
	all, keys := templateKeysOf(t), [len(gibbonsTemplates)]jobKey{}
	for i, template := range gibbonsTemplates {
		keys[i] = all[template]
	}
	job := Job{Ended: func(now, walltime float64) {
		for _, key := range keys {
			if key != 0 {
				m.history.add(key.with(class), endedJob{now, walltime})
			}
		}
	}}
	for i, template := range gibbonsTemplates {
		if keys[i] == 0 {
			continue
		}
		if p := m.history.peersOf(keys[i].with(class)); p.count > 0 {
			job.Seconds, job.Rule = p.mean, templateNames[template|byCores]
			break
		}
		if seconds := m.regress(keys[i], class); template != 0 && seconds > 0 {
			job.Seconds, job.Rule = seconds, templateNames[template]
			break
		}
	}
	return job
}

// regress fits a line to the mean walltimes of a group's size classes, each weighted
// by its jobs. It returns zero where there are fewer than two.
func (m *gibbonsJobs) regress(group, class jobKey) float64 {
	var sizes, means, weights []float64
	for other := range jobKey(gibbonsSizeClasses) {
		if p := m.history.peersOf(group.with(other)); p.count > 0 {
			sizes, means, weights = append(sizes, math.Exp2(float64(other))), append(means, p.mean), append(weights, p.weight)
		}
	}
	if len(sizes) < 2 {
		return 0
	}
	intercept, slope := stat.LinearRegression(sizes, means, weights, false)
	return intercept + slope*math.Exp2(float64(class))
}
