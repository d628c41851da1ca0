package estimator

import (
	"math"
	"strconv"
	"testing"
)

// jobScript runs jobs one after another, a second apart.
type jobScript struct {
	JobMethod
	now float64
}

func newJobScript(t testing.TB, method Method, s JobSettings) *jobScript {
	t.Helper()
	m, err := NewJobMethod(method, s)
	if err != nil {
		t.Fatal(err)
	}
	return &jobScript{JobMethod: m}
}

func (s *jobScript) run(task Task, walltimes ...float64) {
	for _, walltime := range walltimes {
		job := s.Submit(&task, s.now)
		s.now++
		job.Ended(s.now, walltime)
	}
}

func (s *jobScript) want(t *testing.T, task Task, seconds float64, rule string) {
	t.Helper()
	if got := s.Submit(&task, s.now); math.Abs(got.Seconds-seconds) > 1e-9 || got.Rule != rule {
		t.Errorf("got %g by %q, want %g by %q", got.Seconds, got.Rule, seconds, rule)
	}
}

func requesting(task Task, seconds float64) Task {
	task.Declared[Runtime] = seconds
	return task
}

// The wanted estimates in this file are worked by hand.

func TestLastTwoIsCappedByTheRequest(t *testing.T) {
	s, ann := newJobScript(t, LastTwoJobs, JobSettings{}), Task{User: "ann"}
	s.want(t, ann, 0, "")
	s.want(t, requesting(ann, 60), 60, "request")
	s.run(ann, 1000, 10, 30)
	s.run(Task{User: "bob"}, 500)
	s.want(t, requesting(ann, 60), 20, "user")
	s.want(t, requesting(ann, 15), 15, "request")
}

func TestWeightedTakesTheTemplateThatWasClosest(t *testing.T) {
	s := newJobScript(t, WeightedJobs, JobSettings{})
	s.run(Task{Type: "blast", User: "bob"}, 1000)
	s.run(Task{Type: "sort", User: "ann"}, 1)
	s.run(Task{Type: "blast", User: "ann"}, 100, 110, 120, 130)
	s.want(t, Task{Type: "blast", User: "ann"}, 115, "type+user")
	// A new pair has no levels and no jobs of its own.
	s.want(t, Task{Type: "sort", User: "eve"}, 1, "type")
}

func TestWeightedBreaksATieWithTheSecondSet(t *testing.T) {
	s := newJobScript(t, WeightedJobs, JobSettings{})
	fast, slow := Task{Type: "blast", User: "ann", Site: "fast"}, Task{Type: "blast", User: "ann", Site: "slow"}
	s.run(fast, 10, 11, 12)
	s.run(slow, 100, 110, 120)
	s.want(t, fast, 11, "type+site")
	s.want(t, slow, 110, "type+site")
}

func TestDefaultJobNamesAreMissing(t *testing.T) {
	s := newJobScript(t, WeightedJobs, JobSettings{})
	s.run(Task{Type: "STDIN", User: "ann"}, 10, 20)
	s.want(t, Task{Type: "STDIN", User: "bob"}, 0, "")
	s.want(t, Task{Type: "STDIN", User: "ann"}, 15, "user")
}

func TestAgeingAndTheMedian(t *testing.T) {
	for name, c := range map[string]struct {
		settings JobSettings
		want     float64
	}{
		"mean":        {JobSettings{}, 40},
		"median":      {JobSettings{Median: true}, 20},
		"aged mean":   {JobSettings{HalfLife: 1}, (10*0.25 + 20*0.5 + 90) / 1.75},
		"aged median": {JobSettings{HalfLife: 1, Median: true}, 90},
	} {
		t.Run(name, func(t *testing.T) {
			s := newJobScript(t, WeightedJobs, c.settings)
			s.run(Task{User: "ann"}, 10, 20, 90)
			s.want(t, Task{User: "ann"}, c.want, "user")
		})
	}
}

func TestDynamicFindsTheCharacteristicThatMatters(t *testing.T) {
	s := newJobScript(t, DynamicJobs, JobSettings{})
	for i := range 30 {
		user := strconv.Itoa(i % 3)
		s.run(Task{User: user, Queue: "short"}, 10)
		s.run(Task{User: user, Queue: "long"}, 1000)
	}
	s.want(t, Task{User: "new", Queue: "long"}, 1000, "queue")
	s.want(t, Task{User: "new", Queue: "new"}, 505, "all")
}

func TestGibbonsBacksOffThroughItsTemplates(t *testing.T) {
	s := newJobScript(t, GibbonsJobs, JobSettings{})
	s.run(Task{Type: "md", User: "ann", Cores: 2}, 100, 140)
	s.run(Task{Type: "md", User: "ann", Cores: 4}, 200)
	s.want(t, Task{Type: "md", User: "ann", Cores: 3}, 120, "type+user+cores")
	s.want(t, Task{Type: "md", User: "ann", Cores: 8}, 360, "type+user")
	s.want(t, Task{Type: "md", User: "bob", Cores: 4}, 200, "type+cores")
	s.want(t, Task{Type: "md", User: "bob", Cores: 8}, 360, "type")
	s.want(t, Task{Type: "new", User: "bob", Cores: 2}, 120, "cores")
	s.want(t, Task{Type: "new", User: "bob", Cores: 64}, 0, "")
}

// The wanted width is scipy.stats.t.ppf(0.975, 2) × std(ddof=1) × √(4/3).
func TestTemplateIntervalMatchesSciPy(t *testing.T) {
	var p, rest peers
	p.add(10)
	rest.add(12)
	rest.add(17)
	p.merge(rest)
	if got, want := p.interval(), 17.913371790; math.Abs(got-want) > 1e-6 {
		t.Errorf("got %g, want %g", got, want)
	}
}

func TestAutoNamesTheEvidenceBehindAWalltime(t *testing.T) {
	s := newJobScript(t, Auto, JobSettings{})
	md := requesting(Task{Type: "md", User: "ann", Cores: 4}, 1000)
	s.want(t, Task{User: "ann"}, 0, "")
	s.want(t, md, 475, "share of the request")
	s.run(md, 300, 300, 300, 300, 300, 300)
	s.want(t, md, 300, "user's earlier job")
}

func TestAutoLearnsThatWalltimesFollowRequests(t *testing.T) {
	s := newJobScript(t, Auto, JobSettings{})
	for i := range 300 {
		asked := 1000 + float64(i*7919%4001)
		s.run(requesting(Task{User: "ann"}, asked), asked/2)
	}
	s.want(t, requesting(Task{User: "ann"}, 3333), 1666.5, "user's earlier job, scaled to the request")
}

func TestJobTableForgetsOnlyWhatWentUnused(t *testing.T) {
	var table jobTable[int]
	*table.at(0), *table.at(1) = 7, 8
	for key := range jobKey(3 * jobTableGeneration) {
		table.at(key + 2)
		table.at(0)
	}
	if held := len(table.current) + len(table.previous); held > 2*jobTableGeneration || *table.at(0) != 7 || table.find(1) != nil {
		t.Errorf("%d keys are held; key 0 has %d, and key 1 %v", held, *table.at(0), table.find(1))
	}
}
