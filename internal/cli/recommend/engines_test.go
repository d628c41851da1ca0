package recommend

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/engines"
)

// run runs an installed program in a new folder of files, and returns its output and the folder.
func run(t *testing.T, files map[string]string, program string, args ...string) (out, folder string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("%s is not on the PATH, so nothing checks that it accepts the output", program)
	}
	folder = t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var complaints strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = folder, &complaints
	cmd.Env = append(os.Environ(), "XDG_CACHE_HOME="+folder, "JAVA_OPTS=-XX:TieredStopAtLevel=1")
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", program, err, output, &complaints)
	}
	return string(output), folder
}

// This is Groovy, which Nextflow's configuration is written in, and not Nextflow itself.
func TestGroovyEvaluatesTheNextflowConfiguration(t *testing.T) {
	t.Parallel()
	long := "RNA:" + strings.Repeat("DEEP:", 14) + "SORT"
	names := []string{"RNA:ALIGN_STAR", "a.b", `it's "$HOME" \u000a */ (x|y)`, "!négatif", "'; System.exit(9); '"}
	input := syntheticTrace(names...)
	want := recommended(t, input)[names[0]]
	app := application{Name: "x\\u000aSystem.exit(9)\nSystem.exit(9)", labelled: true}
	for _, name := range []string{"QC:FAST_QC", long} {
		s := want
		s.Name = engines.TaskType(v1alpha1.EngineNextflow, name)
		app.TaskTypes = append(app.TaskTypes, s)
	}
	// Two configurations in one file save a start of the Java machine.
	config := strings.TrimSuffix(printed(t, input, nextflow), "}\n") + strings.Replace(nextflowConfig(app), "process {", "", 1)
	matching := slices.Concat(names, []string{"QC:FAST_QC", long})
	asked, _ := json.Marshal(slices.Concat(matching, []string{"aXb", "RNA_ALIGN_STAR", "QC:FAST_QC2"}))
	script, _ := filepath.Abs("testdata/evaluate.groovy")
	out, _ := run(t, map[string]string{"snug.config": config, "names.json": string(asked)}, "groovy", script)

	var processes []struct {
		Selectors, MaxRetries, CPUs int
		ErrorStrategy               string
		Memory, Time                []int64
	}
	if err := json.Unmarshal([]byte(out), &processes); err != nil || len(processes) != len(matching)+3 {
		t.Fatalf("%v in %s", err, out)
	}
	for i, p := range processes[:len(matching)] {
		if p.Selectors != 1 || p.ErrorStrategy != "retry" || p.MaxRetries != 3 || p.CPUs != 2 ||
			!slices.Equal(p.Memory, append(slices.Clone(want.Memory), declared)) || p.Time[1] < want.Deadline[1] || p.Time[1] >= want.Deadline[1]+60 {
			t.Errorf("%q gets %+v, want %+v", matching[i], p, want)
		}
	}
	for _, p := range processes[len(matching):] {
		if p.Selectors != 0 {
			t.Errorf("another process gets %+v", p)
		}
	}
}

// Each rule notes what it was given. align fails until it has what it declared, on an input of 10Mi.
const snakefile = `
rule all:
    input: "aligned", "flattened"

rule reads:
    output: "reads"
    shell: "head -c 10485760 /dev/zero > {output}"

rule align:
    input: "reads"
    output: touch("aligned")
    threads: 8
    %s
    shell: "echo {threads} {resources.mem_mb} {resources.runtime} >> align.log; test {resources.mem_mb} -gt 17000"

rule flat:
    output: touch("flattened")
    threads: 8
    resources: mem_mb=17180
    shell: "echo {threads} {resources.mem_mb} >> flat.log"
`

const declaration = "resources: mem_mb=17180, runtime=9999"

func TestSnakemakeAppliesTheSizesOnEveryAttempt(t *testing.T) {
	t.Parallel()
	input := syntheticTrace("align", "flat", "absent")
	want := recommended(t, input)
	version, _ := run(t, nil, "snakemake", "--version")
	profile := printed(t, input, snakemake)

	t.Run("from the profile", func(t *testing.T) {
		t.Parallel()
		files, args := map[string]string{"config.yaml": profile, "Snakefile": fmt.Sprintf(snakefile, declaration)}, []string{"--profile", "."}
		if strings.HasPrefix(version, "7.") {
			// Version 7 evaluates expressions only as default resources. The rest of the profile is read as it is.
			args = append(args, "--set-resources", "flat:mem_mb=1", "--default-resources")
			for _, match := range regexp.MustCompile(`"align:(.*)"`).FindAllStringSubmatch(profile, -1) {
				args = append(args, match[1])
			}
			files["Snakefile"] = fmt.Sprintf(snakefile, "")
		}
		_, folder := run(t, files, "snakemake", append(args, "--cores", "8", "--scheduler", "greedy")...)
		checkAttempts(t, folder, want["align"])
	})
	t.Run("from the included file", func(t *testing.T) {
		t.Parallel()
		if !strings.HasPrefix(version, "7.") {
			t.Skipf("the included file is for Snakemake 7, and this is %s", version)
		}
		files := map[string]string{
			"snug.smk": printed(t, input, snakemake7), "Snakefile": fmt.Sprintf(snakefile, declaration) + "\ninclude: \"snug.smk\"\n",
		}
		_, folder := run(t, files, "snakemake", "--cores", "8", "--scheduler", "greedy")
		checkAttempts(t, folder, want["align"])
		got, _ := os.ReadFile(filepath.Join(folder, "flat.log"))
		if line := fmt.Sprintln(2, (want["flat"].Memory[0]+megabyte-1)/megabyte); string(got) != line {
			t.Errorf("flat was given %q, want %q", got, line)
		}
	})
}

func checkAttempts(t *testing.T, folder string, want sizes) {
	t.Helper()
	log, _ := os.ReadFile(filepath.Join(folder, "align.log"))
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	if len(lines) != attempts {
		t.Fatalf("the attempts were given %q", log)
	}
	first := float64(want.MemoryByInput.Base) + want.MemoryByInput.PerInputByte*10*mib
	if first < 300*mib || first > 600*mib {
		t.Errorf("a task that needs 300Mi first gets %.0fMi", first/mib)
	}
	for i, memory := range []float64{first, 2 * first, 4 * first, declared} {
		var threads, megabytes, minutes int64
		_, err := fmt.Sscan(lines[i], &threads, &megabytes, &minutes)
		if given := float64(megabytes * megabyte); err != nil || threads != 2 || given < memory || given > 1.01*memory || minutes != (want.Deadline[i]+59)/60 {
			t.Errorf("attempt %d was given %q, want 2 threads, %.0f MB and %d s", i+1, lines[i], memory/megabyte, want.Deadline[i])
		}
	}
}
