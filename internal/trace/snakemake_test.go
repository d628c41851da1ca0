package trace

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// Snakemake 7.21.0 wrote this file for a job that ran two programs in turn, each holding 200 MiB for 2 s of CPU time.
// That is 0.42 cores, where its cpu_time gives 0.21.
func TestABenchmarkOfTheRealSnakemake(t *testing.T) {
	wantRows(t, read(t, fixture(t, "snakemake-7.21.tsv")), "runtime peak_memory cpu_cores", "9.5284|226911846|0.3886")
}

func TestSnakemakesCPUIsTheLargerOfItsTwoCounts(t *testing.T) {
	for cells, want := range map[string]string{
		"250.00\t5.00": "2.5", // cpu_time holds the last subprocess only
		"0.00\t250.00": "2.5", // mean_load saw no process twice
		"2.50\t250.00": "2.5", // some releases write mean_load in cores
		"0.00\t0.00":   "",
	} {
		wantRows(t, read(t, "s\th:m:s\tmean_load\tcpu_time\n100\t0:01:40\t"+cells+"\n"), "cpu_cores", want)
	}
}

func TestSnakemakeBenchmarksJoin(t *testing.T) {
	const job = "s\th:m:s\tmax_rss\n1\t0:00:01\t1\n"
	folder := folderOf(t, "benchmarks", map[string]string{
		"align/liver.tsv": job, "trim/liver.tsv": job, "lung.sort.benchmark.txt": job, ".hidden/x": "?",
	})
	got := readFolder(t, folder, 1)[0]
	wantRows(t, got, "run task type", "benchmarks|liver|align", "benchmarks|lung.sort.benchmark|sort", "benchmarks|liver#2|trim")
	wantNotes(t, got, "align/liver.tsv: with no rule_name, rules are taken from the paths: align, sort, trim; "+
		"if that is wrong, add a pattern such as --rule-path '{sample}/{rule}.tsv'")
}

// benchmarks writes a file for each rule and sample. Each rule needs ten times what the one before it does.
func benchmarks(t *testing.T, layout string, rules, samples []string) string {
	files := map[string]string{}
	for i, rule := range rules {
		for j, sample := range samples {
			need := fmt.Sprint(10+4*j, strings.Repeat("0", i))
			files[strings.NewReplacer("{rule}", rule, "{sample}", sample).Replace(layout)] = "s\th:m:s\tmax_rss\n" + need + "\t0:00:01\t" + need + "\n"
		}
	}
	return folderOf(t, "benchmarks", files)
}

func typesOf(t *Trace) []string {
	var types []string
	for i := range t.Records {
		types = append(types, t.Records[i].Type)
	}
	return slices.Compact(slices.Sorted(slices.Values(types)))
}

func TestSnakemakeRulesAreFoundWhereverThePathHasThem(t *testing.T) {
	layouts := strings.Fields(`{rule}/{sample}.tsv {sample}/{rule}.tsv {rule}/{sample}/run.tsv {sample}/benchmarks/{rule}.txt {rule}.{sample}.tsv
		{sample}.{rule}.benchmark.txt {rule}_{sample}.tsv {sample}_{rule}.tsv {rule}-{sample}.txt {sample}/{rule}/{sample}.tsv
		{sample}/{sample}.{rule}.tsv {sample}/{sample}_{rule}.tsv`)
	for _, layout := range layouts {
		for _, rules := range [][]string{{"count", "map"}, {"bowtie2", "hisat2"}, {"bwa_mem", "fastqc", "sort_bam"}} {
			for _, samples := range [][]string{{"liver", "lung"}, {"S1", "S2", "S3"}} {
				if got := typesOf(readFolder(t, benchmarks(t, layout, rules, samples), 1)[0]); !slices.Equal(got, rules) {
					t.Errorf("%s with %q: got the rules %q, want %q", layout, samples, got, rules)
				}
			}
		}
	}
}

func TestNumberedSnakemakeRulesAreNotTakenForSamples(t *testing.T) {
	rules := []string{"step1", "step2"}
	if got := typesOf(readFolder(t, benchmarks(t, "{rule}/{sample}.tsv", rules, []string{"liver", "lung"}), 1)[0]); !slices.Equal(got, rules) {
		t.Errorf("got the rules %q, want %q", got, rules)
	}
}

func TestSnakemakeRulesWithOneJobEachKeepTheirWholeNames(t *testing.T) {
	rules := []string{"bwa_index", "bwa_mem", "samtools_index"}
	if got := typesOf(readFolder(t, benchmarks(t, "{rule}.tsv", rules, []string{""}), 1)[0]); !slices.Equal(got, rules) {
		t.Errorf("got the rules %q, want %q", got, rules)
	}
}

func TestTheUserSaysWhereThePathHasTheRule(t *testing.T) {
	opts, err := parseFlags("--rule-path={sample}/{rule}.tsv")
	if err != nil {
		t.Fatal(err)
	}
	traces, err := ReadFiles(t.Context(), []string{benchmarks(t, "{sample}/{rule}.tsv", []string{"count", "map"}, []string{"liver"})}, opts)
	if err != nil {
		t.Fatal(err)
	}
	wantRows(t, traces[0], "type", "count", "map")
	wantNotes(t, traces[0])
}
