package sizing

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"snug.dev/snug/internal/estimator"
)

// follow reads a synthetic task every two seconds, on a node that grants each change before the next reading.
func follow(z *Resizer, first Grant, seconds int, use func(second int) (mebibytes, millicores int64)) (grants []Grant) {
	h, cpu := Holding{Asked: first, Granted: first}, 0.0
	for second := 0; second < seconds; second += 2 {
		mebibytes, millicores := use(second)
		cpu += float64(2*millicores) / 1000
		if change, due := z.Next(Reading{Seconds: float64(second), CPUSeconds: cpu, MemoryBytes: mebibytes * MiB}, h); due {
			h = Holding{Asked: change.Grant, Granted: change.Grant, Resizes: h.Resizes + 1}
		}
		grants = append(grants, h.Granted)
	}
	return grants
}

func memory(request, limit int64) Grant { return Grant{Memory: Share{request * MiB, limit * MiB}} }

// peaksLate uses 100Mi, and 900Mi in the last quarter of 800 seconds.
func peaksLate(second int) (int64, int64) {
	if second >= 600 {
		return 900, 0
	}
	return 100, 0
}

func TestTheRequestFollowsUse(t *testing.T) {
	known := Expectation{PeakBytes: 1000 * MiB, EarliestSeconds: 790, LatestSeconds: 810, Shape: estimator.ShapeOf([]int64{1, 1, 1, 9})}
	for name, tc := range map[string]struct {
		terms Terms
		// These bound the request, in MiB, before the rise and just as it comes.
		early, atTheRise [2]int64
	}{
		"with no history":                       {Terms{Retried: true}, [2]int64{100, 110}, [2]int64{100, 110}},
		"a late peak that is known":             {Terms{Retried: true, Expected: known}, [2]int64{100, 120}, [2]int64{900, 1000}},
		"an eviction that would not be retried": {Terms{Expected: known}, [2]int64{1000, 1000}, [2]int64{1000, 1000}},
		"the same with nothing to expect":       {Terms{}, [2]int64{1000, 1000}, [2]int64{1000, 1000}},
		"fixed memory":                          {Terms{Retried: true, Fixed: Memory}, [2]int64{1000, 1000}, [2]int64{1000, 1000}},
	} {
		grants := follow(&Resizer{Terms: tc.terms, Policy: &Policy{}}, memory(1000, 2000), 800, peaksLate)
		for second, want := range map[int][2]int64{300: tc.early, 598: tc.atTheRise, 798: {900, 1000}} {
			if got := grants[second/2].Memory.Request / MiB; got < want[0] || got > want[1] {
				t.Errorf("%s: the request after %d s is %dMi, want %v", name, second, got, want)
			}
		}
		if changes := len(slices.Compact(grants)) - 1; changes > 4 {
			t.Errorf("%s: %d changes", name, changes)
		}
	}
}

func TestALimitGrowsAheadOfUseOnlyWhereItMay(t *testing.T) {
	grows := func(second int) (int64, int64) { return 50 + 5*int64(second), 0 }
	for second, grant := range follow(&Resizer{Terms: Terms{Retried: true, GrowLimit: true}, Policy: &Policy{}}, memory(60, 120), 200, grows) {
		if next, _ := grows(2*second + 2); grant.Memory.Limit < next*MiB {
			t.Fatalf("it is killed after %d s with %+v", 2*second, grant)
		}
	}
	declared, sizer := memory(60, 120), Sizer{Policy: &Policy{}, Profile: &estimator.Profile{}}
	mayGrow := func(granted Grant) bool {
		return sizer.Terms(Request{Declared: declared}, Decision{Grant: granted}).GrowLimit
	}
	if mayGrow(declared) || !mayGrow(memory(40, 80)) {
		t.Error("by default, a limit grows if and only if snug chose it")
	}
	if sizer.Policy.GrowDeclaredLimit = true; !mayGrow(declared) {
		t.Error("the rule set cannot let a declared limit grow")
	}
	if terms := sizer.Terms(Request{Declared: declared, History: History{AsDeclared: true}}, Decision{Grant: declared}); terms != nil {
		t.Errorf("the attempt that is owed as declared has %+v", terms)
	}
}

func TestADeferredRequestDoesNotHoldBackTheLimit(t *testing.T) {
	z := &Resizer{Terms: Terms{Retried: true, GrowLimit: true}, Policy: &Policy{}}
	change, _ := z.Next(Reading{MemoryBytes: 190 * MiB}, Holding{Asked: memory(180, 200), Granted: memory(100, 200), Deferred: true})
	if want := memory(100, 400); change.Grant != want {
		t.Errorf("it asks for %+v, want %+v", change.Grant, want)
	}
}

func TestCPUFollowsUseUpAndDown(t *testing.T) {
	phases := func(second int) (int64, int64) { return 10, map[bool]int64{true: 200, false: 3000}[second < 300] }
	grants := follow(&Resizer{Terms: Terms{Fixed: Memory}, Policy: &Policy{}}, Grant{CPU: Share{Request: 2000}}, 1000, phases)
	if idle, busy := grants[140].CPU.Request, grants[len(grants)-1].CPU.Request; idle < 200 || idle > 300 || busy < 2500 || busy > 3800 {
		t.Errorf("200m and 3000m are given %dm and %dm", idle, busy)
	}
}

func TestATaskWithNoCPURequestIsNotGivenOne(t *testing.T) {
	grants := follow(&Resizer{Terms: Terms{Retried: true}, Policy: &Policy{}}, memory(100, 200), 1000, func(int) (int64, int64) { return 100, 3000 })
	if last := grants[len(grants)-1]; last != memory(100, 200) {
		t.Errorf("it ends with %+v", last)
	}
}

func TestWhateverIsReportedEveryResizeIsValid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := func(name string) int64 { return rapid.Int64Range(1, 4096).Draw(t, name) }
		request, cores := size("request"), size("millicores")
		first := memory(request, request*rapid.Int64Range(0, 3).Draw(t, "limit over request"))
		first.CPU = Share{cores, cores * rapid.Int64Range(0, 2).Draw(t, "CPU limit over request")}
		z := &Resizer{
			Terms:  Terms{Retried: rapid.Bool().Draw(t, "retried"), GrowLimit: rapid.Bool().Draw(t, "grow")},
			Policy: &Policy{Memory: Bounds{Ceiling: size("ceiling") * MiB}}, Node: Room{Memory: 1 << 34, CPU: 8000},
		}
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		grants := slices.Compact(follow(z, first, 2000, func(int) (int64, int64) { return 1 << random.IntN(20), 1 << random.IntN(16) }))
		before := first
		for _, g := range grants {
			switch {
			case g.Memory.Limit < before.Memory.Limit, !z.GrowLimit && g.Memory.Limit != first.Memory.Limit, g.CPU.Limit != first.CPU.Limit:
				t.Fatalf("a limit went from %+v to %+v", before, g)
			case g.Guaranteed() != first.Guaranteed(), !before.CanBecome(g), g.Memory.Limit > 0 && g.Memory.Request > g.Memory.Limit:
				t.Fatalf("Kubernetes would refuse %+v after %+v", g, before)
			case g.Memory.Request > max(first.Memory.Request, z.Policy.Memory.Ceiling), len(grants) > MaxResizes+1:
				t.Fatalf("%+v is above the ceiling, or one of too many", g)
			}
			before = g
		}
	})
}

func TestTheTaskThatLosesLeastMakesRoom(t *testing.T) {
	tenant := func(owner string, use, request int64, seconds float64) Tenant {
		return Tenant{UseBytes: use, RequestBytes: request, Seconds: seconds, Owner: owner, Expendable: true}
	}
	tenants := []Tenant{tenant("a", 50, 20, 9000), tenant("a", 30, 30, 600), tenant("a", 1, 1, 1), tenant("b", 30, 30, 5)}
	for room, want := range map[int64]int{111: -1, 100: 1} {
		if got := Relieve(tenants, room); got != want {
			t.Errorf("with room for %d, tenant %d goes, want %d", room, got, want)
		}
	}
}
