package estimator

import (
	"fmt"
	"testing"
)

// fullObservation measures every target, as a cluster at its busiest would.
func (c *syntheticCluster) fullObservation(i int) Observation {
	o := Observation{Task: sizedTask(float64(int(testGi * c.noise(1))))}
	o.Run, o.User, o.Parameters = fmt.Sprintf("run-%036d", i/50), "default", fmt.Sprintf("%016d", i/200%3)
	o.Submitted, o.Declared[Memory] = float64(1_700_000_000+100*i), 8*testGi
	for target := range NumTargets {
		value := (1 + o.InputBytes/testGi) * c.noise(0.1)
		if target.inBytes() {
			value = float64(int(value * testGi))
		}
		o.Measures[target] = Exactly(value)
	}
	o.Granted[Memory], o.Granted[CPU] = 8*testGi, 1.1
	return o
}

func busyCluster(history int) *syntheticCluster {
	c := newSyntheticCluster(Settings{})
	for i := range history {
		c.Observe(c.fullObservation(i))
	}
	return c
}

func BenchmarkProfile(b *testing.B) {
	for _, history := range []int{500, 10_000} {
		c, tasks := busyCluster(history), make([]Task, 64)
		for i := range tasks {
			tasks[i] = c.fullObservation(history).Task
		}
		b.Run(fmt.Sprint("estimate after ", history), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				c.ask(tasks[i%len(tasks)], Memory)
			}
		})
		b.Run(fmt.Sprint("store and load after ", history), func(b *testing.B) {
			for b.Loop() {
				restarted(b, &c.Profile)
			}
		})
		b.Run(fmt.Sprint("observe eight targets after ", history), func(b *testing.B) {
			for i := history; b.Loop(); i++ {
				c.Observe(c.fullObservation(i))
			}
		})
	}
}
