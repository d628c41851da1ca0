// Package table reads text and tables as people and spreadsheets save them:
// any line ending and separator, with title and blank rows.
package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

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

// ErrNotText is wrapped by the error for bytes that Decode cannot read.
var ErrNotText = errors.New(`the text is not UTF-8; save the file as UTF-8 ("CSV UTF-8" in a spreadsheet), ` +
	"or convert it, as with iconv -f WINDOWS-1252 -t UTF-8")

// Decode reads UTF-8, or UTF-16 that starts with a byte order mark. It fails at the first byte that is neither.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator))
}

// ReadAll reads the whole of a decoded text, and places any fault at its line.
func ReadAll(decoded io.Reader) ([]byte, error) {
	text, err := io.ReadAll(decoded)
	if err != nil {
		return nil, readError(1+bytes.Count(text, []byte("\n")), err)
	}
	return text, nil
}

func readError(line int, err error) error {
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		err = ErrNotText
	}
	return &Error{line, err}
}
