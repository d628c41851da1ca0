package profile

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"snug.dev/snug/internal/cli/cmdutil"
)

const threeTasks = `application,type,runtime_seconds,input_bytes,peak_memory_bytes
reads,align,10,1000000,2000000
reads,align,30,2000000,4000000
reads,align,20,3000000,6000000
`

func execute(t *testing.T, args ...string) (string, error) {
	t.Helper()
	var out strings.Builder
	cmd := NewCommand(cmdutil.Streams{In: strings.NewReader(threeTasks), Out: &out, Err: t.Output()})
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	cmd.SetArgs(args)
	err := cmd.ExecuteContext(t.Context())
	return out.String(), err
}

// The expected figures are worked out by hand.
func TestProfileTables(t *testing.T) {
	out, err := execute(t, "-")
	if err != nil {
		t.Fatal(err)
	}
	words := strings.Join(strings.Fields(out), " ")
	for _, want := range []string{
		"== reads",
		"align 3 20s 10s n/a n/a n/a n/a 3.81Mi 1.91Mi",
		"align 0.50 n/a 1.00 n/a n/a",
		"align runtime 1 3 0.50 20s 10s mean",
		"align memory 1 3 1.00 3.81Mi 1.91Mi ratio",
	} {
		if !strings.Contains(words, want) {
			t.Errorf("%q is missing from:\n%s", want, out)
		}
	}
}

func TestThresholdChangesTheRules(t *testing.T) {
	if out, err := execute(t, "-", "--threshold", "0.4"); err != nil || strings.Contains(out, " mean\n") {
		t.Errorf("a correlation of 0.5 still gives the mean: %v\n%s", err, out)
	}
	if _, err := execute(t, "-", "--threshold", "80"); err == nil {
		t.Error("a threshold of 80 was accepted")
	}
}

func TestProfileAsJSON(t *testing.T) {
	out, err := execute(t, "-", "-o", "json")
	if err != nil {
		t.Fatal(err)
	}
	var got struct {
		Applications []struct {
			Application string
			Tables      []struct{ Title string }
		}
	}
	if err := json.Unmarshal([]byte(out), &got); err != nil {
		t.Fatal(err)
	}
	names := []string{got.Applications[0].Application}
	for _, table := range got.Applications[0].Tables {
		names = append(names, table.Title)
	}
	if diff := cmp.Diff([]string{"reads", "Profile", "Sizes and CPU", "Correlation with input size", "Clusters", "Rules"}, names); diff != "" {
		t.Error(diff)
	}
}
