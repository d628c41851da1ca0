package trace

import (
	"bufio"
	"io"
	"slices"
	"strconv"

	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/table"
)

// WriteCSV writes traces as one native CSV table, which reads back as the same records.
// Beyond the first nine, it has only the columns that it needs.
func WriteCSV(w io.Writer, traces ...*Trace) error {
	list := neededColumns(traces)
	out := bufio.NewWriter(w)
	line := table.AppendRow(nil, namesOf(list))
	if _, err := out.Write(line); err != nil {
		return err
	}
	cells := make([]string, len(list))
	for _, t := range traces {
		for i := range t.Records {
			formatRow(cells, list, &t.Records[i], t.Synthetic)
			line = table.AppendRow(line[:0], cells)
			if _, err := out.Write(line); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

func formatRow(cells []string, list []*column, r *Record, synthetic bool) {
	for i, c := range list {
		if cells[i] = c.format(r); c.name == syntheticColumn {
			cells[i] = strconv.FormatBool(synthetic)
		}
	}
}

func namesOf(list []*column) []string {
	names := make([]string, len(list))
	for i, c := range list {
		names[i] = c.name
	}
	return names
}

func neededColumns(traces []*Trace) []*column {
	var list []*column
	for i := range columns {
		if c := &columns[i]; i < coreColumns || slices.ContainsFunc(traces, c.neededBy) {
			list = append(list, c)
		}
	}
	return list
}

// neededBy reports whether a record has a value in the column, or would be given
// one by a reader that found the column absent.
func (c *column) neededBy(t *Trace) bool {
	if c.name == syntheticColumn {
		return t.Synthetic
	}
	blank := c.format(&Record{})
	for i := range t.Records {
		if r := &t.Records[i]; c.format(r) != blank || c.impliedBy(r) {
			return true
		}
	}
	return false
}

func (c *column) impliedBy(r *Record) bool {
	switch c.name {
	case distributionColumn, progressColumn:
		return r.SubmitKnown
	case coresColumn:
		return r.Declared[estimator.CPU] > 0
	case lowerBoundsColumn:
		return r.Outcome != Succeeded
	}
	return false
}
