package operations

import (
	"fmt"
	"strings"
	"testing"

	"snug.dev/snug/internal/probe/protocol"
	"snug.dev/snug/test/harness"
)

func TestForgedReportsCannotPassACeiling(t *testing.T) {
	c := newCluster(t)
	startOperator(t)
	c.Create(harness.Manifest("EstimationRuleSet", "app", "memory: {ceiling: 256Mi}\ncpu: {ceiling: 2}\ndisk: {ceiling: 1Gi}"))
	c.Start("run", `application: app
parallelism: 1
templates: [{name: work, container: {image: busybox, command: [work]}}]
tasks: [{name: work, template: work, forEach: {count: 4}}]`)
	forged := protocol.Report{
		RuntimeMillis: 1000, CPUMillis: 1 << 40, PeakMemoryBytes: 60 << 40, ScratchBytes: protocol.MaxBytes, OutputBytes: new(int64(protocol.MaxBytes)),
	}
	c.end(c.released("work", 0, 0), 0, harness.Reported(forged))
	for index := 1; index < 4; index++ {
		pod := c.end(c.released("work", index, 0), index, harness.Reported(forged))
		got := harness.GrantOf(pod)
		if got.Memory.Limit > 256*mib || got.CPU.Request > 2000 || got.Disk.Request > 1024*mib || got.Memory.Request == 0 {
			t.Errorf("item %d got %+v", index, got)
		}
	}
}

func TestListsPastTheirLimitsAreRefused(t *testing.T) {
	list := func(format string, n int) string {
		entries := make([]string, n)
		for i := range entries {
			entries[i] = fmt.Sprintf(format, i)
		}
		return strings.Join(entries, ", ")
	}
	const template, task = "{name: t%d, container: {image: busybox, command: [work]}}", "{name: t%d, template: t0}"
	for field, tc := range map[string]struct {
		most   int
		entry  string
		around string
	}{
		"spec.tasks":      {1000, task, "templates: [" + list(template, 1) + "]\ntasks: [%s]"},
		"spec.templates":  {128, template, "templates: [%s]\ntasks: [" + list(task, 1) + "]"},
		"spec.parameters": {128, "p%d: x", "parameters: {%s}\ntemplates: [" + list(template, 1) + "]\ntasks: [" + list(task, 1) + "]"},
		"forEach.items":   {20000, "{name: i%d}", "templates: [" + list(template, 1) + "]\ntasks: [{name: a, template: t0, forEach: {items: [%s]}}]"},
	} {
		t.Run(field, func(t *testing.T) {
			c := newCluster(t)
			with := func(n int) string {
				return harness.Manifest("Workflow", "run", "application: app\n"+fmt.Sprintf(tc.around, list(tc.entry, n)))
			}
			harness.Contains(t, fmt.Sprint(c.TryCreate(with(tc.most+1))), field, fmt.Sprint("at most ", tc.most))
			c.Create(with(tc.most))
		})
	}
}
