// Speed times snug's commands on a large synthetic trace, against snug convert on the same file:
//
//	go run ./test/bench/speed [-tasks N] [-types N] BINARY
package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"
)

// commands start with the one that only reads and writes the trace.
var commands = []string{"convert", "recommend", "profile", "eval sizing --method auto"}

func main() {
	tasks, types := flag.Int("tasks", 1_000_000, "tasks in the trace"), flag.Int("types", 20, "task types in the trace")
	flag.Parse()
	if err := run(context.Background(), flag.Arg(0), *tasks, *types); err != nil {
		fmt.Fprintln(os.Stderr, "speed:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, binary string, tasks, types int) error {
	if binary == "" || tasks < 1 || types < 1 {
		return errors.New("name snug's binary, and ask for at least one task and one type")
	}
	folder, err := os.MkdirTemp("", "snug-speed")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	path := filepath.Join(folder, "synthetic.csv")
	if err := writeTrace(path, tasks, types); err != nil {
		return err
	}
	fmt.Printf("\n== speed\n%d synthetic tasks of %d types, on %d cores\n", tasks, types, runtime.NumCPU())
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "command\tseconds\tover convert\tCPU seconds\tover convert\tpeak MiB")
	var convert cost
	for i, command := range commands {
		c, err := measure(ctx, binary, append(strings.Fields(command), path))
		if err != nil {
			return fmt.Errorf("snug %s: %w", command, err)
		}
		if i == 0 {
			convert = c
		}
		_, _ = fmt.Fprintf(table, "%s\t%.1f\t%.1f\t%.1f\t%.1f\t%d\n", command, c.wall, c.wall/convert.wall, c.cpu, c.cpu/convert.cpu, c.peakBytes>>20)
	}
	return table.Flush()
}

// writeTrace starts a task every second. A third of the types have a flat need, and the others' grows with the input.
func writeTrace(path string, tasks, types int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 2))
	_, _ = fmt.Fprintln(out, "application,run,task,type,start_seconds,runtime_seconds,input_bytes,peak_memory_bytes,requested_memory_bytes")
	for i := range tasks {
		taskType, input := random.IntN(types), 1e9*math.Exp(0.7*random.NormFloat64())
		peak := (1e9 + float64(taskType%3)*input) * math.Exp(0.05*random.NormFloat64())
		_, _ = fmt.Fprintf(out, "synthetic,run%d,t%d,type%d,%d,%.1f,%.0f,%.0f,32000000000\n", i/10_000, i, taskType, i, input/1e7, input, peak)
	}
	return errors.Join(out.Flush(), file.Close())
}

type cost struct {
	wall, cpu float64
	peakBytes int64
}

func measure(ctx context.Context, binary string, args []string) (cost, error) {
	cmd, began := exec.CommandContext(ctx, binary, args...), time.Now()
	var warnings strings.Builder
	cmd.Stderr = &warnings
	if err := cmd.Run(); err != nil {
		return cost{}, fmt.Errorf("%w: %s", err, warnings.String())
	}
	c := cost{wall: time.Since(began).Seconds(), cpu: (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()}
	// Linux counts in kibibytes, and macOS in bytes.
	if c.peakBytes = cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss; runtime.GOOS != "darwin" {
		c.peakBytes <<= 10
	}
	return c, nil
}
