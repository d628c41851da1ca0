package sizing

import (
	"math/rand/v2"
	"testing"
)

// sizedShare runs 5,000 synthetic pods, ten at a time, and returns the share that were sized.
func sizedShare(seed uint64, failing func(sized bool, nth int) float64) float64 {
	const pods, atOnce = 5000, 10
	random, sizedPods := rand.New(rand.NewPCG(seed, 0)), 0
	var trust Trust
	for nth := 0; nth < pods; {
		fellBack := trust.Owed > 0
		sized := nth > 0 && !fellBack
		for range atOnce {
			outcome, blame := Succeeded, Blameless
			if nth++; random.Float64() < failing(sized, nth) {
				if outcome = Error; sized {
					blame = Suspected
				}
			}
			if trust, _ = trust.After(outcome, blame, sized, fellBack); sized {
				sizedPods++
			}
		}
	}
	return float64(sizedPods) / pods
}

func TestFallbacksFollowWhetherSizedPodsFailMore(t *testing.T) {
	rates := func(ifSized, otherwise float64) func(bool, int) float64 {
		return func(sized bool, _ int) float64 { return map[bool]float64{true: ifSized, false: otherwise}[sized] }
	}
	for name, tc := range map[string]struct {
		failing     func(sized bool, nth int) float64
		least, most float64
	}{
		"one in a hundred fails anyway": {rates(0.01, 0.01), 0.95, 1},
		"one in five fails anyway":      {rates(0.2, 0.2), 0.5, 1},
		"sized pods always fail":        {rates(1, 0), 0, 0.04},
		"sized pods often fail":         {rates(0.25, 0.01), 0, 0.15},
		"they fail for a while":         {func(sized bool, nth int) float64 { return rates(1, 0)(sized && nth < 300, nth) }, 0.85, 1},
	} {
		for seed := range uint64(20) {
			if share := sizedShare(seed, tc.failing); share < tc.least || share > tc.most {
				t.Errorf("%s, seed %d: %.3f of the pods were sized, want %.2f to %.2f", name, seed, share, tc.least, tc.most)
			}
		}
	}
}

func TestAKillThatSnugCausedFallsBackAtOnce(t *testing.T) {
	trust, blamed := Trust{}.After(OutOfMemory, Caused, true, false)
	for range 3 {
		trust, _ = trust.After(OutOfMemory, Caused, true, false)
	}
	if !blamed || trust.Owed != 5 {
		t.Errorf("after four pods died together: %+v", trust)
	}
}
