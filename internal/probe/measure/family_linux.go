package measure

import "os"

// family finds this process's descendants.
type family struct {
	reader
	self int
	// related remembers the verdict on each process. It cannot change, since orphans come to us.
	related map[int]bool
	// newestPID shows whether any process has been made since the last search.
	newestPID int64
	settled   bool
	found     []int
}

func newFamily() *family { return &family{self: os.Getpid()} }

// descendants may include processes that have ended.
func (f *family) descendants() []int {
	// A process gets its number a moment before it appears, so search once more after a change.
	newest := f.read("/proc/loadavg").field(4)
	unchanged := newest == f.newestPID && newest != 0
	if unchanged && f.settled {
		return f.found
	}
	f.newestPID, f.settled = newest, unchanged

	known := f.related
	f.related, f.found = make(map[int]bool, len(known)), nil
	for _, pid := range numberedEntries("/proc") {
		if verdict, ok := known[pid]; ok {
			f.related[pid] = verdict
		}
		if verdict, _ := f.isDescendant(pid); verdict {
			f.found = append(f.found, pid)
		}
	}
	return f.found
}

// isDescendant is unsure when a process in the line of descent ends under it.
func (f *family) isDescendant(pid int) (related, sure bool) {
	if verdict, ok := f.related[pid]; ok || pid == 0 || pid == f.self {
		return verdict, true
	}
	p, ok := f.readActivity(procDir(pid))
	if !ok {
		return false, false
	}
	related, sure = true, true
	if p.parent != f.self {
		related, sure = f.isDescendant(p.parent)
	}
	if sure {
		f.related[pid] = related
	}
	return related, sure
}
