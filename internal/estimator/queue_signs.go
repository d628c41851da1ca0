package estimator

import "math"

// The groups of jobs that a job is compared with.
const (
	allJobs = iota
	usersJobs
	queuesJobs
	jobsOfSize
	jobsOfShape
	usersJobsOfShape
	numQueueGroups
)

// The signs that are read from each group.
const (
	workWaiting = iota
	workRunning
	standstill
	latestDelays
	usualDelays
	numGroupSigns
)

// The last two signs are the job's own expected runtime and the unit of time.
const numQueueSigns = numQueueGroups*numGroupSigns + 2

var queueSignNames = func() (names []string) {
	for _, group := range [numQueueGroups]string{"all", "user", "queue", "cores", "queue+cores+request", "user+cores+request"} {
		for _, sign := range [numGroupSigns]string{"work waiting", "work running", "standstill", "latest delays", "usual delays"} {
			names = append(names, sign+" ("+group+")")
		}
	}
	return append(names, "expected runtime", "mean delay")
}()

// queueKeys names a job's groups. Sizes are classed by powers of two, and shapes by powers of four.
func queueKeys(t *Task, firstRequest float64) [numQueueGroups]jobKey {
	const octaves = 24
	size := jobKey(octave(t.Cores, -octaves, octaves))
	length := jobKey(octave(t.Declared[Runtime]/firstRequest, -octaves, octaves))
	user, queue := jobKey(usersJobs).text(t.User), jobKey(queuesJobs).text(t.Queue).text(t.Site)
	return [...]jobKey{
		allJobs:          allJobs,
		usersJobs:        user,
		queuesJobs:       queue,
		jobsOfSize:       jobKey(jobsOfSize).with(size),
		jobsOfShape:      queue.with(size / 2).with(length / 2),
		usersJobsOfShape: user.with(size).number(t.Declared[Runtime]),
	}
}

// queueGroup is the state of a group of jobs, as sums, so that reading it costs the
// same however many are waiting.
type queueGroup struct {
	waiting, running int
	// Of the waiting jobs: their cores, their core-seconds, and the sum of the moments that they joined.
	coresWanted, work, joined float64
	// Of the running jobs: their cores, and the sum of cores times expected end.
	cores, ends float64
	// peak is the most cores that the group held lately. No log needs to say how large its machine is.
	peak float64
	// moved is when a job last left, or one joined while none was waiting.
	moved         float64
	latest, usual runningMean
}

func (g *queueGroup) join(t *Ticket) {
	if g.waiting == 0 {
		// This also clears the rounding errors in the sums.
		g.moved, g.coresWanted, g.work, g.joined = t.joined, 0, 0, 0
	}
	g.wait(t, 1)
}

func (g *queueGroup) wait(t *Ticket, change int) {
	g.waiting += change
	g.coresWanted += float64(change) * t.cores
	g.work += float64(change) * t.cores * t.expected
	g.joined += float64(change) * t.joined
}

func (g *queueGroup) leave(t *Ticket, delay Measure) {
	g.wait(t, -1)
	g.moved = t.left
	if delay.Certainty == Exact || delay.Value > g.usual.mean {
		g.latest.add(delay.Value, 0.3)
		g.usual.add(delay.Value, 0.02)
	}
}

func (g *queueGroup) run(t *Ticket, change int) {
	const peakDecay = 0.9995
	g.running += change
	g.cores += float64(change) * t.cores
	g.ends += float64(change) * t.cores * (t.left + t.expected)
	g.peak = max(g.peak*peakDecay, g.cores)
	if g.running == 0 {
		g.cores, g.ends = 0, 0
	}
}

func (g *queueGroup) meanAge(now float64) float64 {
	if g.waiting == 0 {
		return 0
	}
	return now - g.joined/float64(g.waiting)
}

func (g *queueGroup) signs(t *Ticket, now float64) (signs [numGroupSigns]float64) {
	// A group that has run little so far can still count on a tenth of the machine.
	capacity := max(g.peak, t.cores, t.groups[allJobs].peak/10)
	if g.waiting > 0 {
		signs[workWaiting], signs[standstill] = g.work/capacity, now-g.moved
	}
	if g.running > 0 {
		// Running jobs are in the way only when the group is nearly full.
		full := min(1, (g.cores+g.coresWanted+t.cores)/(capacity+1))
		signs[workRunning] = (g.ends/g.cores - now) * full * full * full * full
	}
	signs[latestDelays], signs[usualDelays] = g.latest.mean, g.usual.mean
	return signs
}

// numQueueContext counts the numbers that describe a job and the load that it meets.
const numQueueContext = 18

// queueLesson is all that the model saw of one job. Signs are in units of time.
type queueLesson struct {
	unit    float64
	signs   [numQueueSigns]float64
	context [numQueueContext]float64
	// counted says that the job's bound has been counted as kept or broken.
	counted bool
}

func (t *Ticket) read(unit, now float64) queueLesson {
	l := queueLesson{unit: unit}
	for i, g := range t.groups {
		for j, sign := range g.signs(t, now) {
			l.signs[i*numGroupSigns+j] = max(0, sign) / unit
		}
	}
	l.signs[numQueueSigns-2], l.signs[numQueueSigns-1] = t.expected/unit, 1

	all, user, queue := t.groups[allJobs], t.groups[usersJobs], t.groups[queuesJobs]
	capacity := max(all.peak, t.cores)
	room := max(0, capacity-all.cores) / t.cores
	// The divisors bring each number to a range of about one.
	logOf := func(x float64) float64 { return math.Log(x+0.02) / 3 }
	l.context = [...]float64{
		1,
		logOf(t.task.Declared[Runtime] / unit),
		1 + math.Log(t.cores/capacity)/3,
		2 * t.cores / capacity,
		oneIf(room >= 1),
		math.Log(room+0.1) / 3,
		math.Log1p(float64(all.waiting)) / 3,
		math.Log1p(float64(user.waiting)) / 2,
		math.Log1p(user.cores/t.cores) / 2,
		user.cores / max(user.peak, t.cores),
		queue.cores / max(queue.peak, t.cores),
		oneIf(t.groups[jobsOfSize].waiting > 0),
		oneIf(t.groups[jobsOfShape].waiting > 0),
		oneIf(t.groups[usersJobsOfShape].waiting > 0),
		oneIf(t.groups[usersJobsOfShape].usual.count == 0),
		logOf(l.signs[allJobs*numGroupSigns+workWaiting]),
		logOf(l.signs[usersJobs*numGroupSigns+workWaiting]),
		logOf(l.signs[usersJobsOfShape*numGroupSigns+latestDelays]),
	}
	return l
}
