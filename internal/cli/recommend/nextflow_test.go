package recommend

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"snug.dev/snug/internal/estimator"
)

const pipeline = "testdata/pipeline"

// granted is what a process gets on its first three attempts.
type granted struct {
	CPUs, Memory, Time            []int64
	ErrorStrategy, ClusterOptions []string
	MaxRetries                    int
}

// evaluate runs Groovy, which Nextflow's configuration is written in, and not Nextflow itself.
func evaluate(t *testing.T, config string, names ...string) (processes []granted) {
	asked, _ := json.Marshal(names)
	script, _ := filepath.Abs("testdata/evaluate.groovy")
	f := newFolder(t, map[string]string{"snug.config": config, "names.json": string(asked)})
	f.must(json.Unmarshal([]byte(f.run("groovy", script)), &processes))
	return processes
}

func TestNextflowLowersOnlyTheFirstAttempt(t *testing.T) {
	t.Parallel()
	names := []string{"RNA:PLAIN", "RNA.QC.RENAMED", `it's "$HOME" \u000a */ (x|y):PLAIN`, "x\\u000aSystem.exit(9)", "RNA:THREADED", "RNA:INDEX"}
	input := syntheticTrace(names...)
	s := recommended(t, input)["RNA:PLAIN"]
	lowered := granted{
		CPUs: []int64{2, 8, 16}, Memory: []int64{s.Memory[0], declared, 2 * declared}, Time: []int64{(s.Deadline[0] + 59) / 60 * 60, 86400, 86400},
		ErrorStrategy: []string{"retry", "retry", "retry"}, MaxRetries: 3,
	}
	// This script reads its cores, so the first retry has to show it what the first attempt did.
	threaded := lowered
	threaded.CPUs = []int64{8, 8, 16}
	got := evaluate(t, printed(t, input, nextflow, "--pipeline", pipeline), "RNA:PLAIN", "RNA:QC:RENAMED", names[2], "RNA:THREADED", "RNA:INDEX", "RNA:PLAIN2")
	if diff := cmp.Diff([]granted{lowered, lowered, lowered, threaded, {}, {}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestOnSlurmTheScriptSeesWhatItDeclared(t *testing.T) {
	t.Parallel()
	site := newFolder(t, map[string]string{"site.config": "process.executor = 'slurm'\r\nprocess.clusterOptions = '--account=lab'\r\n"})
	input := syntheticTrace("RNA:INDEX")
	s := recommended(t, input)["RNA:INDEX"]
	got := evaluate(t, printed(t, input, nextflow, "--pipeline", pipeline, "--pipeline", filepath.Join(site.path, "site.config")), "RNA:INDEX")[0]
	first := "--account=lab --mem=" + inUnits(mib, "M")(s.Memory[0]) + " --time=" + inUnits(60, "")(s.Deadline[0])
	if !slices.Equal(got.ClusterOptions, []string{first, "--account=lab", "--account=lab"}) || !slices.Equal(got.Memory, []int64{declared, declared, 2 * declared}) {
		t.Errorf("got %+v", got)
	}
}

func TestNextflowListsWhatItLeavesAlone(t *testing.T) {
	reasons := map[string]string{
		"INDEX": "reads task.memory", "SECOND_INDEX": "reads task.memory", "HEAP_IN_CONFIG": "reads task.memory",
		"OPTIONAL": "can ignore a failure", "OPTIONAL_BY_LABEL": "can ignore a failure", "OPTIONAL_BY_NAME": "can ignore a failure",
		"BY_PARAMETER": "errorStrategy cannot be told", "HELPER": "passes task", "TEMPLATED": "uses a template",
		"SECOND_TRY": "reads task.attempt", "BY_INPUT": "worked out for each task", "UNKNOWN": "source was not found",
	}
	for _, name := range slices.Sorted(maps.Keys(reasons)) {
		config, warnings, err := execute(t, syntheticTrace("RNA:"+name), "nextflow", "--pipeline", pipeline)
		if err != nil || strings.Contains(config, "memory = { task.attempt == 1") || !strings.Contains(config, reasons[name]) || !strings.Contains(warnings, reasons[name]) {
			t.Errorf("%s: printed %s and said %q, %v; want %q", name, config, warnings, err, reasons[name])
		}
	}
	if config := printed(t, syntheticTrace("PLAIN"), nextflow); !strings.Contains(config, "--pipeline") || strings.Contains(config, "withName") {
		t.Errorf("with no source: %s", config)
	}
}

func TestARetryReturnsOnlyToADeclarationThatIsCertain(t *testing.T) {
	const oneAmount, twoAmounts = "process.memory = '8 GB'", "process.memory = '8 GB'\rprocess { withName: A { memory = 12.GB } }"
	for _, c := range []struct{ config, traced, want string }{
		{oneAmount, "", ": 8192.MB }"},
		{twoAmounts, "", "add cpus,memory,time to trace.fields"},
		{twoAmounts, "12884901888", ": 12288.MB }"},
		{twoAmounts, "8589934592", "not the most that the source declares"},
		{"", "8589934592", "no memory is declared"},
	} {
		f := newFolder(t, map[string]string{"main.nf": "process A { script: 'true' }", "nextflow.config": "// Old line ends\r" + c.config})
		input := "type,peak_memory_bytes,requested_memory_bytes\n" + strings.Repeat("A,1000000,"+c.traced+"\n", 5)
		if config := printed(t, input, nextflow, "--pipeline", f.path); !strings.Contains(config, c.want) {
			t.Errorf("%+v gave %s", c, config)
		}
	}
}

func TestNamesFromPodLabelsFindTheirProcess(t *testing.T) {
	files, err := readSource(t.Context(), []string{pipeline}, func(string) bool { return true })
	if err != nil {
		t.Fatal(err)
	}
	app, s := application{labelled: true}, recommended(t, syntheticTrace("a"))["a"]
	for _, s.Name = range []string{"RNA_QC_PLAIN", "RNA_OPTIONAL_BY_NAME", strings.Repeat("DEEP_", 12) + "PLA"} {
		s.leastDeclared[estimator.Memory], s.mostDeclared[estimator.Memory] = declared, declared
		app.TaskTypes = append(app.TaskTypes, s)
	}
	if out := nextflowConfig(app, parseNextflow(files)); strings.Count(out.body, "withName") != 1 || !strings.Contains(out.body, "'RNA[_:]QC[_:]PLAIN'") || len(out.leftAlone["its errorStrategy can ignore a failure"]) != 1 {
		t.Errorf("got %+v", out)
	}
}
