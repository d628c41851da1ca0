// Command operator measures the real manager, as a process of its own, against a real etcd and
// API server with a scripted node. It needs Linux and bin/snug.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"snug.dev/snug/internal/cli/cmdutil"
)

const resultFile = "bin/bench/operator.json"

// figure is one row of the result. A bar of zero means that it has none.
type figure struct {
	key     string
	value   float64
	bar     float64
	meaning string
}

type part struct {
	name    string
	measure func(context.Context, *bench) error
}

var parts = []part{
	{"probe", measureProbe}, {"scale", measureScale}, {"resize", measureResizing}, {"crowd", measureCrowd}, {"unrelated", measureUnrelated}, {"refusal", measureRefusal},
	// This is last because it starts the local cluster, which would take CPU from the others.
	{"chain", measureChain},
}

type bench struct {
	// tasks is the size of the smaller run. The larger has ten times as many.
	tasks   int
	figures []figure
}

func (b *bench) add(key string, value, bar float64, meaning string, args ...any) {
	b.figures = append(b.figures, figure{key, value, bar, fmt.Sprintf(meaning, args...)})
	log.Printf("%s = %.3g", key, value)
}

func main() {
	ctrllog.SetLogger(logr.Discard())
	b := &bench{}
	flag.IntVar(&b.tasks, "tasks", 10_000, "the size of the smaller run; the bars are for the default")
	only := flag.String("only", "", "measure only these parts, separated by commas: probe, scale, resize, crowd, unrelated, refusal, chain")
	flag.Parse()
	if err := b.run(*only); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(only string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	for _, p := range parts {
		if only != "" && !slices.Contains(strings.Split(only, ","), p.name) {
			continue
		}
		log.Printf("measuring: %s", p.name)
		if err := p.measure(ctx, b); err != nil {
			return errors.Join(fmt.Errorf("%s: %w", p.name, err), b.report())
		}
	}
	return b.report()
}

func (b *bench) report() error {
	values := map[string]float64{}
	var rows [][]string
	for _, f := range b.figures {
		values[f.key] = f.value
		verdict := ""
		if f.bar > 0 && f.value <= f.bar {
			verdict = fmt.Sprintf("≤ %g", f.bar)
		} else if f.bar > 0 {
			verdict = fmt.Sprintf("MISSES %g", f.bar)
		}
		rows = append(rows, []string{f.key, fmt.Sprintf("%.2f", f.value), verdict, f.meaning})
	}
	text, err := json.MarshalIndent(values, "", "  ")
	return errors.Join(err,
		cmdutil.WriteTable(os.Stdout, []string{"KEY", "VALUE", "BAR", "MEANING"}, rows),
		os.MkdirAll(filepath.Dir(resultFile), 0o755),
		os.WriteFile(resultFile, append(text, '\n'), 0o644))
}

func timed(work func() error) (time.Duration, error) {
	start := time.Now()
	err := work()
	return time.Since(start), err
}
