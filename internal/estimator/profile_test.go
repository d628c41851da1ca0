package estimator

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

var profileMethods = []Method{Auto, RegressionTree, WeightedTemplates}

func anyAmount() *rapid.Generator[float64] {
	return rapid.OneOf(
		rapid.Float64Range(1, 1000),
		rapid.SampledFrom([]float64{0, 5, 5, 1e-300, 1e-30, 1e30, 1e300, -1, math.NaN(), math.Inf(1)}),
	)
}

func anyTask() *rapid.Generator[Task] {
	label := rapid.SampledFrom([]string{"", "a", "b", string(bytes.Repeat([]byte("é"), 99))})
	return rapid.Custom(func(t *rapid.T) Task {
		return Task{
			Type: "sort", Run: label.Draw(t, "run"), Parameters: label.Draw(t, "parameters"), Site: label.Draw(t, "site"),
			Submitted: anyAmount().Draw(t, "submitted"), SharedBytes: anyAmount().Draw(t, "shared"),
			InputBytes: anyAmount().Draw(t, "input"), InputKnown: rapid.Bool().Draw(t, "known"),
		}
	})
}

func anyObservation() *rapid.Generator[Observation] {
	return rapid.Custom(func(t *rapid.T) Observation {
		o := Observation{Task: anyTask().Draw(t, "task")}
		for _, target := range []Target{Runtime, Memory, CPU, Disk} {
			o.Measures[target] = Measure{anyAmount().Draw(t, "value"), Certainty(rapid.IntRange(0, 3).Draw(t, "certainty"))}
			o.Granted[target] = anyAmount().Draw(t, "granted")
		}
		return o
	})
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func storedBytes(t failer, p *Profile) []byte {
	t.Helper()
	data, err := p.MarshalBinary()
	if err != nil {
		t.Fatalf("MarshalBinary: %v", err)
	}
	return data
}

func restarted(t failer, p *Profile) *Profile {
	t.Helper()
	var loaded Profile
	if err := loaded.UnmarshalBinary(storedBytes(t, p)); err != nil {
		t.Fatalf("UnmarshalBinary: %v", err)
	}
	return &loaded
}

func checkUsable(t failer, e Estimate, target Target) {
	t.Helper()
	for _, v := range append([]float64{e.Point, e.Upper}, e.Ladder...) {
		if !(v >= 0) || math.IsInf(v, 0) {
			t.Fatalf("%s: estimate %+v holds %g", target, e, v)
		}
	}
	rises := slices.IsSorted(e.Ladder) && len(slices.Compact(slices.Clone(e.Ladder))) == len(e.Ladder)
	if e.Upper < e.Point || !rises || target.hasLadder() != (len(e.Ladder) > 0) || target.hasLadder() && e.Ladder[0] == 0 {
		t.Fatalf("%s: estimate %+v is out of order", target, e)
	}
}

func TestAnyHistoryGivesUsableEstimatesThatSurviveARestart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		steady, crashing := &Profile{}, &Profile{}
		for _, o := range rapid.SliceOfN(anyObservation(), 0, 30).Draw(t, "history") {
			steady.Observe(o)
			crashing = restarted(t, crashing)
			crashing.Observe(o)
		}
		if !bytes.Equal(storedBytes(t, steady), storedBytes(t, crashing)) {
			t.Fatal("restarts changed the stored bytes")
		}
		task := anyTask().Draw(t, "task")
		for _, method := range profileMethods {
			s := Settings{Method: method, FailureShare: rapid.SampledFrom([]float64{0, 0.01, 7, math.NaN()}).Draw(t, "share")}
			for target := range NumTargets {
				want, ok := steady.Estimate(task, target, s)
				got, _ := crashing.Estimate(task, target, s)
				if ok {
					checkUsable(t, want, target)
				}
				if diff := cmp.Diff(want, got); diff != "" {
					t.Fatalf("restarts changed the %s estimate of %s:\n%s", method, target, diff)
				}
			}
		}
	})
}
