package estimator

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAHugeFanOutDoesNotEraseHistory(t *testing.T) {
	var s store
	var serial uint64
	add := func(input, peak float64, parameters string) {
		o := Observation{Task: sizedTask(input)}
		o.Parameters, o.Measures[Memory] = parameters, Exactly(peak)
		r := newRecord(o)
		r.serial, serial = serial, serial+1
		s = s.add(r)
	}
	for i := range 200 {
		add(testMi*math.Pow(2, float64(i)/20), testGi, "usual")
	}
	add(8*testMi, 50*testGi, "usual")
	add(8*testMi, testGi, "rare")
	for i := range 10_000 {
		add(8*testMi+float64(i), testGi, "usual")
	}

	if len(s) > storeCapacity {
		t.Errorf("the store holds %d records", len(s))
	}
	if newest := s[len(s)-keptRecent].serial; newest != serial-keptRecent {
		t.Errorf("the newest %d records start at %d of %d", keptRecent, newest, serial)
	}
	wanted := map[string]func(*record) bool{
		"the largest peak": func(r *record) bool { return r.values[Memory] == 50*testGi },
		"the rare variant": func(r *record) bool { return r.common.Parameters == "rare" },
	}
	for octave := range 10 {
		low := float64(int(testMi) << octave)
		wanted[fmt.Sprint("an input of about ", low)] = func(r *record) bool { return r.input >= low && r.input < 2*low }
	}
	for name, matches := range wanted {
		if !slices.ContainsFunc(s, matches) {
			t.Errorf("the store lost %s", name)
		}
	}
}

func TestObserveDropsWhatIsNotAnAmount(t *testing.T) {
	var p Profile
	o := Observation{Task: sizedTask(math.NaN())}
	o.Measures[Memory], o.Measures[CPU] = Exactly(math.Inf(1)), NoLessThan(-1)
	p.Observe(o)
	o.Measures[Runtime] = Exactly(3)
	p.Observe(o)

	want := Observation{Task: Task{Type: "align"}}
	want.Measures[Runtime] = Exactly(3)
	if diff := cmp.Diff([]Observation{want}, p.Observations()); diff != "" {
		t.Error(diff)
	}
}

func TestLongLabelsAreShortenedAndStayDistinct(t *testing.T) {
	long := strings.Repeat("é", 500)
	a, b := shortLabel(long+"a"), shortLabel(long+"b")
	if a == b || len(a) > maxLabelBytes || shortLabel(a) != a {
		t.Errorf("short labels are %q and %q", a, b)
	}
}

func TestACloneLearnsWhileTheOriginalIsRead(t *testing.T) {
	c := busyCluster(20)
	c.teach(sizedTask(testGi), Memory, NoLessThan(testGi))
	before := storedBytes(t, &c.Profile)
	var readers sync.WaitGroup
	for _, method := range slices.Repeat(profileMethods, 2) {
		readers.Go(func() {
			c.Rules(Memory, Settings{Method: method})
			c.Accuracy(Memory, Settings{Method: method})
			_, _ = c.MarshalBinary()
		})
	}
	clone := syntheticCluster{Profile: *c.Clone()}
	clone.teach(sizedTask(testGi), Memory, Exactly(2*testGi))
	readers.Wait()
	if !slices.Equal(before, storedBytes(t, &c.Profile)) || clone.Observed() != c.Observed()+1 {
		t.Error("the clone and the original are not separate")
	}
}
