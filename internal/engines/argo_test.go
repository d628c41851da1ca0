package engines

import (
	"testing"

	"snug.dev/snug/api/v1alpha1"
)

func TestArgo(t *testing.T) {
	checkAdapter(t, "argo", Task{
		Engine: v1alpha1.EngineArgo, Pipeline: "etl", Type: "align", Run: "etl-x7k2p",
		ID: "etl-x7k2p[1].align(3:s4)", Containers: []string{"main"},
	}, variants{
		"a retry":                    {[]string{"(3:s4)(0)", "(3:s4)(2)"}, func(task *Task) { task.Attempt = 2 }},
		"a retry of the whole group": {[]string{"x7k2p[1]", "x7k2p(1)[1]"}, func(*Task) {}},
		"no retryStrategy": {[]string{"(3:s4)(0)", "(3:s4)"}, func(task *Task) {
			task.Unsafe = unsafe(v1alpha1.StepLimits, v1alpha1.StepDeadlines)
		}},
		"an offloaded template": {[]string{`value: '{"name":"align",`, `value: offloaded}, {name: OTHER, value: '`, "align-402", "sort-402"}, func(task *Task) {
			task.Type = "sort"
		}},
		"a container set": {[]string{`"container":{`, `"containerSet":{"containers":[{"name":"a"},{"name":"b"}],`}, func(task *Task) {
			task.Containers = []string{"a", "b"}
		}},
		"a Workflow with a name of its own": {[]string{"workflow: etl-x7k2p", "workflow: etl-daily"}, func(task *Task) {
			task.Pipeline, task.Run = "", "etl-daily"
		}},
	})
}
