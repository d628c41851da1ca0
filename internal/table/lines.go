// Package table reads text and tables as people and spreadsheets save them:
// any common encoding, line ending and separator, with title and blank rows.
package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxLineBytes limits a line, and a row whose quoted cells span several lines.
const MaxLineBytes = 1 << 20

// The sample from which a file's layout and conventions are judged.
const (
	sampleLines = 1000
	sampleBytes = 1 << 20
)

const byteOrderMark = "\ufeff"

// Error is a fault at a line of the input.
type Error struct {
	Line int
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an Error at a line.
func Errorf(line int, format string, args ...any) error {
	return &Error{line, fmt.Errorf(format, args...)}
}

// Decode turns UTF-16 into UTF-8 and drops a byte order mark.
func Decode(r io.Reader) *bufio.Reader {
	in := bufio.NewReader(r)
	// A short or failed peek shows up again at the first read.
	head, _ := in.Peek(4)
	if bytes.HasPrefix(head, []byte(byteOrderMark)) {
		_, _ = in.Discard(len(byteOrderMark))
		return in
	}
	order, ok := utf16Order(head)
	if !ok {
		return in
	}
	return bufio.NewReader(transform.NewReader(in, unicode.UTF16(order, unicode.UseBOM).NewDecoder()))
}

// utf16Order knows UTF-16 by its mark, or by the zero bytes of two ASCII characters.
func utf16Order(head []byte) (unicode.Endianness, bool) {
	switch {
	case len(head) < 4:
		return unicode.LittleEndian, false
	case head[0] == 0xfe && head[1] == 0xff, head[0] == 0 && head[2] == 0 && head[1] != 0:
		return unicode.BigEndian, true
	}
	return unicode.LittleEndian, head[0] == 0xff && head[1] == 0xfe || head[1] == 0 && head[3] == 0 && head[0] != 0
}

// Line is one line of text, without its ending.
type Line struct {
	Number int
	Text   string
	// Unended marks a last line with no line ending, as a cut file has.
	Unended bool
}

// Blank reports whether the line holds only white space.
func (l Line) Blank() bool { return strings.TrimSpace(l.Text) == "" }

// Lines reads numbered lines that end in LF, CRLF or CR.
type Lines struct {
	scanner *bufio.Scanner
	ahead   []Line
	last    Line
	err     error
}

// NewLines reads r in any encoding that Decode knows. A line that is not valid
// UTF-8 is taken as Windows-1252.
func NewLines(r io.Reader) *Lines {
	scanner := bufio.NewScanner(Decode(r))
	scanner.Buffer(make([]byte, 0, 16<<10), MaxLineBytes)
	scanner.Split(splitAfterEnding)
	return &Lines{scanner: scanner}
}

// Next returns the next line, or io.EOF.
func (l *Lines) Next() (Line, error) {
	if len(l.ahead) == 0 {
		return l.scan()
	}
	line := l.ahead[0]
	l.ahead = l.ahead[1:]
	return line, nil
}

// Peek returns a sample of the coming lines without consuming them. It fails
// only if there is no line at all; a later fault is left for Next to meet.
func (l *Lines) Peek() ([]Line, error) {
	size := 0
	for _, line := range l.ahead {
		size += len(line.Text)
	}
	for len(l.ahead) < sampleLines && size < sampleBytes {
		line, err := l.scan()
		if err != nil {
			break
		}
		l.ahead, size = append(l.ahead, line), size+len(line.Text)
	}
	if len(l.ahead) == 0 {
		return nil, l.err
	}
	return l.ahead, nil
}

// Last returns the last line that has been taken from the input.
func (l *Lines) Last() Line { return l.last }

// Err returns the fault that stopped the input, if one has been met.
func (l *Lines) Err() error {
	if errors.Is(l.err, io.EOF) {
		return nil
	}
	return l.err
}

func (l *Lines) scan() (Line, error) {
	if l.err != nil {
		return Line{}, l.err
	}
	more := l.scanner.Scan()
	raw := l.scanner.Bytes()
	text := bytes.TrimRight(raw, "\r\n")
	unended := len(text) == len(raw)
	switch err := l.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		l.err = Errorf(l.last.Number+1, "longer than the limit of %d MiB", MaxLineBytes>>20)
	case err != nil && unended:
		l.err = &Error{l.last.Number + 1, err}
	case !more:
		l.err = io.EOF
	default:
		l.last = Line{l.last.Number + 1, toText(text), unended}
		return l.last, nil
	}
	return Line{}, l.err
}

func toText(raw []byte) string {
	if !utf8.Valid(raw) {
		// Every byte has a meaning in this encoding, so decoding cannot fail.
		raw, _ = charmap.Windows1252.NewDecoder().Bytes(raw)
	}
	// Files that were joined end to end have marks in the middle, and DOS ends one with Ctrl-Z.
	return strings.TrimSuffix(strings.TrimPrefix(string(raw), byteOrderMark), "\x1a")
}

func splitAfterEnding(data []byte, atEOF bool) (int, []byte, error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case end < 0, data[end] == '\r' && end+1 == len(data) && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		end++
	}
	return end + 1, data[:end+1], nil
}
