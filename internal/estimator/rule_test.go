package estimator

import (
	"math"
	"testing"
)

func TestRulesInWords(t *testing.T) {
	low, high := math.Inf(-1), math.Inf(1)
	for _, c := range []struct {
		rule   Rule
		target Target
		want   string
	}{
		{Rule{From: 24 * testMi, To: high, Slope: 0.225}, Memory, "input > 24Mi: memory = 0.225 × input"},
		{Rule{From: low, To: 1536, Intercept: 300 * testMi}, Disk, "input ≤ 1.5Ki: disk = 300Mi"},
		{Rule{From: 0, To: testGi, Slope: 2, Intercept: -1000}, Output, "0B < input ≤ 1Gi: output = 2 × input - 1000B"},
		{Rule{From: low, To: high, Slope: 90.0 / testGi, Intercept: 1.5}, Runtime, "runtime = 90s per Gi of input + 1.5s"},
		{Rule{From: 4.761 * testGi, To: 4.762 * testGi}, Disk, "4.761Gi < input ≤ 4.762Gi: disk = 0"},
		{Rule{From: low, To: high, Intercept: 0.25}, CPU, "cpu = 0.25 cores"},
		{Rule{From: low, To: 0, Intercept: 0.00396}, CPU, "empty input: cpu = 3.96 millicores"},
	} {
		if got := c.rule.Describe(c.target); got != c.want {
			t.Errorf("Describe() = %q, want %q", got, c.want)
		}
	}
}

func TestEveryMethodNamesTheRuleThatGaveItsNumber(t *testing.T) {
	c := busyCluster(40)
	task := c.fullObservation(40).Task
	for _, method := range profileMethods {
		c.settings.Method = method
		for target := range NumTargets {
			e, name := c.ask(task, target), string(method)+" "+target.String()
			number := e.Point
			if target.hasLadder() {
				number = e.Ladder[0]
			}
			checkBetween(t, name+" rule over number", e.Rule.at(task.InputBytes)/number, 0.99999, 1.00001)
			checkBetween(t, name+" samples", float64(e.Rule.Samples), 1, 40)
			checkBetween(t, name+" scored", float64(c.Accuracy(target, c.settings).Scored), 10, 39)
			if e.Rule.Kind == "" {
				t.Errorf("%s: the rule has no kind", name)
			}
		}
	}
}

func TestRulesCoverEverySizeOnce(t *testing.T) {
	c := newSyntheticCluster(Settings{})
	need := func(input float64) float64 { return testGi * (1 + 4*min(1, math.Floor(input/(100*testMi)))) }
	for i := range 200 {
		input := testMi * []float64{1, 10, 1000}[i%3]
		c.teach(sizedTask(input), Output, Exactly(need(input)))
	}
	rules := c.Rules(Output, Settings{})
	if len(rules) != 2 || !math.IsInf(rules[0].From, -1) || rules[0].To != rules[1].From || !math.IsInf(rules[1].To, 1) {
		t.Fatalf("rules = %+v, want two that cover every size", rules)
	}
	checkBetween(t, "small output in Gi", rules[0].at(10*testMi)/testGi, 0.95, 1.05)
	checkBetween(t, "large output in Gi", rules[1].at(1000*testMi)/testGi, 4.9, 5.1)
}
