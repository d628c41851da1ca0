package trace

import (
	"strings"
	"testing"
)

func TestCromwell(t *testing.T) {
	got := read(t, fixture(t, "cromwell.json"))
	wantRows(t, got, "application run task type distribution runtime cores requested_memory outcome",
		"variants|0a1b|variants.align[0]|variants.align|0|60|4|3758096384|failed",
		"variants|0a1b|variants.align[0]#2|variants.align|10|600.5|4|7516192768|succeeded",
		"variants|0a1b|variants.qc/checks.count|checks.count|300|120||536870912|succeeded")
	wantNotes(t, got, "no task's memory is recorded: Cromwell records only what was requested",
		"skipped 1 row, at line 6: taken from the call cache", "skipped 1 row, at line 6: not finished",
		"skipped 1 row, at line 46: a subworkflow; ask Cromwell for expandSubWorkflows=true")
}

func TestCromwellsRuntimeWhereABackendsEventsCutRunningJobShort(t *testing.T) {
	for event, want := range map[string]string{
		"running-docker": "120", "Job state is set from SCHEDULED to RUNNING for job 5.": "120", "an event of another backend": "539",
	} {
		got := read(t, strings.Replace(fixture(t, "cromwell.json"), "UserAction", event, 1))
		got.Records = got.Records[2:]
		wantRows(t, got, "runtime", want)
	}
}

func TestCromwellsMetadataAfterAScriptRewroteIt(t *testing.T) {
	text := fixture(t, "cromwell.json")
	got := read(t, strings.NewReplacer(`"Done"`, `"DONE"`, `"shardIndex": 0`, `"shardIndex": 0.0`, `"attempt": 1`, `"attempt": 1.0`).Replace(text))
	if got, want := written(t, got), written(t, read(t, text)); got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func TestAListOfCromwellWorkflows(t *testing.T) {
	one := fixture(t, "cromwell.json")
	got := read(t, "["+one+","+strings.Replace(one, "0a1b", "4e5f", 1)+","+one+"]")
	wantRows(t, got, "run", "0a1b", "0a1b", "0a1b", "4e5f", "4e5f", "4e5f")
}

func TestAWideCromwellScatter(t *testing.T) {
	if got := readFolder(t, folderOf(t, "in", map[string]string{"a.json": generators["cromwell"](2 * largeTrace)}), 1)[0]; len(got.Records) != 2*largeTrace {
		t.Errorf("got %d records, want %d", len(got.Records), 2*largeTrace)
	}
}
