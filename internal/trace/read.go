package trace

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"snug.dev/snug/internal/table"
)

var (
	errUnknownFormat = errors.New("unknown format")
	errNoColumns     = errors.New("--column is for tables with named columns, and this file is not one")
)

// Read reads a trace in any known format, packed or not.
// The path names the trace, and the place of any fault.
func Read(ctx context.Context, r io.Reader, path string, opts Options) (*Trace, error) {
	b := newBuilder(path, opts)
	if err := b.read(ctx, r); err != nil {
		return nil, err
	}
	return b.result()
}

func buildFile(ctx context.Context, path string, opts Options) (*builder, error) {
	if path == "-" && opts.Stdin != nil {
		b := newBuilder("stdin", opts)
		return b, b.read(ctx, opts.Stdin)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	b := newBuilder(path, opts)
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
		b.countLines = func() int { return countLines(ctx, io.NewSectionReader(f, 0, info.Size())) }
	}
	return b, b.read(ctx, f)
}

func newBuilder(path string, opts Options) *builder {
	return &builder{Trace: &Trace{Name: nameOf(path), Path: path}, opts: opts, names: map[string]string{}}
}

// nameOf drops only extensions that say how a file is stored, since names such as KTH-2.1-cln hold dots.
func nameOf(path string) string {
	stored := []string{".gz", ".bz2", ".csv", ".tsv", ".txt", ".json", ".jsonl", ".swf", ".log", ".xml"}
	name := filepath.Base(path)
	for ext := filepath.Ext(name); ext != name && slices.Contains(stored, strings.ToLower(ext)); ext = filepath.Ext(name) {
		name = strings.TrimSuffix(name, ext)
	}
	return name
}

func (b *builder) read(ctx context.Context, r io.Reader) error {
	unpacked, err := unpack(ctx, r)
	if err == nil {
		err = b.readContent(bufio.NewReader(unpacked))
	}
	if err == nil {
		err = b.link()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", b.Path, err)
	}
	return nil
}

func (b *builder) result() (*Trace, error) {
	switch {
	case len(b.Records) > 0:
		return b.Trace, nil
	case len(b.workunits) > 0:
		return nil, fmt.Errorf("%s: the file holds BOINC workunits only; name their results along with it", b.Path)
	case len(b.Skipped) > 0:
		return nil, fmt.Errorf("%s; no task is left", strings.Join(b.Notes(), "; "))
	}
	return nil, fmt.Errorf("%s: the file holds no tasks", b.Path)
}

// readContent picks a reader by the first bytes, or else by the first lines.
func (b *builder) readContent(raw *bufio.Reader) error {
	// A short or failed peek shows up again at the first read.
	head, _ := raw.Peek(raw.Size())
	if err := refuseBinary(head); err != nil {
		return err
	}
	in := bufio.NewReader(table.Decode(raw))
	head, _ = in.Peek(in.Size())
	var read func(io.Reader) error
	switch head = bytes.TrimSpace(head); {
	case isSnakemakeJSON(head):
		b.Format, read = Snakemake, b.readSnakemakeJSON
	case bytes.HasPrefix(head, []byte("{")):
		b.Format, read = WfFormat, b.readWfFormat
	case isBOINCArchive(head):
		b.Format, read = BOINC, b.readBOINCArchive
	default:
		return b.readText(table.NewLines(in))
	}
	if len(b.opts.Columns) > 0 {
		return errNoColumns
	}
	return read(in)
}

func (b *builder) readText(lines *table.Lines) error {
	sample, err := lines.Peek()
	switch {
	case errors.Is(err, io.EOF):
		return table.ErrEmpty
	case err != nil:
		return err
	case b.opts.Header == nil && isSWF(sample):
		b.Format, err = SWF, b.readSWF(lines)
	case isPBS(sample):
		b.Format, err = PBS, b.readPBS(lines)
	default:
		err = b.readTable(lines, sample)
	}
	if errors.Is(err, errUnknownFormat) && lines.Err() != nil {
		return lines.Err()
	}
	if last := lines.Last(); last.Unended && !last.Blank() {
		b.warnf("line %d has no line ending; if the file was cut short, its last value may be too", last.Number)
	}
	if err == nil && len(b.opts.Columns) > 0 && (b.Format == SWF || b.Format == PBS) {
		return errNoColumns
	}
	return err
}
