package recommend

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/sizing"
	"snug.dev/snug/internal/trace"
	"snug.dev/snug/internal/warmstart"
)

const (
	mib      = sizing.MiB
	declared = 16384 * mib
)

// syntheticTrace has 40 tasks of each type, which declare 16Gi and 8 cores, use 2 cores for ten
// minutes, and need 100Mi and 20 times their input of 1 to 40Mi. The type "flat" needs only the 100Mi.
func syntheticTrace(types ...string) string {
	text := "application,type,runtime_seconds,input_bytes,peak_memory_bytes,requested_memory_bytes,cpu_cores,requested_cpu_cores\n"
	for _, name := range types {
		for i := range 40 {
			input := (1 + i*7%40) * mib
			peak := 100*mib + 20*input
			if name == "flat" {
				peak = 100 * mib
			}
			text += fmt.Sprintf("reads,\"%s\",600,%d,%d,%d,2,8\n", strings.ReplaceAll(name, `"`, `""`), input, peak, declared)
		}
	}
	return text
}

func execute(t *testing.T, input, format string) (out, warnings string, err error) {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := NewCommand(cmdutil.Streams{In: strings.NewReader(input), Out: &stdout, Err: &stderr})
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	cmd.SetArgs([]string{"-", "-o", format})
	err = cmd.ExecuteContext(t.Context())
	return stdout.String(), stderr.String(), err
}

func printed(t *testing.T, input string, format cmdutil.Format) string {
	t.Helper()
	out, _, err := execute(t, input, string(format))
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func recommended(t *testing.T, input string) map[string]sizes {
	t.Helper()
	var r result
	if err := json.Unmarshal([]byte(printed(t, input, cmdutil.JSON)), &r); err != nil {
		t.Fatal(err)
	}
	byName := map[string]sizes{}
	for _, s := range r.Applications[0].TaskTypes {
		byName[s.Name] = s
	}
	return byName
}

func TestSizesFitTheTraceAndGrowToWhatWasDeclared(t *testing.T) {
	all := recommended(t, syntheticTrace("align", "flat"))
	for name, peak := range map[string]int64{"align": 900 * mib, "flat": 100 * mib} {
		s := all[name]
		if s.Memory[0] < peak || s.Memory[0] > 2*peak || s.Memory[attempts-1] != declared || len(slices.Compact(slices.Clone(s.Memory))) != attempts || !slices.IsSorted(s.Memory) {
			t.Errorf("%s: memory = %v for a peak of %d", name, s.Memory, peak)
		}
		if s.Cores != 2 || len(s.Deadline) != attempts || s.Deadline[0] < 600 {
			t.Errorf("%s: cores = %d, deadline = %v", name, s.Cores, s.Deadline)
		}
	}
	if l := all["align"].MemoryByInput; l == nil || l.PerInputByte < 18 || l.PerInputByte > 30 {
		t.Errorf("align follows input as %+v, want a slope near 20", l)
	}
	if l := all["flat"].MemoryByInput; l != nil {
		t.Errorf("flat follows input as %+v", l)
	}
}

func TestAPolicyApplies(t *testing.T) {
	read, err := trace.Read(t.Context(), strings.NewReader(syntheticTrace("align")), "a.csv", trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var records []*trace.Record
	for i := range read.Records {
		records = append(records, &read.Records[i])
	}
	policy := &sizing.Policy{RecommendOnly: true, Deadline: sizing.DeadlinePolicy{Disabled: true}}
	policy.Memory.Ceiling = 500 * mib
	learned, err := warmstart.FromRecords(t.Context(), records)
	if err != nil {
		t.Fatal(err)
	}
	s := sizesOf(learned, policy)[0]
	if want := []int64{500 * mib, 500 * mib, 500 * mib, declared}; !slices.Equal(s.Memory, want) || s.Deadline != nil {
		t.Errorf("memory = %v, want %v; deadline = %v, want none", s.Memory, want, s.Deadline)
	}
	if expression := s.resources()[0].expression; !strings.Contains(expression, "(attempt - 1), 524)") {
		t.Errorf("%s lacks the ceiling in megabytes", expression)
	}
}

func TestWhatCannotBeRecommended(t *testing.T) {
	for name, c := range map[string]struct{ input, format, want string }{
		"nothing measured":  {"type,runtime_seconds\na,1\n", "table", "there is nothing to recommend"},
		"two applications":  {"application,type,peak_memory_bytes\nx,a,1000\ny,a,1000\n", "nextflow", "the traces hold 2: x, y"},
		"few observations":  {"type,peak_memory_bytes\na,1000\n", "table", "fewer than 5 observations stand behind: a"},
		"no name of a rule": {syntheticTrace("a:b=c"), "snakemake", `the task type "a:b=c" is left out`},
	} {
		out, warnings, err := execute(t, c.input, c.format)
		if said := fmt.Sprint(warnings, err); !strings.Contains(said, c.want) || strings.Contains(out, "a:b=c") {
			t.Errorf("%s: printed %q and said %q, want %q", name, out, said, c.want)
		}
	}
}
