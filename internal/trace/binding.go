package trace

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"snug.dev/snug/internal/table"
)

// aliases are other tables' usual names for native columns, best first.
var aliases = map[string][]string{
	"application":               {"pipeline", "workflow"},
	runColumn:                   {"run_id", "run_name"},
	"task":                      {"task_id", "job_id", "id"},
	typeColumn:                  {"task_type", "job_name", "process", "rule", "executable", "program", "name"},
	submitColumn:                {"submit_time", "submitted", "submitted_at"},
	"start_seconds":             {"start_time", "started", "started_at"},
	"end_seconds":               {"end_time", "ended", "finished_at"},
	runtimeColumn:               {"elapsed", "walltime", "wallclock", "duration"},
	distributionColumn:          {"wait", "wait_time", "queue_wait"},
	"input_bytes":               {"input_size"},
	"output_bytes":              {"output_size"},
	"peak_memory_bytes":         {"max_rss", "peak_rss", "max_memory", "max_mem", "peak_mem"},
	"requested_memory_bytes":    {"mem_req", "req_mem"},
	"requested_runtime_seconds": {"wallclock_req", "walltime_req", "requested_time"},
	requestedCPUColumn:          {"processors_req", "cpus_req", "req_cpus", "cpus"},
	"user":                      {"user_name"},
	"parameters":                {"submit_line", "arguments"},
	"site":                      {"cluster"},
	"queue":                     {"partition"},
	outcomeColumn:               {"state", "status"},
}

// headerUnits may follow a name, as in "Runtime (min)" or "peak_memory_mib".
var headerUnits = []string{
	"bytes", "b", "kib", "mib", "gib", "tib", "kb", "mb", "gb", "tb",
	"seconds", "s", "sec", "secs", "ms", "milliseconds", "min", "mins", "minutes", "h", "hours", "days",
}

// headerName is what a name in a header stands for.
type headerName struct {
	column *column
	unit   string
	// rank orders the names for one column, from 0 for its own.
	rank int
}

var headerNames = listHeaderNames()

func listHeaderNames() map[string]headerName {
	byKey := map[string]headerName{}
	for i := range columns {
		c := &columns[i]
		for rank, stem := range slices.Concat([]string{c.stem()}, aliases[c.name]) {
			byKey[table.Key(stem)] = headerName{c, "", 2*rank + 2}
			for _, name := range headerUnits {
				if _, ok := c.kind.unit(name); ok {
					byKey[table.Key(stem+name)] = headerName{c, name, 2*rank + 1}
				}
			}
		}
	}
	for i := range columns {
		byKey[table.Key(columns[i].name)] = headerName{column: &columns[i]}
	}
	return byKey
}

// binding ties a native column to one of a table's.
type binding struct {
	*column
	index  int
	table  *table.Reader
	theirs string
	bare   unit
	// unitStated says that bare comes from the user or from the name.
	unitStated bool
}

type bindings []binding

func (list bindings) has(name string) bool {
	return slices.ContainsFunc(list, func(b binding) bool { return b.name == name })
}

var unitInName = regexp.MustCompile(`[ _(\[]([A-Za-z]+|%)[)\]]?$`)

// bindMappings binds the columns that the user named.
func bindMappings(t *table.Reader, mappings []Mapping) (bindings, error) {
	var list bindings
	for _, m := range mappings {
		c, err := columnNamed(m.Ours)
		if err != nil {
			return nil, err
		}
		index, ok := t.Column(table.Key(m.Theirs))
		if !ok {
			return nil, table.Errorf(t.HeaderLine, "--column names %q, but the columns are %s", m.Theirs, listHeader(t))
		}
		bound := binding{column: c, table: t, index: index, theirs: t.Header[index], bare: baseUnit}
		if u, ok := c.kind.unit(m.Unit); ok {
			bound.bare, bound.unitStated = u, true
		} else if suffix := unitInName.FindStringSubmatch(bound.theirs); suffix != nil {
			if err := bound.takeUnit(suffix[1]); err != nil {
				return nil, &table.Error{Line: t.HeaderLine, Err: err}
			}
		}
		list = append(list, bound)
	}
	return list, nil
}

// takeUnit adopts the unit in a column's name, if it is one.
func (b *binding) takeUnit(name string) error {
	u, ok := b.kind.unit(name)
	if ok && u.base == 1000 {
		return fmt.Errorf("%w: column %q could count in powers of 1000 or of 1024; %s",
			errAmbiguousUnit, b.theirs, b.adviseUnit(name))
	}
	if ok {
		b.bare, b.unitStated = u, true
	}
	return nil
}

func (b *binding) adviseUnit(name string) string {
	prefix := strings.ToUpper(name[:1])
	return fmt.Sprintf("add --column '%s=%s:%siB' for 1024, or end it in :%[3]sB for 1000", b.name, b.theirs, prefix)
}

// bindByName adds to the user's bindings the best name that the header has for each
// other column. It also returns why columns that look useful had to be left out.
func bindByName(t *table.Reader, list bindings) (bound bindings, unread []error) {
	var found []int
	for i, name := range t.Header {
		taken := slices.ContainsFunc(list, func(b binding) bool { return b.index == i })
		if m, ok := headerNames[table.Key(name)]; ok && (!taken || m.rank == 0) {
			found = append(found, i)
		}
	}
	nameAt := func(i int) headerName { return headerNames[table.Key(t.Header[i])] }
	slices.SortStableFunc(found, func(a, b int) int { return nameAt(a).rank - nameAt(b).rank })
	for _, i := range found {
		m := nameAt(i)
		if list.has(m.column.name) {
			continue
		}
		b := binding{column: m.column, table: t, index: i, theirs: t.Header[i], bare: baseUnit, unitStated: m.rank == 0}
		err := b.takeUnit(m.unit)
		if b.kind == size && m.rank > 0 && m.unit == "" {
			err = fmt.Errorf("%w: column %q does not say its unit; add --column '%s=%s:MiB', or whichever unit it is",
				errAmbiguousUnit, b.theirs, b.name, b.theirs)
		}
		if err != nil {
			unread = append(unread, err)
			continue
		}
		list = append(list, b)
	}
	return list, unread
}

// read stores the row's cells in r, and any fault in f.
func (list bindings) read(f *fields, cells []string, r *nativeRow) {
	for i := range list {
		b := &list[i]
		cell := cells[b.index]
		if b.kind != words {
			b.readNumber(f, cell, r)
			continue
		}
		// A task can be called NA, but an outcome cannot.
		if table.Missing(cell) && slices.Contains([]string{outcomeColumn, lowerBoundsColumn, syntheticColumn}, b.name) {
			cell = ""
		}
		if err := b.setText(r, table.PlainCell(cell)); err != nil {
			f.fail(b.theirs, err)
		}
	}
}

func (b *binding) readNumber(f *fields, cell string, r *nativeRow) {
	firstFault := f.err == nil
	b.setNumber(r, f.parseAs(b.table.Notation(b.index), b.theirs, cell, b.kind, b.bare))
	if firstFault && errors.Is(f.err, errAmbiguousUnit) {
		_, suffix := cutUnit(cell)
		f.err = fmt.Errorf("%w; %s", f.err, b.adviseUnit(suffix))
	}
	// Two parts are minutes and seconds to Slurm, but hours and minutes to a spreadsheet.
	if b.kind == duration && strings.Count(cell, ":") == 1 && !strings.ContainsAny(cell, ".,") {
		f.fail(b.theirs, fmt.Errorf("%w: %.40q could be hours:minutes or minutes:seconds; write all three parts",
			errAmbiguousUnit, cell))
	}
}

func listHeader(t *table.Reader) string {
	return fmt.Sprintf("%.300q", strings.Join(t.Header, ", "))
}
