package cp

import (
	"fmt"
	"io"
	"time"

	"snug.dev/snug/internal/cli/cmdutil"
)

const wipeLine = "\r\x1b[K"

// withProgress has a long copy show on a terminal how much has arrived.
func (o *options) withProgress(unpack func(io.Reader) error) func(io.Reader) error {
	if !cmdutil.IsTerminal(o.streams.Err) {
		return unpack
	}
	return func(archive io.Reader) error {
		defer fmt.Fprint(o.streams.Err, wipeLine)
		return unpack(io.TeeReader(archive, &meter{terminal: o.streams.Err, shown: time.Now()}))
	}
}

type meter struct {
	terminal io.Writer
	bytes    int64
	shown    time.Time
}

func (m *meter) Write(p []byte) (int, error) {
	if m.bytes += int64(len(p)); time.Since(m.shown) >= time.Second {
		m.shown = time.Now()
		fmt.Fprintf(m.terminal, "%s%s so far", wipeLine, cmdutil.Size(m.bytes))
	}
	return len(p), nil
}
