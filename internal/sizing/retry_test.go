package sizing

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"snug.dev/snug/internal/estimator"
)

// need is what a synthetic task needs. It runs out of memory first, then of disk, then of time.
type need struct{ memory, disk, seconds int64 }

func (n need) under(g, declared Grant) Ending {
	e := Ending{Outcome: Succeeded, Declared: declared, Granted: g, Sized: g != declared}
	switch {
	case g.Memory.Limit > 0 && n.memory > g.Memory.Limit:
		e.Outcome, e.TooSmall.MemoryBytes = OutOfMemory, g.Memory.Limit
	case g.Disk.Limit > 0 && n.disk > g.Disk.Limit:
		e.Outcome, e.TooSmall.DiskBytes = OutOfDisk, g.Disk.Limit
	case g.Deadline > 0 && n.seconds > g.Deadline:
		e.Outcome, e.TooSmall.DeadlineSeconds = OutOfTime, g.Deadline
	}
	return e
}

// attempts runs a task until it succeeds or a failure counts.
func attempts(t rapid.TB, s *Sizer, declared Grant, run func(g, declared Grant) Ending) (endings []Ending) {
	request := Request{Task: input(1), Declared: declared}
	for verdict := Raise; verdict != Count; {
		e := run(s.Size(request).Grant, declared)
		if endings = append(endings, e); e.Outcome == Succeeded {
			break
		} else if len(endings) > 2*maxRaises+maxDeadlineRaises+3 {
			t.Fatalf("it never ends: %+v", endings)
		}
		request.History, verdict = s.After(request, e)
	}
	return endings
}

func pinning(memory, seconds int64, policy Policy) *Sizer {
	policy.Pinned = []PinnedRule{{TaskType: "t", Resource: Memory, Base: float64(memory)}, {TaskType: "t", Resource: Deadline, Base: float64(seconds)}}
	return &Sizer{Policy: &policy, Profile: &estimator.Profile{}}
}

func TestMemoryThatWasRaisedIsKeptWhenTheDeadlineIsGivenUp(t *testing.T) {
	sizer, declared := pinning(100*MiB, 10, Policy{LimitAtRequest: true}), Grant{Memory: Share{100 * MiB, 100 * MiB}}
	var got []Grant
	for _, e := range attempts(t, sizer, declared, need{memory: 300 * MiB, seconds: 1000}.under) {
		got = append(got, e.Granted)
	}
	grant := func(mebibytes, seconds int64) Grant {
		return Grant{Memory: Share{mebibytes * MiB, mebibytes * MiB}, Deadline: seconds}
	}
	if want := []Grant{grant(100, 10), grant(200, 10), grant(400, 10), grant(400, 40), grant(400, 160), grant(400, 0)}; !slices.Equal(got, want) {
		t.Errorf("the attempts got %v, want %v", got, want)
	}
}

func TestSizingNeverFailsATask(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := func(name string) int64 { return rapid.Int64Range(0, 4096).Draw(t, name) * MiB }
		request := size("request")
		declared := Grant{
			Memory: Share{request, request * rapid.Int64Range(0, 2).Draw(t, "limit over request")},
			Disk:   Share{Limit: size("disk limit")}, Deadline: size("deadline") / MiB,
		}
		declared.Disk.Request = declared.Disk.Limit
		policy := Policy{LimitAtRequest: rapid.Bool().Draw(t, "tight"), Memory: Bounds{Ceiling: size("ceiling")}}
		task, broken := need{size("memory"), size("disk"), size("seconds") / MiB}, rapid.Bool().Draw(t, "fails with any other size")
		run := func(g, declared Grant) Ending {
			e := task.under(g, declared)
			if broken && e.Sized && e.Outcome == Succeeded {
				e.Outcome = Error
			}
			return e
		}
		endings := attempts(t, pinning(size("pinned"), size("pinned deadline")/MiB, policy), declared, run)
		last := endings[len(endings)-1]
		if last.Outcome != Succeeded && (last.Granted != declared || run(declared, declared).Outcome == Succeeded) {
			t.Fatalf("it failed by snug's doing: %+v", endings)
		}
		needless := slices.DeleteFunc(slices.Clone(endings), func(e Ending) bool {
			return e.Outcome != OutOfMemory || e.Granted.Memory.Limit >= declared.Memory.size()
		})
		if len(needless) > 1 {
			t.Fatalf("it died %d times below its declared size: %+v", len(needless), endings)
		}
	})
}
