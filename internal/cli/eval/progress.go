package eval

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/eval/replay"
)

const (
	terminalInterval = time.Second
	logInterval      = 5 * time.Second
)

// showProgress reports on a replay until stop is called, and says nothing about a quick one.
// A terminal gets one line that is redrawn and then wiped; a log gets a line now and then.
func showProgress(w io.Writer, progress *replay.Progress) (stop func()) {
	interval, wipe, end := logInterval, "", "\n"
	if cmdutil.IsTerminal(w) {
		interval, wipe, end = terminalInterval, "\r\x1b[K", ""
	}
	stopped := make(chan struct{})
	var reporter sync.WaitGroup
	reporter.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-stopped:
				_, _ = io.WriteString(w, wipe)
				return
			case <-ticker.C:
				done, expected := progress.Counts()
				_, _ = fmt.Fprintf(w, "%sreplaying: %d%% of %s steps%s", wipe, 100*done/max(expected, done, 1), humanize.Comma(expected), end)
			}
		}
	})
	return func() {
		close(stopped)
		reporter.Wait()
	}
}
