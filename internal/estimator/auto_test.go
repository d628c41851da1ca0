package estimator

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

const (
	testMi = 1 << 20
	testGi = 1 << 30
)

// syntheticCluster runs synthetic tasks one at a time, as the operator would.
type syntheticCluster struct {
	Profile
	settings Settings
	random   *rand.Rand
}

func newSyntheticCluster(s Settings) *syntheticCluster {
	return &syntheticCluster{settings: s, random: rand.New(rand.NewPCG(1, 2))}
}

// noise returns a log-normal factor.
func (c *syntheticCluster) noise(sigma float64) float64 {
	return math.Exp(sigma * c.random.NormFloat64())
}

func sizedTask(input float64) Task {
	return Task{Type: "align", InputBytes: input, InputKnown: true}
}

func (c *syntheticCluster) teach(task Task, target Target, m Measure) {
	o := Observation{Task: task}
	o.Measures[target] = m
	c.Observe(o)
}

func (c *syntheticCluster) ask(task Task, target Target) Estimate {
	e, _ := c.Estimate(task, target, c.settings)
	return e
}

// run climbs the memory ladder until the task fits, and returns the grants that it tried.
// The first task of all is given 4Gi.
func (c *syntheticCluster) run(task Task, use func(grant float64) float64) []float64 {
	ladder := c.ask(task, Memory).Ladder
	if ladder == nil {
		ladder = []float64{4 * testGi}
	}
	for i := 0; ; i++ {
		if i == len(ladder) {
			ladder = append(ladder, 2*ladder[i-1])
		}
		o, peak := Observation{Task: task}, use(ladder[i])
		o.Granted[Memory], o.Measures[Memory] = ladder[i], NoLessThan(ladder[i])
		if peak <= ladder[i] {
			o.Measures[Memory] = Exactly(peak)
			c.Observe(o)
			return ladder[:i+1]
		}
		c.Observe(o)
	}
}

// runMany runs n tasks, and returns how many failed once and the mean of first grant over need.
func (c *syntheticCluster) runMany(n int, next func() (Task, float64)) (failed int, margin float64) {
	for range n {
		task, need := next()
		grants := c.run(task, func(float64) float64 { return need })
		failed, margin = failed+min(len(grants)-1, 1), margin+grants[0]/need/float64(n)
	}
	return failed, margin
}

func (c *syntheticCluster) steady(task Task, need float64) func() (Task, float64) {
	return func() (Task, float64) { return task, need * c.noise(0.01) }
}

func checkBetween(t *testing.T, name string, got, low, high float64) {
	t.Helper()
	if !(got >= low && got <= high) {
		t.Errorf("%s = %.4g, want %.4g to %.4g", name, got, low, high)
	}
}

func TestAutoStartsWideAndTightensWithinOneRun(t *testing.T) {
	c, task := newSyntheticCluster(Settings{}), sizedTask(testGi)
	if _, ok := c.Estimate(task, Memory, Settings{}); ok {
		t.Error("an empty Profile gave an estimate")
	}
	// These are the margins that docs/estimates.md states.
	margins := map[int]float64{1: 2, 2: 1.6, 3: 1.4, 4: 1.25, 5: 1.055, 10: 1.044, 20: 1.035, 100: 1.021}
	for n := 1; n <= 100; n++ {
		c.teach(task, Memory, Exactly(testGi))
		if want, ok := margins[n]; ok {
			checkBetween(t, fmt.Sprint("margin after ", n), c.ask(task, Memory).Ladder[0]/testGi, want-0.001, want+0.001)
		}
	}
}

func TestAutoMeetsAnInputTenTimesLarger(t *testing.T) {
	for name, need := range map[string]func(input float64) float64{
		"proportional": func(input float64) float64 { return 3 * input },
		"with a base":  func(input float64) float64 { return 2*testGi + input },
		"constant":     func(float64) float64 { return 2 * testGi },
	} {
		t.Run(name, func(t *testing.T) {
			c := newSyntheticCluster(Settings{})
			c.runMany(40, func() (Task, float64) {
				input := testGi * (0.2 + 0.8*c.random.Float64())
				return sizedTask(input), need(input) * c.noise(0.01)
			})
			e := c.ask(sizedTask(10*testGi), Memory)
			checkBetween(t, "first grant over need", e.Ladder[0]/need(10*testGi), 1, 3)
			if !e.Extrapolated || c.ask(sizedTask(testGi), Memory).Extrapolated {
				t.Error("only the larger input should count as extrapolated")
			}
		})
	}
}

func TestAutoAdaptsWhenTheNeedDoubles(t *testing.T) {
	for name, parameters := range map[string]string{"with a new image": "new", "unannounced": "old"} {
		t.Run(name, func(t *testing.T) {
			c, task := newSyntheticCluster(Settings{}), sizedTask(testGi)
			task.Parameters = "old"
			c.runMany(300, c.steady(task, testGi))
			task.Parameters = parameters
			failed, _ := c.runMany(30, c.steady(task, 2*testGi))
			checkBetween(t, "failures", float64(failed), 1, 3)
			_, margin := c.runMany(50, c.steady(task, 2*testGi))
			checkBetween(t, "margin afterwards", margin, 1, 1.3)
		})
	}
}

func TestAutoCoversTwoModes(t *testing.T) {
	c := newSyntheticCluster(Settings{})
	modes := func() (Task, float64) {
		return sizedTask(testGi), []float64{testGi, testGi, 2 * testGi}[c.random.IntN(3)] * c.noise(0.01)
	}
	c.runMany(30, modes)
	failed, _ := c.runMany(300, modes)
	checkBetween(t, "failures", float64(failed), 0, 6)
	checkBetween(t, "first grant in Gi", c.ask(sizedTask(testGi), Memory).Ladder[0]/testGi, 2, 2.3)
}

func TestNoGrantPlansForATaskToDie(t *testing.T) {
	c := newSyntheticCluster(Settings{})
	for range 300 {
		c.teach(sizedTask(testGi), Memory, Exactly([]float64{10 * testMi, 10 * testMi, 10 * testMi, testGi}[c.random.IntN(4)]))
	}
	checkBetween(t, "first grant in Gi", c.ask(sizedTask(testGi), Memory).Ladder[0]/testGi, 1, 1.2)
}

func TestAutoIsNotRuledByOneOutlier(t *testing.T) {
	c, task := newSyntheticCluster(Settings{}), sizedTask(testGi)
	c.runMany(60, c.steady(task, testGi))
	c.runMany(1, c.steady(task, 20*testGi))
	failed, margin := c.runMany(60, c.steady(task, testGi))
	checkBetween(t, "failures", float64(failed), 0, 1)
	checkBetween(t, "margin", margin, 1, 1.4)
	checkBetween(t, "point in Gi", c.ask(task, Memory).Point/testGi, 0.98, 1.02)
}

func TestKillsAreLowerBounds(t *testing.T) {
	for _, method := range profileMethods {
		t.Run(string(method), func(t *testing.T) {
			c, task := newSyntheticCluster(Settings{Method: method}), sizedTask(testGi)
			for range 10 {
				c.teach(task, Memory, Exactly(testGi*c.noise(0.01)))
			}
			before := c.ask(task, Memory)
			for range 20 {
				c.teach(task, Memory, NoLessThan(testGi/10))
			}
			after := c.ask(task, Memory)
			checkBetween(t, "point after small kills", after.Point/before.Point, 0.99, 1.01)
			checkBetween(t, "grant after small kills", after.Ladder[0]/before.Ladder[0], 0.99, 1.01)
			for range 3 {
				c.teach(task, Memory, NoLessThan(2*testGi))
			}
			checkBetween(t, "grant after large kills in Gi", c.ask(task, Memory).Ladder[0]/testGi, 2, 8)
		})
	}
}

func TestAProgramThatFollowsItsGrantConverges(t *testing.T) {
	for _, method := range profileMethods {
		for _, share := range []float64{0.5, 0.8, 0.9, 0.98} {
			t.Run(fmt.Sprint(method, " using ", share), func(t *testing.T) {
				c := newSyntheticCluster(Settings{Method: method})
				var grant float64
				var failed int
				for range 300 {
					grants := c.run(sizedTask(testGi*c.noise(0.2)), func(grant float64) float64 {
						return max(testGi, share*grant*(1-0.02*c.random.Float64()))
					})
					grant, failed = grants[0], failed+len(grants)-1
				}
				checkBetween(t, "last grant in Gi", grant/testGi, 1, 6.5)
				checkBetween(t, "failures", float64(failed), 0, 3)
			})
		}
	}
}

func TestCPURequestsFollowTypicalUseAndStarvation(t *testing.T) {
	c, task := newSyntheticCluster(Settings{}), sizedTask(testGi)
	for i := range 100 {
		c.teach(task, CPU, Exactly([]float64{1, 1, 1, 1, 4}[i%5]*c.noise(0.02)))
	}
	request := c.ask(task, CPU).Ladder[0]
	checkBetween(t, "request", request, 0.95, 1.1)
	for range 60 {
		c.teach(task, CPU, NoLessThan(request))
	}
	checkBetween(t, "request after starving", c.ask(task, CPU).Ladder[0], 1.2, 5)
}

func TestVariantsWithoutInputSizesAreKeptApart(t *testing.T) {
	for _, method := range []Method{Auto, WeightedTemplates} {
		t.Run(string(method), func(t *testing.T) {
			c := newSyntheticCluster(Settings{Method: method})
			needs := map[string]float64{"fast": testGi, "thorough": 6 * testGi}
			c.runMany(200, func() (Task, float64) {
				task := Task{Type: "search", User: fmt.Sprint(c.random.IntN(3)), Parameters: []string{"fast", "thorough"}[c.random.IntN(2)]}
				return task, needs[task.Parameters] * c.noise(0.02)
			})
			for parameters, need := range needs {
				e := c.ask(Task{Type: "search", User: "1", Parameters: parameters}, Memory)
				checkBetween(t, parameters+" point", e.Point/need, 0.97, 1.03)
				checkBetween(t, parameters+" grant", e.Ladder[0]/need, 1.02, 1.3)
			}
			var withParameters, total float64
			for _, w := range c.TemplateWeights(Memory) {
				total += float64(w.Level)
				if strings.Contains(w.Template.String(), "parameters") {
					withParameters += float64(w.Level)
				}
			}
			checkBetween(t, "weight of templates with parameters", withParameters/total, 0.9, 1.001)
		})
	}
}

func TestSmallTasksGetWiderMarginsThanLargeOnes(t *testing.T) {
	c, task := newSyntheticCluster(Settings{}), sizedTask(testGi)
	for range 30 {
		o := Observation{Task: task}
		o.Measures[Memory], o.Measures[Runtime] = Exactly(testGi*c.noise(0.02)), Exactly(60)
		c.Observe(o)
	}
	own := TypicalUse(func(yield func(*Profile) bool) { yield(&c.Profile) })
	checkBetween(t, "typical use in Gi-minutes", own/testGi/60, 0.98, 1.02)
	c.settings.TypicalUse = own / 10
	checkBetween(t, "margin among smaller tasks", c.ask(task, Memory).Ladder[0]/testGi, 1.02, 1.2)
	c.settings.TypicalUse = own * 1000
	checkBetween(t, "margin among larger tasks", c.ask(task, Memory).Ladder[0]/testGi, 1.15, 1.4)
}
