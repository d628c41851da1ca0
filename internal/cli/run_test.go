package cli_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/test/harness"
)

func TestRunSubmitsAFileAgainAndAgain(t *testing.T) {
	u := newUser(t)
	file := u.file("f.yaml", "\ufeff# A comment\r\n---\r\n"+strings.ReplaceAll(pipeline, "\n", "\r\n")+"---\r\n")
	name := u.snug("run", file).exits(cmdutil.ExitOK).out.String()
	if !regexp.MustCompile(`^pipeline-\w{5}\n$`).MatchString(name) {
		t.Errorf("printed %q", name)
	}
	sheet := u.file("sheet.csv", "Sample;FASTQ 1\r\nliver;l.fq\r\n")
	second := u.snug("run", file, "-p", "READ_LENGTH=a,b=c", "-p", "extra=", "--items", "align="+sheet, "-o", "json")
	got := u.workflow(decoded[v1alpha1.Workflow](second).Name).Spec
	second.says(`declares no parameter "extra"`, "1 item for the task align", "$SNUG_ITEM_FASTQ_1")
	if diff := cmp.Diff(map[string]v1alpha1.Value{"read-length": "a,b=c", "extra": ""}, got.Parameters); diff != "" {
		t.Error(diff)
	}
	want := []v1alpha1.Item{{Name: "liver", Fields: map[string]v1alpha1.Value{"sample": "liver", "fastq-1": "l.fq"}}}
	if diff := cmp.Diff(want, got.Tasks[0].ForEach.Items); diff != "" {
		t.Error(diff)
	}
	if n := len(u.workflows()); n != 2 {
		t.Errorf("there are %d Workflows", n)
	}
}

func TestRunWarnsOfAForgottenSheetOrWorkspace(t *testing.T) {
	u := newUser(t)
	file := u.file("f.yaml", regexp.MustCompile(`items: .*\]`).ReplaceAllString(pipeline, "items: []"))
	u.snug("run", file).exits(cmdutil.ExitOK).says("pass --items align=FILE")
	file = u.file("f.yaml", strings.NewReplacer("workspace: {size: 1Gi}", "", "[merge]", "[merge, $(SNUG_IN)]").Replace(pipeline))
	u.snug("run", file).exits(cmdutil.ExitOK).says("the template merge reads $SNUG_IN")
}

func TestRunStartsAnExportedWorkflowAfresh(t *testing.T) {
	u := newUser(t)
	name := strings.TrimSpace(u.snug("run", u.file("f.yaml", pipeline)).exits(cmdutil.ExitOK).out.String())
	u.Must(harness.Edit(u.Space, name, func(wf *v1alpha1.Workflow) {
		wf.Annotations, wf.Spec.RetryRound = map[string]string{v1alpha1.AnnotationStarted: "true", "team": "a"}, 2
	}))
	u.setStatus(name, v1alpha1.WorkflowStatus{Phase: v1alpha1.PhaseSucceeded})
	exported := u.snug("watch", name, "-o", "json").exits(cmdutil.ExitOK).out.String()

	again := decoded[v1alpha1.Workflow](u.snug("run", u.file("exported.json", exported), "-o", "json"))
	if len(again.Name) != len(name) || again.Name == name || again.Status.Phase != "" || again.Spec.RetryRound != 0 ||
		!cmp.Equal(again.Annotations, map[string]string{"team": "a"}) {
		t.Errorf("made %+v", again)
	}
}

func TestRunNamesThePlaceOfAMistakeAndCreatesNothing(t *testing.T) {
	u := newUser(t)
	ruleSet := harness.Manifest("EstimationRuleSet", "pipeline", "mode: Recommend")
	for _, tc := range []struct{ from, to, want string }{
		{"dependsOn", "dependson", "line 21: spec.tasks[1].dependson: there is no such field"},
		{"memory: 1Gi", "memory: 1 GB", "line 13: spec.templates[0].container.resources.requests.memory: must be a quantity"},
		{`"100"`, "100", "line 6: spec.parameters.read-length: must be text"},
		{"{name: b}", "{name: no}", "line 20: spec.tasks[0].forEach.items[1].name: must be text"},
		{"[merge]", "merge", "line 15: spec.templates[1].container.command: must be a list"},
		{"template: align", "template: trim", `line 18: spec.tasks[0].template: Invalid value: "trim": no template has this name`},
		{"inputSize: 100Mi", "dependsOn: [merge]", "line 21: spec.tasks[1].dependsOn[0]: Invalid value: \"align\": tasks depend on each other in a cycle"},
		{"inputSize: 100Mi", "template: merge", `line 19: key "template" already set`},
		{"    command: [align]", "\tcommand: [align]", "line 12"},
		{", command: [merge]", "", "line 15: spec.templates[1].container.command: Required value"},
		{"{size: 1Gi}", "{}", "line 7: spec.workspace: Invalid value"},
		{"v1alpha1\nkind: Workflow", "v1\nkind: Workflow", "line 1: apiVersion: must be snug.dev/v1alpha1"},
		{"kind: Workflow", "kind: ConfigMap", "line 2: kind: only a Workflow and EstimationRuleSets"},
		{"{name: pipeline}", "{name: pipeline, namespace: other}", "line 3: metadata.namespace"},
		{"kind: Workflow", "kind: workflow", "line 2: kind: must be Workflow"},
		{"{name: pipeline}", "{name: My_QC}", `line 3: metadata.name: "My_QC" must be`},
		{"application: pipeline", "", "spec.application: is missing"},
		{"mode: Recommend", "mode: Advise", "line 27: spec.mode: Unsupported value"},
		{ruleSet, pipeline, "line 24: kind: this is a second Workflow"},
		{pipeline, "", "holds no Workflow"},
		{pipeline, "sample,reads\na,1\n", "line 1: expected a Workflow"},
	} {
		file := u.file("f.yaml", strings.Replace(pipeline+"---\n"+ruleSet, tc.from, tc.to, 1))
		u.snug("run", file).exits(cmdutil.ExitFailure).says("f.yaml", tc.want)
	}
	file := u.file("f.yaml", pipeline+"---\n"+ruleSet)
	u.snug("run", file, "--items", "align="+u.file("s.csv", "name\nok\n\na/b\n")).exits(cmdutil.ExitFailure).says("s.csv: line 4: name:", "no slash")
	u.snug("run", file, "--items", "trim=s.csv").exits(cmdutil.ExitUsage).says(`no task "trim": choose one of align, merge`)
	wide := "name,notes\n"
	for i := range 100 {
		wide += fmt.Sprintf("%d,%s\n", i, strings.Repeat("x", 20_000))
	}
	u.snug("run", file, "--items", "align="+u.file("s.csv", wide)).exits(cmdutil.ExitFailure).says("use fewer items or columns")

	err := u.Client.Get(t.Context(), client.ObjectKey{Name: "pipeline"}, &v1alpha1.EstimationRuleSet{})
	if len(u.workflows()) > 0 || err == nil {
		t.Error("something was created")
	}
}

func TestRunAppliesOnlyWhatTheFileSaysOfARuleSet(t *testing.T) {
	u := newUser(t)
	u.Create(harness.Manifest("EstimationRuleSet", "pipeline", "memory: {floor: 1Gi}"))
	file := u.file("f.yaml", harness.Manifest("EstimationRuleSet", "pipeline", "mode: Recommend")+"---\n"+pipeline)
	u.snug("run", file).exits(cmdutil.ExitOK).says("Applied the EstimationRuleSet pipeline")
	spec := harness.Await(u.Space, "pipeline", func(*v1alpha1.EstimationRuleSet) bool { return true }).Spec
	if spec.Mode != v1alpha1.ModeRecommend || spec.Memory.Floor == nil {
		t.Errorf("the policy is %+v", spec)
	}
}

func TestDryRunEstimatesAndCreatesNothing(t *testing.T) {
	u := newUser(t)
	u.snug("run", u.file("f.yaml", pipeline), "--dry-run").exits(cmdutil.ExitOK).
		prints("align 2 100Mi 1.0Gi 1.0Gi - no history", "No task has a history", "Nothing was created")

	u.teach("pipeline", "align")
	pinned := harness.Manifest("EstimationRuleSet", "pipeline", "pinnedRules: [{taskType: align, resource: memory, perInputByte: 3}]")
	file := u.file("f.yaml", pipeline+"---\n"+pinned)
	u.snug("run", file, "--dry-run").exits(cmdutil.ExitOK).
		prints("align 2 100Mi 1.0Gi 300Mi", "merge 1", "Critical path: align", "as they have no history: merge")
	got := decoded[struct {
		DurationMilliseconds int64
		MemoryMiBSeconds     v1alpha1.Totals
	}](u.snug("run", file, "--dry-run", "-o", "json"))
	// Two items of a minute each run side by side, in 300Mi where 1Gi was declared.
	if memory := got.MemoryMiBSeconds; got.DurationMilliseconds < 58_000 || got.DurationMilliseconds > 62_000 ||
		memory.Reserved < 2*58*300 || memory.Reserved > 2*62*300 || memory.Declared*300 != memory.Reserved*1024 {
		t.Errorf("estimated %+v", got)
	}
	if err := u.Client.Get(t.Context(), client.ObjectKey{Name: "pipeline"}, &v1alpha1.EstimationRuleSet{}); err == nil || len(u.workflows()) > 0 {
		t.Error("something was created")
	}
}
