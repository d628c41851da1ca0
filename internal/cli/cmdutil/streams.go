// Package cmdutil holds what all commands share: streams, output formats and errors.
package cmdutil

import (
	"io"
	"os"

	"golang.org/x/term"
)

// Streams are a command's standard streams. Results go to Out; progress and warnings to Err.
type Streams struct {
	In  io.Reader
	Out io.Writer
	Err io.Writer
}

// IsTerminal reports whether w is a terminal.
func IsTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
