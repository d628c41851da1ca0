package importer

import (
	"strings"
	"testing"

	"snug.dev/snug/internal/trace"
)

// Nextflow labels the pods of the process RNA:MAP:STAR with RNA_MAP_STAR.
func TestANextflowProcessReachesItsPodsProfileFromEveryFormat(t *testing.T) {
	for format, text := range map[string]string{
		"Nextflow":   "name\trealtime\nRNA:MAP:STAR (liver)\t1s\n",
		"native CSV": "type,runtime_seconds\nRNA:MAP:STAR,1\n",
		"WfFormat": `{"schemaVersion": "1.5", "runtimeSystem": {"name": "Nextflow"},
			"workflow": {"specification": {"tasks": [{"id": "RNA.MAP.STAR_7", "name": "RNA.MAP.STAR"}]}}}`,
	} {
		read, err := trace.Read(t.Context(), strings.NewReader(text), format, trace.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if to, err := (&options{application: "rna"}).destinationOf(read, &read.Records[0]); err != nil || to.taskType != "RNA_MAP_STAR" {
			t.Errorf("%s: got %+v, %v", format, to, err)
		}
	}
}
