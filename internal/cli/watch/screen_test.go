package watch

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"snug.dev/snug/api/v1alpha1"
)

func halfway() view {
	noon := time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC)
	at := func(offset time.Duration) metav1.Time { return metav1.NewTime(noon.Add(offset)) }
	needs := func(memory string, milliseconds int64) v1alpha1.Needs {
		return v1alpha1.Needs{Input: new(resource.MustParse("2Gi")), Memory: new(resource.MustParse(memory)), RuntimeMilliseconds: milliseconds}
	}
	return view{now: noon, workflow: &v1alpha1.Workflow{
		ObjectMeta: metav1.ObjectMeta{Name: "align"},
		Status: v1alpha1.WorkflowStatus{
			Phase: v1alpha1.PhaseRunning, Progress: "5/10+", StartTime: new(at(-200 * time.Second)),
			Forecast:      &v1alpha1.Forecast{FinishTime: at(90 * time.Second), LatestFinishTime: at(13 * time.Hour), TasksWithoutHistory: 1},
			Usage:         v1alpha1.Usage{MemoryMiBSeconds: v1alpha1.Totals{Declared: 4096, Recommended: 1024, Reserved: 1024, Used: 512}},
			Interventions: v1alpha1.Interventions{MemoryKills: 2},
			Tasks: []v1alpha1.TaskStatus{
				{
					Name: "map", Phase: v1alpha1.PhaseRunning, Total: new(int32(10)), Succeeded: 5, Active: 2,
					Measured: needs("90Mi", 1250), Estimated: needs("100Mi", 61_000),
				},
				{Name: "call", Phase: v1alpha1.PhasePending},
			},
		},
	}}
}

func TestFrame(t *testing.T) {
	want := []string{
		"align: Running, 5/10+ done, 3m20s so far",
		"TASK  PHASE    DONE             INPUT  MEMORY (EST.)  TIME (EST.)",
		"map   Running  █████▒▒··· 5/10  2.0Gi  90Mi (100Mi)   1.2s (61s)",
		"call  Pending  ·········· 0/?   -      -              -",
		"Memory in GiB·s: 4.00 declared, 1.00 reserved, 0.50 used",
		"Handled: 2 memory kills",
		"Expected to finish in 90s, at 12:01:30 (at the latest 2026-01-03 01:00:00), plus",
		"1 task with no history",
	}
	if diff := cmp.Diff(want, (&screen{}).frame(halfway(), 80, 24)); diff != "" {
		t.Error(diff)
	}
}

func TestALargeGraphFitsTheTerminalAndKeepsWhatIsRunning(t *testing.T) {
	v := halfway()
	status := &v.workflow.Status
	for i := range 100 {
		status.Tasks = append([]v1alpha1.TaskStatus{{Name: fmt.Sprint("done-", i), Phase: v1alpha1.PhaseSucceeded}}, status.Tasks...)
	}
	status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionStalled, Status: metav1.ConditionTrue, Reason: v1alpha1.ReasonUnschedulable, Message: "no\x1b[2Jnode"}}
	var out strings.Builder
	s := &screen{out: &out, size: func() (int, int) { return 100, 12 }}
	s.show(v)
	first := out.String()
	if strings.Count(first, "\n") != 11 || !strings.Contains(first, "map ") || !strings.Contains(first, "and 97 more tasks") ||
		!strings.Contains(first, "Stalled: no [2Jnode") || strings.Contains(first, plainText) {
		t.Errorf("drew %q", first)
	}
	s.colour = true
	s.finish(v)
	if last := strings.TrimPrefix(out.String(), first); !strings.HasPrefix(last, "\x1b[11A") || strings.Count(last, green) != 100 {
		t.Errorf("then drew %q", last)
	}
}

func TestAWorkflowThatNobodyStartsIsReported(t *testing.T) {
	v := view{workflow: &v1alpha1.Workflow{}}
	if trouble := v.trouble(); trouble != "" {
		t.Errorf("at once: %q", trouble)
	}
	if v.now = v.now.Add(time.Minute); !strings.Contains(v.trouble(), "check that snug's manager is running") {
		t.Errorf("after a minute: %q", v.trouble())
	}
}

func TestAPipeIsNotToldOfEveryIntervention(t *testing.T) {
	var out strings.Builder
	v, shown := halfway(), newDisplay(&out)
	for range 15 {
		shown.show(v)
		v.workflow.Status.Interventions.MemoryKills++
		v.now = v.now.Add(time.Second)
	}
	if text := out.String(); strings.Count(text, "Handled") != 2 || !strings.Contains(text, "12 memory kills") {
		t.Errorf("wrote %s", text)
	}
}
