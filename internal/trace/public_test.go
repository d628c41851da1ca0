package trace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// publicTraces returns the folder of public traces that docs/evaluation.md describes.
func publicTraces(t *testing.T) string {
	t.Helper()
	folder := os.Getenv("SNUG_DATA")
	if folder == "" {
		t.Skip("set SNUG_DATA to a folder of public traces")
	}
	return folder
}

func TestEveryPublicTraceReads(t *testing.T) {
	files, err := expand([]string{publicTraces(t)})
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range slices.DeleteFunc(files, func(file string) bool { return filepath.Ext(file) == ".md" }) {
		if _, err := ReadFiles(t.Context(), []string{file}, Options{}); err != nil {
			t.Error(err)
		}
	}
}

func TestOnePublicRunReadsTheSameInEverySchema(t *testing.T) {
	folder := filepath.Join(publicTraces(t), "wfformat")
	traces, err := ReadFiles(t.Context(), []string{
		filepath.Join(folder, "srasearch", "srasearch-chameleon-10a-001.json.gz"), filepath.Join(folder, "older"),
	}, Options{})
	if err != nil || len(traces) < 2 {
		t.Fatalf("got %d traces and error %v", len(traces), err)
	}
	asText := func(run *Trace) string { return strings.ReplaceAll(written(t, run), run.Name, "run") }
	for _, older := range traces[1:] {
		if diff := cmp.Diff(asText(traces[0]), asText(older)); diff != "" {
			t.Errorf("%s (-1.5 +older):\n%s", older.Name, diff)
		}
	}
}
