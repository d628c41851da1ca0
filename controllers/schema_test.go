package controllers_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/test/harness"
)

func TestSamplesAreAccepted(t *testing.T) {
	c := newSpace(t)
	for _, name := range []string{"estimationruleset", "taskprofile", "workflow"} {
		sample, err := os.ReadFile(filepath.Join("../config/samples", name+".yaml"))
		c.Must(err)
		c.Create(string(sample))
	}
	c.Pod(harness.Try{Workflow: "wordcount", Task: "split"}, exists)
	rules := harness.Await(c.Space, "wordcount", func(r *v1alpha1.EstimationRuleSet) bool { return r.Status.TaskTypeCount == 1 })
	harness.Contains(t, rules.Status.Conditions[0].Message, "No task has finished yet")
}

func moreTasks(count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "}, {name: t%d, template: a", i)
	}
	return text.String()
}

func listedItems(count int) string {
	items := make([]string, count)
	for i := range items {
		items[i] = fmt.Sprintf("{name: s%d}", i)
	}
	return "forEach: {items: [" + strings.Join(items, ", ") + "]}"
}

func TestSchemaRefusesMistakes(t *testing.T) {
	workflow := func(templateSettings, taskSettings, more string) string {
		return harness.Manifest("Workflow", "run", "application: app\nsuspend: true\ntemplates: ["+
			template("a", "", templateSettings)+"]\ntasks: [{name: a, template: a, "+taskSettings+"}]\n"+more)
	}
	ruleSet := func(spec string) string { return harness.Manifest("EstimationRuleSet", "app", spec) }
	// Each case has the nearest manifest that is accepted, so it cannot pass for a reason of its own.
	cases := map[string]struct{ accepted, refused, message string }{
		"no command": {
			workflow("", "", ""), strings.Replace(workflow("", "", ""), "command: [work],", "", 1), "container.command: Required"},
		"duplicate task": {
			workflow("", "}, {name: b, template: a", ""), workflow("", "}, {name: a, template: a", ""), "spec.tasks[1]: Duplicate"},
		"name too long for a label": {
			strings.Replace(workflow("", "", ""), "name: run", "name: "+strings.Repeat("a", 63), 1),
			strings.Replace(workflow("", "", ""), "name: run", "name: "+strings.Repeat("a", 64), 1), "at most 63 characters"},
		"two kinds of forEach": {
			workflow("", "forEach: {items: []}", ""), workflow("", "forEach: {count: 1, items: []}", ""), "exactly one of"},
		"across without itemOf": {
			workflow("", "forEach: {itemOf: a, across: [x]}", ""), workflow("", "forEach: {count: 1, across: [x]}", ""), "across needs itemOf"},
		"too many items": {
			workflow("", "forEach: {count: 100000}", ""), workflow("", "forEach: {count: 100001}", ""), "forEach.count"},
		"too many tasks": {workflow("", moreTasks(999), ""), workflow("", moreTasks(1000), ""), "must have at most 1000 items"},
		"too many listed items": {
			workflow("", listedItems(20_000), ""), workflow("", listedItems(20_001), ""), "must have at most 20000 items"},
		"a size and a claim": {
			workflow("", "", "workspace: {claimName: mine}"), workflow("", "", "workspace: {claimName: mine, size: 1Gi}"), "either size"},
		"deleting one's own claim": {
			workflow("", "", "workspace: {size: 1Gi, reclaimPolicy: Delete}"),
			workflow("", "", "workspace: {claimName: mine, reclaimPolicy: Delete}"), "describe a new claim"},
		"a quantity that Go cannot parse": {
			workflow("", `inputSize: "1e15"`, ""), workflow("", `inputSize: "1e1.5"`, ""), "inputSize"},
		"quorum above replicas": {
			workflow("replicas: 2, quorum: 2", "", ""), workflow("replicas: 2, quorum: 3", "", ""), "quorum must not exceed replicas"},
		"minQuorum above the default quorum": {
			workflow("replicas: 3, minQuorum: 2", "", ""), workflow("replicas: 3, minQuorum: 3", "", ""), "minQuorum must not exceed"},
		"memory floor above its ceiling": {
			ruleSet("memory: {floor: 1Gi, ceiling: 1024Mi}"), ruleSet("memory: {floor: 1025Mi, ceiling: 1Gi}"), "floor must not be above ceiling"},
		"memory ceiling in thousandths": {
			ruleSet("memory: {ceiling: 512M}"), ruleSet("memory: {ceiling: 512m}"), "less than a megabyte"},
		"CPU floor above its ceiling": {
			ruleSet("cpu: {floor: 2, ceiling: 2000m}"), ruleSet("cpu: {floor: 2, ceiling: 1999m}"), "spec.cpu"},
		"impossible quantile": {
			ruleSet("deadline: {progress: {quantile: 99.99%}}"), ruleSet("deadline: {progress: {quantile: 100%}}"), "from 50% to 99.99%"},
		"impossible failure share": {
			ruleSet("memory: {failureShare: 0.01%}"), ruleSet("memory: {failureShare: 0%}"), "from 0.01% to 50%"},
		"pinned rule without a value": {
			ruleSet("pinnedRules: [{taskType: a, resource: cpu, base: 1}]"), ruleSet("pinnedRules: [{taskType: a, resource: cpu}]"), "give base"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			c := newSpace(t)
			err := c.TryCreate(tc.refused)
			if err == nil {
				t.Fatal("it was accepted")
			}
			harness.Contains(t, err.Error(), tc.message)
			c.Create(tc.accepted)
		})
	}
}

func TestGraphCanBeCorrectedOnlyUntilItStarts(t *testing.T) {
	c := newSpace(t)
	c.run(template("a", "", ""), "{name: a, template: a, dependsOn: [b]}, {name: b, template: a, dependsOn: [a]}", "")
	harness.Contains(t, c.Stalled("run", v1alpha1.ReasonInvalidSpec), "spec.tasks[1].dependsOn[0]", "a -> b -> a", "remove one")

	c.edit(func(wf *v1alpha1.Workflow) { wf.Spec.Tasks[0].DependsOn = nil })
	c.released("a", 0, 0)

	err := harness.Edit(c.Space, "run", func(wf *v1alpha1.Workflow) { wf.Spec.Tasks[1].DependsOn = nil })
	if err == nil || !strings.Contains(err.Error(), "the graph cannot change") {
		t.Errorf("changing a running graph gave %v", err)
	}
}
