package eval

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestElasticComparesMethodsButPredictsWithOne(t *testing.T) {
	folder := t.TempDir()
	trace := writeFile(t, folder, "series.csv", "task,type,runtime_seconds,peak_memory_bytes,requested_memory_bytes,memory_step_seconds,memory_series_mib\n"+
		"a,sort,60,104857600,1073741824,10,100 100 100 100 100 100\n")
	shown := mustExecute(t, "elastic", trace)
	for _, method := range []string{"resized", "sized-once", "declared"} {
		if !strings.Contains(shown, "\n"+method) {
			t.Errorf("%s is missing from:\n%s", method, shown)
		}
	}
	predictions := filepath.Join(folder, "predictions.csv")
	mustExecute(t, "elastic", trace, "--predictions", predictions)
	if rows := strings.Split(strings.TrimSpace(readFile(t, predictions)), "\n"); len(rows) != 2 || !strings.Contains(rows[1], ",resized,") {
		t.Errorf("the predictions are %q", rows)
	}
}
