package convert

import (
	"bytes"
	"strings"
	"testing"

	"snug.dev/snug/internal/cli/cmdutil"
)

func execute(t *testing.T, stdin string, args ...string) (stdout, stderr string, err error) {
	t.Helper()
	var out, warnings bytes.Buffer
	cmd := NewCommand(cmdutil.Streams{In: strings.NewReader(stdin), Out: &out, Err: &warnings})
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	cmd.SetArgs(args)
	err = cmd.ExecuteContext(t.Context())
	return out.String(), warnings.String(), err
}

func TestResultsAndWarningsGoToTheirOwnStreams(t *testing.T) {
	stdout, stderr, err := execute(t, "tool;took\nsort;1,5\nsort;soon\n",
		"-", "--column", "type=tool", "--column", "runtime=took:min", "--application", "words", "--skip-bad-rows")
	const want = "application,run,task,type,start_seconds,runtime_seconds,input_bytes,peak_memory_bytes,requested_memory_bytes\n" +
		"words,stdin,1,sort,,90,,,\n"
	if err != nil || stdout != want {
		t.Errorf("got %q and error %v, want %q", stdout, err, want)
	}
	if !strings.Contains(stderr, "warning: stdin: skipped 1 row, at line 3") {
		t.Errorf("stderr = %q, want the count of skipped rows", stderr)
	}
}

func TestNothingIsWrittenUnlessEveryFileReads(t *testing.T) {
	stdout, _, err := execute(t, "type,runtime_seconds\nsort,1\n", "-", "absent.csv")
	if err == nil || !strings.Contains(err.Error(), "absent.csv") || stdout != "" {
		t.Errorf("got %q and error %v, want no output and the missing file's name", stdout, err)
	}
}
