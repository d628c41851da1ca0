package estimator

import (
	"cmp"
	"slices"
)

// jobWitnesses is auto for walltimes. It calls a few dozen witnesses, mostly the user's own
// recent jobs, each of which names a walltime, and takes their weighted median. A witness's
// weight follows from how it resembles the new job, and what each kind of resemblance is
// worth is learned from the jobs that end: weighted templates, with weights for single jobs.
type jobWitnesses struct {
	users jobTable[jobUser]
	// shapes holds the latest jobs of a user, request and size; requests, those of a queue and request.
	shapes, requests jobTable[[]*pastJob]
	walltimes        runningMean
	jury             jury
	// lessons counts the jobs whose witnesses are kept until they end.
	lessons int
	spares  spares[[]witness]
	hearing hearing
}

// How many jobs of each sort are called as witnesses.
const (
	latestOfUser    = 32
	latestRescaled  = 16
	latestOfShape   = 16
	latestOfRequest = 8
)

// requestShares are the shares of its request at which a job is its own witness.
var requestShares = [...]float64{0.02, 0.15, 0.35, 0.6, 0.85, 1}

type jobUser struct {
	ended           []*pastJob
	submitted, open int
	lastSubmitted   float64
}

// pastJob is a job that was submitted earlier, or the one that is being estimated.
type pastJob struct {
	task *Task
	// number counts the user's jobs, and pause is the time since the one before.
	number                            int
	submitted, pause, ended, walltime float64
}

func (m *jobWitnesses) Submit(t *Task, now float64) Job {
	userKey, asked := jobKey(0).text(t.User), t.Declared[Runtime]
	user, shape := m.users.at(userKey), m.shapes.at(userKey.number(asked).number(t.Cores))
	request := m.requests.at(jobKey(0).text(t.Queue).number(asked))
	self := &pastJob{task: t, number: user.submitted, submitted: now}
	if user.submitted > 0 {
		self.pause = now - user.lastSubmitted
	}
	user.submitted, user.open, user.lastSubmitted = user.submitted+1, user.open+1, now

	h := &m.hearing
	h.open(self, user, *shape, cmp.Or(m.walltimes.mean, asked))
	h.callWitnesses(user, *shape, *request)
	var job Job
	var lesson *[]witness
	if witnesses := h.inOrder(); len(witnesses) > 0 {
		job.Seconds, job.Rule = m.jury.verdict(witnesses)
		if m.lessons < maxLessons {
			lesson, m.lessons = m.spares.take(), m.lessons+1
			*lesson = append((*lesson)[:0], witnesses...)
		}
	}
	crowd := user.open
	job.Ended = func(now, walltime float64) {
		self.ended, self.walltime, user.open = now, walltime, user.open-1
		user.ended = keepLast(user.ended, self, latestOfUser)
		*shape, *request = keepLast(*shape, self, latestOfShape), keepLast(*request, self, latestOfRequest)
		m.walltimes.add(walltime, 0)
		if lesson != nil {
			m.jury.learn(*lesson, walltime, m.walltimes.mean, crowd)
			m.spares, m.lessons = append(m.spares, lesson), m.lessons-1
		}
	}
	return job
}

func (h *hearing) callWitnesses(user *jobUser, shape, request []*pastJob) {
	asked := h.job.task.Declared[Runtime]
	for i, past := range user.ended {
		rank, pastAsked := len(user.ended)-i, past.task.Declared[Runtime]
		h.call(ownJob, past.walltime, past, rank)
		if rank <= latestRescaled && pastAsked != asked && pastAsked > 0 && asked > 0 {
			h.call(rescaledJob, past.walltime*asked/pastAsked, past, rank)
		}
	}
	for i, past := range shape {
		if !slices.Contains(user.ended, past) {
			h.call(ownJob, past.walltime, past, latestOfUser+len(shape)-i)
		}
	}
	for i, past := range request {
		h.call(anyonesJob, past.walltime, past, len(request)-i)
	}
	for i, share := range requestShares {
		if asked > 0 {
			h.call(ownRequest, share*asked, nil, i)
		}
	}
}
