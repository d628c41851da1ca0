package trace

import (
	"bufio"
	"errors"
	"fmt"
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

// AppendCSV adds records to a native CSV file that is open for reading from its start
// and for appending. An empty file gets a header with every column; any other keeps
// its own, and takes the values that it has columns for. There is one write.
func AppendCSV(file io.ReadWriter, records ...Record) error {
	list, text, err := columnsToAppend(file)
	if err != nil {
		return err
	}
	cells := make([]string, len(list))
	for i := range records {
		formatRow(cells, list, &records[i], false)
		text = table.AppendRow(text, cells)
	}
	_, err = file.Write(text)
	return err
}

// columnsToAppend also returns what must be written before the first new row.
func columnsToAppend(file io.Reader) (list []*column, lead []byte, err error) {
	in := bufio.NewReader(file)
	if _, err := in.Peek(1); errors.Is(err, io.EOF) {
		for i := range columns {
			if c := &columns[i]; c.getText != nil || c.getNumber != nil {
				list = append(list, c)
			}
		}
		return list, table.AppendRow(nil, namesOf(list)), nil
	}
	lines := table.NewLines(in)
	header, err := lines.Next()
	if err != nil {
		return nil, nil, err
	}
	for _, name := range table.Split(header.Text, ',') {
		if m, ok := meanings[table.Key(name)]; ok && m.rank == 0 {
			list = append(list, m.column)
		} else {
			list = append(list, &column{name: name})
		}
	}
	if names := namesOf(list); !slices.Contains(names, typeColumn) || len(names) == 1 {
		return nil, nil, fmt.Errorf("line 1 is not the header of a native CSV file: %.80q", header.Text)
	}
	if lead, err = missingLineEnd(file, lines); err != nil {
		return nil, nil, err
	}
	return list, lead, nil
}

// missingLineEnd looks at the last byte alone where it can, so that appending does not slow as a file grows.
func missingLineEnd(file io.Reader, lines *table.Lines) ([]byte, error) {
	if seeker, ok := file.(io.Seeker); ok {
		if _, err := seeker.Seek(-1, io.SeekEnd); err != nil {
			return nil, err
		}
		lines = table.NewLines(file)
	}
	err := eachLine(lines, func(table.Line) error { return nil })
	if lines.Last().Unended {
		return []byte("\n"), err
	}
	return nil, err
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
