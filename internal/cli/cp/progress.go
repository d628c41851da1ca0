package cp

import (
	"io"
	"sync/atomic"

	"snug.dev/snug/internal/cli/cmdutil"
)

// withProgress has a long copy show how much has arrived.
func (o *options) withProgress(unpack func(io.Reader) error) func(io.Reader) error {
	return func(archive io.Reader) error {
		var arrived meter
		defer o.streams.ShowProgress(func() string { return cmdutil.Size(arrived.Load()) + " so far" })()
		return unpack(io.TeeReader(archive, &arrived))
	}
}

type meter struct{ atomic.Int64 }

func (m *meter) Write(p []byte) (int, error) {
	m.Add(int64(len(p)))
	return len(p), nil
}
