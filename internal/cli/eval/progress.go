package eval

import (
	"fmt"
	"io"

	"github.com/dustin/go-humanize"

	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/eval/replay"
)

// showProgress reports on a replay until stop is called.
func showProgress(w io.Writer, progress *replay.Progress) (stop func()) {
	return cmdutil.Streams{Err: w}.ShowProgress(func() string {
		done, expected := progress.Counts()
		return fmt.Sprintf("replaying: %d%% of %s steps", 100*done/max(expected, done, 1), humanize.Comma(expected))
	})
}
