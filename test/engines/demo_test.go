package engines

import (
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"testing"
)

func TestArgoDemoShowsTheSameDigestsInLessMemory(t *testing.T) {
	needEngine(t, "argo")
	if testing.Short() {
		t.Skip("it runs the same pipeline as the other tests")
	}
	cmd := exec.CommandContext(t.Context(), "../../hack/demo-argo.sh")
	cmd.Env = append(os.Environ(), "SNUG_DEMO_NAMESPACE="+newPipeline(t, engine{}, nil).Name)
	shown, err := cmd.CombinedOutput()
	t.Logf("%s", shown)
	if err != nil {
		t.Fatal(err)
	}
	rows := regexp.MustCompile(`(?m) (\d+)Mi +([0-9a-f]{32})$`).FindAllStringSubmatch(string(shown), -1)
	if len(rows) != 6 {
		t.Fatalf("it shows %d runs", len(rows))
	}
	plain, plainTenfold, third, lastTenfold := rows[0], rows[1], rows[4], rows[5]
	if third[2] != plain[2] || lastTenfold[2] != plainTenfold[2] {
		t.Error("the digests differ")
	}
	// Eleven pods declare 512Mi each.
	if reserved, _ := strconv.Atoi(third[1]); plain[1] != "5632" || reserved > 5632/2 {
		t.Errorf("the runs reserved %sMi and %dMi", plain[1], reserved)
	}
}
