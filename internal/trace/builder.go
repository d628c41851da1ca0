package trace

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"snug.dev/snug/internal/table"
)

// largeTrace is the number of records from which it pays to count a file's lines.
const largeTrace = 1 << 13

// builder gathers the records of one file.
type builder struct {
	*Trace
	opts Options
	// countLines, if set, counts the lines of the whole file.
	countLines func() int
	// lines holds the line that each record came from.
	lines []int32
	// names lets records share one copy of each string, and none keep its line alive.
	names map[string]string
	// workunits are those of a BOINC file, by id.
	workunits map[string]workunit
}

func (b *builder) add(line int, r *Record) error {
	if len(b.Records) == maxRecords {
		return table.Errorf(line, "%w of %d records", errLimit, maxRecords)
	}
	if len(b.Records) == cap(b.Records) {
		b.grow(line)
	}
	if r.Type == "" {
		r.Type = b.opts.Type
	}
	if r.ID = strings.Clone(r.ID); r.ID == "" {
		r.ID = strconv.Itoa(len(b.Records) + 1)
	}
	for _, text := range [...]*string{&r.Application, &r.Run, &r.Type, &r.User, &r.Parameters, &r.Site, &r.Queue, &r.Group} {
		*text = b.intern(*text)
	}
	for i, parent := range r.Parents {
		r.Parents[i] = b.intern(parent)
	}
	b.Records, b.lines = append(b.Records, *r), append(b.lines, int32(line))
	return nil
}

// grow makes room for a large file in one step. Growing by degrees would hold two
// copies of the records at the moment when there are most of them.
func (b *builder) grow(line int) {
	room := max(2*len(b.Records), 16)
	if len(b.Records) >= largeTrace && b.countLines != nil {
		// Some formats take several lines for a record.
		share := min(1, 1.2*float64(len(b.Records))/float64(line))
		room = max(int(share*float64(b.countLines())), len(b.Records)+1)
		b.countLines = nil
	}
	b.Records = append(make([]Record, 0, min(room, maxRecords)), b.Records...)
}

func (b *builder) intern(text string) string {
	if text == "" {
		return ""
	}
	shared, ok := b.names[text]
	if !ok {
		shared = strings.Clone(text)
		b.names[shared] = shared
	}
	return shared
}

func (b *builder) warnf(format string, args ...any) {
	b.Warnings = append(b.Warnings, fmt.Sprintf(format, args...))
}

func (b *builder) skip(line int, reason string) {
	b.countSkipped(Skip{Reason: reason, Rows: 1, FirstLine: line})
}

func (t *Trace) countSkipped(skip Skip) {
	if i := slices.IndexFunc(t.Skipped, func(s Skip) bool { return s.Reason == skip.Reason }); i >= 0 {
		t.Skipped[i].Rows += skip.Rows
		return
	}
	t.Skipped = append(t.Skipped, skip)
}

// Reasons to skip a row that is not at fault.
const (
	unfinished = "not finished"
	neverRan   = "never ran"
	faulty     = "faulty"
)

// reject stops the reading at a faulty row, unless such rows are to be skipped.
func (b *builder) reject(line int, cause error) error {
	if placed, ok := errors.AsType[*table.Error](cause); ok {
		cause = placed.Err
	}
	switch {
	case errors.Is(cause, table.ErrAmbiguousNumber):
		return table.Errorf(line, "%w; add --decimal point or --decimal comma", cause)
	case errors.Is(cause, table.ErrAmbiguousDate):
		return table.Errorf(line, "%w; add --date-order dmy or --date-order mdy", cause)
	case errors.Is(cause, errAmbiguousUnit):
		return &table.Error{Line: line, Err: cause}
	case !b.opts.SkipBadRows:
		return table.Errorf(line, "%w (--skip-bad-rows leaves such rows out)", cause)
	}
	if !slices.ContainsFunc(b.Skipped, func(s Skip) bool { return s.Reason == faulty }) {
		b.warnf("line %d: %v", line, cause)
	}
	b.skip(line, faulty)
	return nil
}

// eachLine calls read for every line that is not blank.
func eachLine(lines *table.Lines, read func(table.Line) error) error {
	for {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && !line.Blank() {
			err = read(line)
		}
		if err != nil {
			return err
		}
	}
}
