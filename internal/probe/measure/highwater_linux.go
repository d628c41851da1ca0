package measure

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// lowerOwnHighWater makes the caller's high-water mark small, since a child inherits it and
// it hides any lower peak of the child's. Most of it is the pages of the caller's own program,
// which can be let go: they come back from the page cache when they are needed.
func lowerOwnHighWater() {
	program, err := os.Executable()
	if err != nil {
		return
	}
	var start, end uintptr
	for line := range strings.Lines(string(new(reader).read("/proc/self/smaps"))) {
		fields := strings.Fields(line)
		switch {
		case len(fields) >= 2 && !strings.HasSuffix(fields[0], ":"): // A mapping's heading.
			start, end = 0, 0
			if !strings.Contains(fields[1], "w") && strings.HasSuffix(line, " "+program+"\n") {
				_, _ = fmt.Sscanf(fields[0], "%x-%x", &start, &end) // If it fails, nothing is let go.
			}
		case end > start && len(fields) == 3 && fields[0] == "Anonymous:" && fields[1] == "0": // No page differs from the file.
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_DONTNEED)
		}
	}
	const resetHighWater = "5"
	if f, err := os.OpenFile("/proc/self/clear_refs", os.O_WRONLY, 0); err == nil {
		_, _ = f.WriteString(resetHighWater) // If it is refused, small peaks rest on sampling alone.
		_ = f.Close()
	}
}
