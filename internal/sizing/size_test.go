package sizing

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"pgregory.net/rapid"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/estimator"
)

func input(mebibytes float64) estimator.Task {
	return estimator.Task{Type: "t", InputBytes: mebibytes * MiB, InputKnown: true}
}

// history has tasks of 10 to 50 MiB of input that took a minute for each MiB, and the given memory.
func history(tasks int, peak float64) *estimator.Profile {
	profile := &estimator.Profile{}
	for i := range tasks {
		size := float64(10 + i*17%41)
		o := estimator.Observation{Task: input(size)}
		o.Measures[estimator.Progress] = estimator.Exactly(60 * size * (1 + 0.02*float64(i%5)))
		o.Measures[estimator.Memory], o.Measures[estimator.CPU] = estimator.Exactly(peak), estimator.Exactly(1.5)
		profile.Observe(o)
	}
	return profile
}

func TestDeadline(t *testing.T) {
	for _, fit := range []v1alpha1.Fit{v1alpha1.FitAuto, v1alpha1.FitWeibull, v1alpha1.FitGamma, v1alpha1.FitMixture, v1alpha1.FitBinomial} {
		t.Run(string(fit), func(t *testing.T) {
			policy := &Policy{Deadline: v1alpha1.DeadlinePolicy{Progress: v1alpha1.DelayPolicy{Fit: fit}}}
			deadline := func(profile *estimator.Profile, r Request) int64 {
				return (&Sizer{Policy: policy, Profile: profile}).Size(r).Grant.Deadline
			}
			known := history(60, MiB)
			small, large := deadline(known, Request{Task: input(10)}), deadline(known, Request{Task: input(50)})
			if small < 3*600+defaultStartupSeconds || large < 3*3000 || large < 3*small || large > 10*3000 {
				t.Errorf("tasks of 600 s and 3,000 s get %d s and %d s", small, large)
			}
			for name, got := range map[string][2]int64{
				"four observations":        {deadline(history(4, MiB), Request{Task: input(10)}), 0},
				"an input beyond all seen": {deadline(known, Request{Task: input(5000)}), 0},
				"a shorter declared one":   {deadline(known, Request{Task: input(50), Declared: Grant{Deadline: 100}}), 100},
				"a fixed one":              {deadline(known, Request{Task: input(50), Fixed: []v1alpha1.Resource{v1alpha1.ResourceDeadline}}), 0},
				"after a time-out":         {deadline(known, Request{Task: input(10), TooSmall: v1alpha1.Shortfall{DeadlineSeconds: small}}), 4 * small},
			} {
				if got[0] != got[1] {
					t.Errorf("%s: the deadline is %d s, want %d s", name, got[0], got[1])
				}
			}
		})
	}
}

func TestTimeOutsDoNotDragTheDeadlineDown(t *testing.T) {
	profile := history(40, MiB)
	sizer := Sizer{Policy: &Policy{}, Profile: profile}
	before, _ := sizer.Delay(input(30), estimator.Progress)
	for range 30 {
		o := estimator.Observation{Task: input(30)}
		o.Measures[estimator.Progress] = estimator.NoLessThan(60)
		profile.Observe(o)
	}
	if after, _ := sizer.Delay(input(30), estimator.Progress); after.Bound < before.Bound*99/100 {
		t.Errorf("the bound fell from %s to %s", before.Bound, after.Bound)
	}
}

func TestChosenSizesStayWithinEveryBound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := func(name string, least int64) int64 { return rapid.Int64Range(least, 1<<36).Draw(t, name) }
		bytes := func(n int64) corev1.ResourceList {
			return corev1.ResourceList{corev1.ResourceMemory: *resource.NewQuantity(n, resource.BinarySI)}
		}
		least := size("minimum", 1)
		most, ceiling, ratio := size("maximum", least), size("ceiling", least), rapid.Int64Range(1, 4).Draw(t, "ratio")
		sizer := Sizer{
			Policy: &Policy{Memory: v1alpha1.MemoryPolicy{Bounds: v1alpha1.Bounds{Ceiling: resource.NewQuantity(ceiling, resource.BinarySI)}}},
			Limits: LimitsOf([]corev1.LimitRange{{Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{
				{Type: corev1.LimitTypeContainer, Min: bytes(least), Max: bytes(most), MaxLimitRequestRatio: bytes(ratio)},
			}}}}, nil),
			// A forged report may say anything.
			Profile: history(3, rapid.Float64Range(0, 1e30).Draw(t, "peak")),
		}
		grant := sizer.Size(Request{Task: input(20), TooSmall: v1alpha1.Shortfall{MemoryBytes: size("killed", 0)}}).Grant
		for _, m := range []Share{grant.Memory, sizer.Limits.Helper(Grant{}).Memory} {
			if m.Request < least || m.Limit < m.Request || m.Limit > most || m.Limit > ratio*m.Request {
				t.Fatalf("the LimitRange would refuse %+v", m)
			}
		}
		if grant.Memory.Limit > ceiling {
			t.Fatalf("%+v is above the ceiling", grant.Memory)
		}
		if read := GrantOf(grant.Apply(corev1.ResourceRequirements{}), grant.Deadline); read != grant {
			t.Fatalf("%+v read back as %+v", grant, read)
		}
	})
}

func TestBytesQuantity(t *testing.T) {
	for bytes, want := range map[int64]string{0: "0", 9999: "9999", 10241: "11Ki", 100*MiB + 1: "101Mi", 2048 * MiB: "2Gi"} {
		if got := BytesQuantity(bytes).String(); got != want {
			t.Errorf("%d bytes read %s, want %s", bytes, got, want)
		}
	}
}
