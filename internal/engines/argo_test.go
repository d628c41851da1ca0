package engines

import (
	"math"
	"testing"

	"snug.dev/snug/api/v1alpha1"
)

func TestArgo(t *testing.T) {
	uncertain := func(task *Task) { task.Retries = 0 }
	checkAdapter(t, "argo", Task{
		Engine: v1alpha1.EngineArgo, Pipeline: "etl", Type: "align", Run: "etl-x7k2p",
		ID: "etl-x7k2p[1].align(3:s4)", Retries: 2, Containers: []string{"main"},
	}, variants{
		"a retry":                    {[]string{"(3:s4)(0)", "(3:s4)(2)"}, func(task *Task) { task.Attempt = 2 }},
		"a retry of the whole group": {[]string{"x7k2p[1]", "x7k2p(1)[1]"}, func(*Task) {}},
		"no retryStrategy":           {[]string{"(3:s4)(0)", "(3:s4)"}, uncertain},
		"an item with a size": {[]string{"(3:s4)", "(3:name:s4,size:2Gi)"}, func(task *Task) {
			task.ID, task.InputBytes = "etl-x7k2p[1].align(3:name:s4,size:2Gi)", new(int64(2*gib))
		}},
		"a limit of zero":            {[]string{`"limit":"2"`, `"limit":0`}, uncertain},
		"OnError":                    {[]string{`"limit":"2"`, `"retryPolicy":"OnError"`}, uncertain},
		"OnTransientError":           {[]string{`"limit":"2"`, `"retryPolicy":"OnTransientError"`}, uncertain},
		"an expression":              {[]string{`"limit":"2"`, `"expression":"lastRetry.exitCode == 3"`}, uncertain},
		"a time for all retries":     {[]string{`"limit":"2"`, `"backoff":{"maxDuration":"1m"}`}, uncertain},
		"a deadline on the Workflow": {[]string{"spec:", "spec:\n  activeDeadlineSeconds: 60"}, uncertain},
		"no limit":                   {[]string{`"limit":"2"`, `"retryPolicy":"Always"`}, func(task *Task) { task.Retries = math.MaxInt }},
		"an offloaded template": {[]string{`value: '{"name":"align",`, `value: offloaded}, {name: OTHER, value: '`, "align-402", "sort-402"}, func(task *Task) {
			task.Type, task.Retries = "sort", 0
		}},
		"a container set": {[]string{`"container":{`, `"containerSet":{"containers":[{"name":"a"},{"name":"b"}],`}, func(task *Task) {
			task.Containers = []string{"a", "b"}
		}},
		"a Workflow with a name of its own": {[]string{"workflow: etl-x7k2p", "workflow: etl-daily"}, func(task *Task) {
			task.Pipeline, task.Run = "", "etl-daily"
		}},
	})
}
