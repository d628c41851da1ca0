package cmdutil

import (
	"fmt"
	"strings"
	"sync"
	"time"
)

// ShowProgress reports on a long job until stop is called, and says nothing about a quick one.
// A terminal gets one line that is redrawn and then wiped; a log gets a line now and then.
func (s Streams) ShowProgress(describe func() string) (stop func()) {
	interval, wipe, end := 5*time.Second, "", "\n"
	if IsTerminal(s.Err) {
		interval, wipe, end = time.Second, "\r\x1b[K", ""
	}
	stopped := make(chan struct{})
	var reporter sync.WaitGroup
	reporter.Go(func() {
		for ticks := time.Tick(interval); ; {
			select {
			case <-stopped:
				fmt.Fprint(s.Err, wipe)
				return
			case <-ticks:
				fmt.Fprint(s.Err, wipe, Printable(describe()), end)
			}
		}
	})
	return func() {
		close(stopped)
		reporter.Wait()
	}
}

// Bar draws how much of a job is done, as in "[#####---------------] 25%".
func Bar(done, all int64) string {
	const width = 20
	percent := int(100 * done / max(all, done, 1))
	filled := percent * width / 100
	return fmt.Sprintf("[%s%s] %d%%", strings.Repeat("#", filled), strings.Repeat("-", width-filled), percent)
}
