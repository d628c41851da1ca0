package estimator

import (
	"fmt"
	"math"
	"testing"
)

// syntheticNoises are factors with light, heavy and rare upper tails.
var syntheticNoises = map[string]func(c *syntheticCluster) float64{
	"log-normal": func(c *syntheticCluster) float64 { return c.noise(0.2) },
	"pareto":     func(c *syntheticCluster) float64 { return math.Pow(1-c.random.Float64(), -0.25) },
	"spikes": func(c *syntheticCluster) float64 {
		if c.random.Float64() < 0.02 {
			return 3 * c.noise(0.1)
		}
		return c.noise(0.02)
	},
}

// atMostMissed is the expected count of a binomial plus three standard deviations.
func atMostMissed(share float64, n int) float64 {
	return share*float64(n) + 3*math.Sqrt(share*float64(n))
}

func TestSharesOfMissesAreHonouredAndReported(t *testing.T) {
	const warm, tasks = 100, 2000
	shares := []float64{0.001, 0.01, 0.05}
	for name, noise := range syntheticNoises {
		t.Run(name, func(t *testing.T) {
			c := newSyntheticCluster(Settings{})
			var failed, late [3]float64
			var errors, total float64
			for i := range warm + tasks {
				task := sizedTask(testGi * c.noise(0.7))
				memory, runtime := (testGi+task.InputBytes)*noise(c), task.InputBytes/testMi*noise(c)
				for j := 0; j < len(shares) && i >= warm; j++ {
					c.settings = Settings{FailureShare: shares[j], Quantile: 1 - shares[j]}
					if memory > c.ask(task, Memory).Ladder[0] {
						failed[j]++
					}
					e := c.ask(task, Runtime)
					if runtime > e.Upper {
						late[j]++
					}
					errors, total = errors+math.Abs(e.Point-runtime), total+runtime
				}
				o := Observation{Task: task}
				o.Measures[Memory], o.Measures[Runtime] = Exactly(memory), Exactly(runtime)
				c.Observe(o)
			}
			for j, share := range shares {
				checkBetween(t, fmt.Sprint("failures at ", share), failed[j], 0, atMostMissed(share, tasks))
				checkBetween(t, fmt.Sprint("late tasks at ", share), late[j], 0, atMostMissed(share, tasks))
			}
			checkBetween(t, "share of late tasks at 5%", late[2]/tasks, 0.025, 0.06)
			reported := c.Accuracy(Runtime, c.settings)
			checkBetween(t, "reported less measured coverage", reported.Covered-(1-late[2]/tasks), -0.005, 0.005)
			checkBetween(t, "reported over measured error", reported.Error/(errors/total), 0.9, 1.1)
			checkBetween(t, "reported less measured fits", c.Accuracy(Memory, c.settings).Covered-(1-failed[2]/tasks), -0.005, 0.005)
		})
	}
}

func TestEstimatesDoNotDependOnScale(t *testing.T) {
	history := func(bytes, seconds float64) *syntheticCluster {
		c := newSyntheticCluster(Settings{TypicalUse: 500 * bytes * seconds})
		for i := range 450 {
			input := c.noise(1)
			o := Observation{Task: sizedTask(input * bytes)}
			o.Submitted = float64(i+1) * seconds
			o.Measures[Memory] = Exactly((2 + math.Sqrt(input)) * c.noise(0.05) * bytes)
			o.Measures[Runtime] = Exactly(5 * input * c.noise(0.2) * seconds)
			c.Observe(o)
		}
		return c
	}
	small, large := history(testMi, 1), history(100*testMi, 100)
	for _, input := range []float64{0.01, 0.5, 2, 300} {
		a, b := sizedTask(input*testMi), sizedTask(100*input*testMi)
		checkBetween(t, "ratio of guesses", large.ask(b, Memory).Point/small.ask(a, Memory).Point, 99.999, 100.001)
		// A small task's margin is a larger share of it.
		checkBetween(t, "ratio of grants", large.ask(b, Memory).Ladder[0]/small.ask(a, Memory).Ladder[0], 60, 100)
		checkBetween(t, "ratio of bounds", large.ask(b, Runtime).Upper/small.ask(a, Runtime).Upper, 99.999, 100.001)
	}
}

func TestAccuracyIgnoresTasksThatEndedMeanwhile(t *testing.T) {
	// Sixty tasks start together, so they end in order of runtime. Each is close to the
	// one before it, but only the earlier run, of one-second tasks, was there to go by.
	c := newSyntheticCluster(Settings{})
	task := Task{Type: "download", Run: "first"}
	c.teach(task, Runtime, Exactly(1))
	task.Run, task.Submitted = "second", 1000
	for i := range 60 {
		c.teach(task, Runtime, Exactly(float64(100+i)))
	}
	got := c.Accuracy(Runtime, Settings{})
	checkBetween(t, "scored", float64(got.Scored), 60, 60)
	checkBetween(t, "error", got.Error, 0.99, 1)
}
