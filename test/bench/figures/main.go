// Figures prints how auto compares with the baselines on a folder of traces:
//
//	go run ./test/bench/figures FOLDER [production|blind|memory|curve|workflow|walltime|waits]...
//
// FOLDER holds any of production/, scale-up/ and memory/ (native CSV with peak memory), wfformat/ (a folder
// of runs for each application) and swf/ (job logs). Every figure comes from snug eval's own output.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/cli/eval"
	"snug.dev/snug/internal/cli/traceutil"
	"snug.dev/snug/internal/eval/replay"
)

func main() {
	streams := cmdutil.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
	if err := run(context.Background(), streams, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "figures:", err)
		os.Exit(1)
	}
}

type figure struct {
	name, folder string
	measure      func(b *bench, ctx context.Context, folder string) (replay.Table, error)
}

var figures = []figure{
	{"production", "production", (*bench).production},
	{"blind", "production", (*bench).blind},
	{"memory", "memory", (*bench).memory},
	{"curve", "production", (*bench).curve},
	{"workflow", "wfformat", (*bench).workflow},
	{"walltime", "swf", (*bench).walltime},
	{"waits", "swf", (*bench).waits},
}

func run(ctx context.Context, streams cmdutil.Streams, args []string) error {
	if len(args) == 0 {
		return errors.New("name the folder of traces, as in: make bench DATA=folder")
	}
	data, wanted := args[0], args[1:]
	for _, name := range wanted {
		if !slices.ContainsFunc(figures, func(f figure) bool { return f.name == name }) {
			return fmt.Errorf("no figure is called %q: choose from production, blind, memory, curve, workflow, walltime, waits", name)
		}
	}
	b, printed := &bench{streams: streams}, false
	for _, f := range figures {
		if len(wanted) > 0 && !slices.Contains(wanted, f.name) {
			continue
		}
		folder := filepath.Join(data, f.folder)
		if _, err := os.Stat(folder); err != nil {
			streams.Warnf("skipping %s: %v", f.name, err)
			continue
		}
		table, err := f.measure(b, ctx, folder)
		if err != nil {
			return err
		}
		if printed {
			_, _ = fmt.Fprintln(streams.Out)
		}
		if err := traceutil.WriteSections(streams.Out, []traceutil.Section{{Heading: f.name, Tables: []replay.Table{table}}}); err != nil {
			return err
		}
		printed = true
	}
	if !printed {
		return fmt.Errorf("%s holds none of the traces that these figures need", data)
	}
	return nil
}

type bench struct {
	streams cmdutil.Streams
}

// eval runs snug eval, and returns its results without their tables.
func (b *bench) eval(ctx context.Context, args ...string) ([]replay.Result, error) {
	var out bytes.Buffer
	cmd := eval.NewCommand(cmdutil.Streams{In: b.streams.In, Out: &out, Err: b.streams.Err})
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	cmd.SetArgs(append(args, "--output", "json"))
	if err := cmd.ExecuteContext(ctx); err != nil {
		return nil, err
	}
	var document struct {
		Results []struct {
			replay.Result
			Tables json.RawMessage `json:"tables"`
		} `json:"results"`
	}
	if err := json.Unmarshal(out.Bytes(), &document); err != nil {
		return nil, err
	}
	results := make([]replay.Result, len(document.Results))
	for i, result := range document.Results {
		results[i] = result.Result
	}
	return results, nil
}
