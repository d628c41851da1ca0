package trace

import (
	"path/filepath"
	"strings"
	"testing"
)

func readFolder(t *testing.T, folder string, wantTraces int) []*Trace {
	t.Helper()
	traces, err := ReadFiles(t.Context(), []string{folder}, Options{})
	if err != nil || len(traces) != wantTraces {
		t.Fatalf("got %d traces and error %v, want %d traces", len(traces), err, wantTraces)
	}
	return traces
}

func TestNameDropsOnlyStorageExtensions(t *testing.T) {
	for path, want := range map[string]string{"a/KTH-2.1-cln.swf.gz": "KTH-2.1-cln", "run-v1.0.JSON": "run-v1.0", ".csv": ".csv"} {
		if got := nameOf(path); got != want {
			t.Errorf("nameOf(%q) = %q, want %q", path, got, want)
		}
	}
}

func TestSnakemakeBenchmarksJoin(t *testing.T) {
	const job = "s\th:m:s\n1\t0:00:01\n"
	folder := folderOf(t, "benchmarks", map[string]string{
		"align/liver.tsv": job, "trim/liver.tsv": job, "lung.sort.benchmark.txt": job, ".hidden/x": "?",
	})
	got := readFolder(t, folder, 1)[0]
	wantRows(t, got, "run task type", "benchmarks|liver|align", "benchmarks|lung.sort.benchmark|sort", "benchmarks|liver#2|trim")
	wantNotes(t, got, typeFromPathWarning)
}

func TestDailyPBSLogsJoinByFolder(t *testing.T) {
	log := fixture(t, "pbs.log")
	traces := readFolder(t, folderOf(t, "logs", map[string]string{"north/20240314": log, "north/20240315": log, "south/20240314": log}), 2)
	if got := traces[0]; got.Name != "north" || len(got.Records) != 8 || !strings.HasSuffix(got.Notes()[0], "2 rows, the first at line 1 of 20240314: not an end record") {
		t.Errorf("got %q with %d records and notes %q", got.Name, len(got.Records), got.Notes())
	}
}

func TestBOINCResultsTakeTheirWorkunits(t *testing.T) {
	folder := folderOf(t, "dump", map[string]string{"r": fixture(t, "boinc-archive.xml"), "w": fixture(t, "boinc-workunits.tsv")})
	wantRows(t, readFolder(t, folder, 1)[0], "input parameters requested_memory requested_disk requested_progress",
		"1024|'--steps 9|100000000|500000000|86400")
}

func TestFilesOfOneNameAreSeparateRuns(t *testing.T) {
	text := fixture(t, "nextflow-raw.csv")
	traces := readFolder(t, folderOf(t, "runs", map[string]string{"1/trace.txt": text, "2/trace.txt": text}), 2)
	if first, second := traces[0].Records[0].Run, traces[1].Records[0].Run; first == second {
		t.Errorf("both runs are called %q", first)
	}
}

func TestTheFirstBadFileIsReported(t *testing.T) {
	folder := folderOf(t, "in", map[string]string{"a": fixture(t, "native.csv"), "b": "?\n", "c": "?\n"})
	_, err := ReadFiles(t.Context(), []string{folder}, Options{})
	wantError(t, err, filepath.Join(folder, "b")+": line 1: unknown format")
}

// A second copy of the records, even for a moment, would take a million-row log past 1 GiB.
func TestALargeFileIsAllocatedOnce(t *testing.T) {
	const rows = 2*largeTrace + 1
	folder := folderOf(t, "in", map[string]string{"log.gz": gzipped(t, generators["swf"](rows))})
	if got := readFolder(t, folder, 1)[0].Records; len(got) != rows || cap(got) > rows+2 {
		t.Errorf("got %d records with room for %d, want %d", len(got), cap(got), rows)
	}
}

func TestAFileNamedTwiceIsReadOnce(t *testing.T) {
	folder := folderOf(t, "in", map[string]string{"a.csv": "type,runtime\na,1\n"})
	t.Chdir(folder)
	if traces, err := ReadFiles(t.Context(), []string{"a.csv", "./a.csv", folder}, Options{}); err != nil || len(traces) != 1 {
		t.Errorf("got %d traces and error %v, want one trace", len(traces), err)
	}
}
