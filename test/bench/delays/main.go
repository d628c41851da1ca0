// Command delays measures deadlines, second instances and finish times, by running
// Workflows through the operator's own decisions in simulated time.
//
// Each argument is a folder with the recorded runs of one application. With none,
// only the synthetic runs are measured.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/stat"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/trace"
)

const parallelism = 64

type application struct {
	name string
	runs []*recordedRun
}

func main() {
	races := flag.Bool("races", true, "measure second instances, which takes most of the time")
	flag.Parse()
	var recorded []application
	for _, folder := range flag.Args() {
		recorded = append(recorded, must(load(folder)))
	}
	if *races {
		printRaces(append([]application{
			{"synthetic", syntheticRuns(10, parallelism)},
			{"synthetic, parallelism 16", syntheticRuns(10, 16)},
		}, recorded...))
	}
	if len(recorded) > 0 {
		printReplays("Deadlines and finish times with the default policy", recorded, v1alpha1.DeadlinePolicy{})
		printReplays("The same with no minimum and 5 s to start", recorded, v1alpha1.DeadlinePolicy{MinimumSeconds: 1, StartupSeconds: 5})
	}
}

// load shuffles the runs, since files are often named in order of size.
func load(folder string) (application, error) {
	traces, err := trace.ReadFiles(context.Background(), []string{folder}, trace.Options{})
	app := application{name: filepath.Base(folder)}
	for _, t := range traces {
		app.runs = append(app.runs, newRecordedRun(t.Records, parallelism))
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(app.runs), func(i, j int) { app.runs[i], app.runs[j] = app.runs[j], app.runs[i] })
	return app, err
}

func printRaces(applications []application) {
	var rows [][]string
	for _, app := range applications {
		slow, healthy := must(race(app.runs, 0.05)), must(race(app.runs, 0))
		rows = append(rows, []string{app.name, percent(slow.makespan), percent(slow.work), percent(healthy.work)})
	}
	printTable("Second instances, with 5% of instances ten times slower (synthetic)",
		[]string{"RUNS", "MAKESPAN", "WORK", "WORK WITH NO STRAGGLERS"}, rows)
}

func printReplays(title string, applications []application, policy v1alpha1.DeadlinePolicy) {
	var rows [][]string
	var all replayed
	row := func(name string, r replayed) []string {
		return []string{
			name, fmt.Sprint(r.tasks), share(r.withDeadline, r.tasks), fmt.Sprintf("%d (%.3f%%)", r.stopped, 100*float64(r.stopped)/float64(r.tasks)),
			fmt.Sprintf("%.0f s, %.1f×", median(r.deadlines), median(r.caught)),
			percent(median(r.ofRun)), percent(median(r.ofRest)), share(r.withinLatest, len(r.ofRun)),
		}
	}
	for _, app := range applications {
		r := must(replay(app.runs, policy))
		all.add(r)
		rows = append(rows, row(app.name, r))
	}
	printTable(title, []string{
		"RUNS", "TASKS", "WITH A DEADLINE", "HEALTHY BUT STOPPED", "A HANG IS CAUGHT AFTER", "FINISH ERROR", "OF TIME LEFT", "WITHIN BOUND",
	}, append(rows, row("all", all)))
}

func printTable(title string, header []string, rows [][]string) {
	fmt.Printf("\n%s\n", title)
	must(0, cmdutil.WriteTable(os.Stdout, header, rows))
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	return stat.Quantile(0.5, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
}

func percent(fraction float64) string { return fmt.Sprintf("%.1f%%", 100*fraction) }

func share(part, whole int) string { return percent(float64(part) / float64(whole)) }

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
