package cmdutil

import (
	"fmt"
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
