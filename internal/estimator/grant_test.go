package estimator

import (
	"fmt"
	"math"
	"testing"
)

// declaring returns a task with an input, and a declared memory, both in Gi.
func declaring(input, memory float64) Task {
	task := sizedTask(input * testGi)
	task.Declared[Memory] = memory * testGi
	return task
}

// The needs are synthetic, so the right grant is known: it is judged as a multiple of the need.
func TestGrantsForLargerInputs(t *testing.T) {
	flat := func(float64) float64 { return 11 }
	levelling := func(input float64) float64 { return min(4+14*input, 11) }
	proportional := func(input float64) float64 { return 2 * input }
	for name, tc := range map[string]struct {
		need            func(input float64) float64
		input, declared float64
		low, high       float64
	}{
		"a flat need stays flat":                        {flat, 8, 17, 1, 1.1},
		"a need that has levelled off stays flat":       {levelling, 8, 17, 1, 1.1},
		"slow growth stays within what has sufficed":    {func(input float64) float64 { return 8 * math.Pow(input, 0.1) }, 200, 17, 1, 17 / 13.58},
		"growth in proportion passes the declared size": {proportional, 20, 17, 1, 1.5},
		"growth in proportion, between known inputs":    {proportional, 0.5, 17, 1, 1.25},
		"a trial says nothing of 1,000 times the input": {func(float64) float64 { return 0.1 }, 1000, 17, 170, 170.01},
	} {
		c := newSyntheticCluster(Settings{})
		for range 60 {
			input := 0.05 + 0.95*c.random.Float64()
			c.teach(declaring(input, tc.declared), Memory, Exactly(testGi*tc.need(input)*c.noise(0.002)))
		}
		checkBetween(t, name, c.ask(declaring(tc.input, tc.declared), Memory).Ladder[0]/testGi/tc.need(tc.input), tc.low-1e-9, tc.high)
	}
}

func TestGrantsFollowAChangedNeedWithinTenTasks(t *testing.T) {
	for _, factor := range []float64{0.5, 2} {
		for name, need := range map[string]func(input float64) float64{
			"flat":    func(float64) float64 { return 1 },
			"growing": func(input float64) float64 { return 0.5 + input },
		} {
			t.Run(fmt.Sprint(name, " times ", factor), func(t *testing.T) {
				c := newSyntheticCluster(Settings{})
				tasks := func(factor float64) func() (Task, float64) {
					return func() (Task, float64) {
						input := 0.5 + c.random.Float64()
						return declaring(input, 16), factor * testGi * need(input) * c.noise(0.02)
					}
				}
				c.runMany(300, tasks(1))
				c.runMany(10, tasks(factor))
				failed, margin := restartedCluster(t, c).runMany(30, tasks(factor))
				checkBetween(t, "failures", float64(failed), 0, 1)
				checkBetween(t, "margin", margin, 1, 1.35)
			})
		}
	}
}

func restartedCluster(t *testing.T, c *syntheticCluster) *syntheticCluster {
	t.Helper()
	c.Profile = *restarted(t, &c.Profile)
	return c
}

func TestATrialWithoutInputSizesIsNotAShift(t *testing.T) {
	c := newSyntheticCluster(Settings{})
	for i := range 60 {
		o, scale := Observation{}, 1.0
		if i >= 40 {
			scale = 0.1
		}
		o.Measures[Memory], o.Measures[Runtime] = Exactly(scale*testGi), Exactly(scale*600)
		c.Observe(o)
	}
	checkBetween(t, "first grant in Gi", c.ask(Task{}, Memory).Ladder[0]/testGi, 1, 1.2)
}

func TestOneFreakPeakWearsOff(t *testing.T) {
	for _, freak := range []float64{2, 5, 30} {
		c := newSyntheticCluster(Settings{})
		task := declaring(1, 36)
		c.runMany(30, c.steady(task, testGi))
		c.runMany(1, c.steady(task, freak*testGi))
		c.runMany(20, c.steady(task, testGi))
		checkBetween(t, fmt.Sprint("first grant in Gi after a peak of ", freak), c.ask(task, Memory).Ladder[0]/testGi, 1, 1.3)
	}
}

func TestATinyTypeBesideLargeOnesGetsATinyGrant(t *testing.T) {
	c := newSyntheticCluster(Settings{TypicalUse: 100 * testMi * 60})
	for n := 1; n <= 10; n++ {
		o := Observation{Task: declaring(0, 0.5)}
		o.Measures[Memory], o.Measures[Runtime] = Exactly(testMi), Exactly(0.003)
		c.Observe(o)
		checkBetween(t, fmt.Sprint("first grant in Mi after ", n), c.ask(o.Task, Memory).Ladder[0]/testMi, 1, 8)
	}
}

func TestRememberingGivesTheSameLadders(t *testing.T) {
	c, remembered := newSyntheticCluster(Settings{}), Profile{}
	for i := range 450 {
		o := c.fullObservation(i)
		for _, target := range []Target{Memory, CPU, Disk} {
			if got, _ := remembered.Ladder(o.Task, target, Settings{}); i%10 == 0 && fmt.Sprint(got.Ladder) != fmt.Sprint(c.ask(o.Task, target).Ladder) {
				t.Fatalf("task %d: the %s ladder is %v, want %v", i, target, got.Ladder, c.ask(o.Task, target).Ladder)
			}
		}
		c.Observe(o)
		remembered.Remember(o)
	}
}
