package recommend

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"snug.dev/snug/internal/cli/cmdutil"
)

func writeTable(w io.Writer, apps []application) error {
	header := []string{
		"APPLICATION", "TASK TYPE", "OBSERVATIONS", "DECLARED MEMORY", "MEMORY", "TOO SMALL FOR", "ON RETRIES", "CPU", "DISK", "DEADLINE", "MEMORY BY INPUT",
	}
	var rows [][]string
	for _, app := range apps {
		for _, s := range app.TaskTypes {
			row := []string{app.label()}
			for _, text := range s.row() {
				row = append(row, cmp.Or(text, cmdutil.None))
			}
			rows = append(rows, row)
		}
	}
	return cmdutil.WriteTable(w, header, rows)
}

func (s sizes) row() []string {
	first := func(ladder []int64) []int64 { return ladder[:min(1, len(ladder))] }
	seconds := func(n int64) string { return cmdutil.Duration(time.Duration(n) * time.Second) }
	return []string{
		s.Name, strconv.FormatInt(s.Observations, 10), cmdutil.Amount(s.DeclaredMemory, cmdutil.Size),
		joinAmounts(first(s.Memory), cmdutil.Size), s.misfits(), joinAmounts(s.Memory[len(first(s.Memory)):], cmdutil.Size),
		cmdutil.Amount(s.Millicores, cmdutil.Cores), joinAmounts(first(s.Disk), cmdutil.Size), joinAmounts(first(s.Deadline), seconds),
		s.MemoryByInput.describe(),
	}
}

func (l *line) describe() string {
	switch {
	case l == nil:
		return ""
	case l.Base < 0:
		return fmt.Sprintf("%.3g × input - %s", l.PerInputByte, cmdutil.Size(-l.Base))
	}
	return fmt.Sprintf("%.3g × input + %s", l.PerInputByte, cmdutil.Size(l.Base))
}

// misfits says how many of the known tasks the first memory size would not have fitted.
func (s sizes) misfits() string {
	if s.Measured == 0 {
		return ""
	}
	return humanize.Comma(int64(s.TooSmallFor)) + " of " + humanize.Comma(int64(s.Measured))
}
