package sizing

import (
	"testing"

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
	for _, model := range []estimator.DelayModel{"", "weibull", "gamma", "mixture", "binomial"} {
		t.Run(string(model), func(t *testing.T) {
			policy := &Policy{Deadline: DeadlinePolicy{Progress: DelayPolicy{Model: model}}}
			deadline := func(profile *estimator.Profile, r Request) int64 {
				return (&Sizer{Policy: policy, Profile: profile}).Size(r).Grant.Deadline
			}
			known := history(60, MiB)
			small, large := deadline(known, Request{Task: input(10)}), deadline(known, Request{Task: input(50)})
			if small < 3*600+300 || large < 3*3000 || large < 3*small || large > 10*3000 {
				t.Errorf("tasks of 600 s and 3,000 s get %d s and %d s", small, large)
			}
			for name, got := range map[string][2]int64{
				"four observations":        {deadline(history(4, MiB), Request{Task: input(10)}), 0},
				"an input beyond all seen": {deadline(known, Request{Task: input(5000)}), 0},
				"a shorter declared one":   {deadline(known, Request{Task: input(50), Declared: Grant{Deadline: 100}}), 100},
				"a fixed one":              {deadline(known, Request{Task: input(50), Fixed: Deadline}), 0},
				"after a time-out":         {deadline(known, Request{Task: input(10), History: History{TooSmall: Shortfall{DeadlineSeconds: small}}}), 4 * small},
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

func TestANewVersionIsCheckedAsDeclared(t *testing.T) {
	declared := func(mebibytes int64) Grant { return Grant{Memory: Share{Request: mebibytes * MiB}} }
	request := func(image, script string, mebibytes int64) Request {
		return Request{Task: estimator.Task{Image: image, Script: script, Declared: declared(mebibytes).Amounts()}, Declared: declared(mebibytes)}
	}
	for name, tc := range map[string]struct {
		scripts []string
		next    Request
		checked int
	}{
		"the same":             {[]string{"a"}, request("v1", "a", 512), 0},
		"another image":        {[]string{"a"}, request("v2", "a", 512), 2},
		"another command":      {[]string{"a"}, request("v1", "b", 512), 2},
		"another declaration":  {[]string{"a"}, request("v1", "a", 800), 2},
		"arguments of its own": {[]string{"a", "b", "c", "d", "e"}, request("v1", "f", 512), 0},
	} {
		sizer := Sizer{Policy: &Policy{}, Profile: &estimator.Profile{}}
		finish := func(r Request) {
			o := estimator.Observation{Task: r.Task}
			o.Measures[estimator.Memory] = estimator.Exactly(50 * MiB)
			sizer.Profile.Observe(o)
		}
		for i := range 20 {
			finish(request("v1", tc.scripts[i%len(tc.scripts)], 512))
		}
		checked := 0
		for ; checked < 10 && sizer.Size(tc.next).Grant == tc.next.Declared; checked++ {
			finish(tc.next)
		}
		if checked != tc.checked {
			t.Errorf("%s: %d tasks ran as declared, want %d", name, checked, tc.checked)
		}
	}
}

func TestALimitPassesADeclaredOneOnlyIfThatHasNotSufficed(t *testing.T) {
	declared := Grant{Memory: Share{Request: 1000 * MiB, Limit: 1000 * MiB}}
	for peak, passes := range map[float64]bool{800 * MiB: false, 999 * MiB: false, 1100 * MiB: true} {
		task := input(30)
		task.Declared = declared.Amounts()
		sizer := Sizer{Policy: &Policy{}, Profile: history(20, peak)}
		got := sizer.Size(Request{Task: task, Declared: declared}).Grant.Memory
		if float64(got.Request) < peak || got.Limit < got.Request || got.Limit > declared.Memory.Limit != passes {
			t.Errorf("peaks of %.0fMi get %+v", peak/MiB, got)
		}
	}
}
