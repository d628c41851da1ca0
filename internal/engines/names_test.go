package engines

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"snug.dev/snug/api/v1alpha1"
)

// Worked out from the rule by which Nextflow 25.10 makes labels: replace, then trim. A name that it would cut stays whole.
func TestNextflowNamesBecomeItsLabels(t *testing.T) {
	for name, want := range map[string]string{
		"RNA:ALIGN:STAR": "RNA_ALIGN_STAR", "a::b (c)": "a_b_c", "_hidden.": "hidden",
		strings.Repeat("A", 62) + ":B": strings.Repeat("A", 62) + "_B",
	} {
		if got := TaskType(v1alpha1.EngineNextflow, name); got != want {
			t.Errorf("TaskType(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestEveryPipelineHasAnApplicationOfItsOwn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pipeline := rapid.StringN(1, 100, -1).Draw(t, "pipeline")
		application := Application(pipeline)
		if !validApplication(application) || Application(application) != application || Application(pipeline+"_") == application {
			t.Fatalf("Application(%q) = %q", pipeline, application)
		}
	})
}
