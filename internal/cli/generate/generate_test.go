package generate

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"snug.dev/snug/internal/cli/cmdutil"
)

func generated(args string) (string, error) {
	var out bytes.Buffer
	cmd := NewCommand(cmdutil.Streams{Out: &out})
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	cmd.SetArgs(append([]string{}, strings.Fields(args)...))
	err := cmd.Execute()
	return out.String(), err
}

func TestTheSeedDecidesTheBytes(t *testing.T) {
	first, err := generated("grid --tasks 5 --seed 7")
	if err != nil || strings.Count(first, ",true\n") != 5 {
		t.Fatalf("got %q and error %v, want five rows marked synthetic", first, err)
	}
	if again, _ := generated("grid --tasks 5 --seed 7"); again != first {
		t.Error("one seed gave two traces")
	}
	if other, _ := generated("grid --tasks 5 --seed 8"); other == first {
		t.Error("two seeds gave one trace")
	}
}

func TestMistakesAreUsageErrors(t *testing.T) {
	for _, args := range []string{"", "seti", "grid mfold", "grid --tasks 0", "grid --tasks -1"} {
		out, err := generated(args)
		if exit, ok := errors.AsType[*cmdutil.ExitError](err); !ok || exit.Code != cmdutil.ExitUsage || out != "" {
			t.Errorf("%q: got %q and error %v, want a usage error alone", args, out, err)
		}
	}
}
