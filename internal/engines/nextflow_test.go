package engines

import (
	"testing"

	"snug.dev/snug/api/v1alpha1"
)

func TestNextflow(t *testing.T) {
	checkAdapter(t, "nextflow", Task{
		Engine: v1alpha1.EngineNextflow, Staged: []string{"/work/3f/a85f64"}, Type: "RNA_ALIGN_STAR", Run: "calm_otter", ID: "RNA_ALIGN_STAR_s4",
		Containers: []string{"nf-3fa85f6457174562b3fc2c963f66afa6-1b2c3"}, HidesFailure: true,
	}, variants{
		"with pipefail": {[]string{"-ue, -c", "-ue, -o, pipefail, -c"}, func(task *Task) { task.HidesFailure = false }},
		"as 24.10 starts it": {
			[]string{"-c, bash /work/3f/a85f64/.command.run 2>&1 | tee /work/3f/a85f64/.command.log", "/work/3f/a85f64/.command.run"},
			func(task *Task) { task.HidesFailure = false },
		},
		"in Job mode": {[]string{"nextflow.io/app: nextflow", "batch.kubernetes.io/job-name: nf-3fa85f64"}, func(*Task) {}},
	})
}
