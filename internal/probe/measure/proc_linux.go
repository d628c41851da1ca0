package measure

import (
	"bytes"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

const (
	kib = 1 << 10
	mib = 1 << 20

	// flagForkedNoExec is the kernel's PF_FORKNOEXEC.
	flagForkedNoExec = 0x40
)

var pageSize = int64(os.Getpagesize())

// reader reads the kernel's small files into one buffer, so that sampling makes little garbage.
type reader struct{ buffer []byte }

// read returns nothing if the file cannot be read. The result is valid until the next call.
func (r *reader) read(path string) text {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer closeFD(fd)
	for n := 0; ; {
		if n == len(r.buffer) {
			r.buffer = append(r.buffer, make([]byte, max(n, 8*kib))...)
		}
		more, err := unix.Read(fd, r.buffer[n:])
		if err != nil || more == 0 {
			return r.buffer[:n]
		}
		n += more
	}
}

// closeFD closes a descriptor that was only read from.
func closeFD(fd int) { _ = unix.Close(fd) }

// text is the content of a file in /proc or in a cgroup. A number that it lacks reads as zero.
type text []byte

// value returns the number that follows key at the start of a line.
func (t text) value(key string) int64 {
	for line := range bytes.Lines(t) {
		if len(line) > len(key) && string(line[:len(key)]) == key && line[len(key)] <= ' ' {
			return text(line[len(key):]).field(0)
		}
	}
	return 0
}

// field returns the number at the start of the nth word, counted from zero.
func (t text) field(n int) (number int64) {
	for word := range bytes.FieldsSeq(t) {
		if n--; n >= 0 {
			continue
		}
		for _, digit := range word {
			if digit < '0' || digit > '9' {
				break
			}
			number = number*10 + int64(digit-'0')
		}
		break
	}
	return number
}

// process is one look at a process. Sizes are in bytes.
type process struct {
	parent int
	// forked says that it has not called exec, and so may share pages with its parent.
	forked bool
	// faults counts its minor page faults, and childFaults those of the children that it has reaped.
	faults, childFaults int64

	// anon is resident memory that no file backs. It includes shmem.
	anon, shmem int64
	// file is resident page cache that it has mapped.
	file int64
	// highWater is the most that anon and file have added up to.
	highWater int64
	// overhead is its page tables and swapped pages.
	overhead int64

	// diskIO is what it and its reaped children have moved through the page cache.
	diskIO int64
	// cpuWait is the time that its first thread has spent in a run queue.
	cpuWait time.Duration
}

func procDir(pid int) string { return "/proc/" + strconv.Itoa(pid) }

// readStat fills in only the fields that /proc/PID/stat holds.
func (r *reader) readStat(dir string) (process, bool) {
	stat := r.read(dir + "/stat")
	// The program's name comes first, in brackets, and may hold anything.
	end := bytes.LastIndexByte(stat, ')')
	if end < 0 {
		return process{}, false
	}
	stat = stat[end+1:]
	return process{
		parent: int(stat.field(1)), forked: stat.field(6)&flagForkedNoExec != 0,
		faults: stat.field(7), childFaults: stat.field(8),
	}, true
}

// readProcess reports false for a process that has ended.
func (r *reader) readProcess(pid int) (process, bool) {
	dir := procDir(pid)
	p, ok := r.readStat(dir)
	if !ok {
		return p, false
	}
	status := r.read(dir + "/status")
	p.shmem = status.value("RssShmem:") * kib
	p.file = status.value("RssFile:") * kib
	p.anon = status.value("VmRSS:")*kib - p.file
	p.highWater = status.value("VmHWM:") * kib
	p.overhead = (status.value("VmPTE:") + status.value("VmSwap:")) * kib
	p.diskIO = diskIO(r.read(dir + "/io"))
	p.cpuWait = time.Duration(r.read(dir + "/schedstat").field(1))
	return p, true
}

func diskIO(io text) int64 { return io.value("read_bytes:") + io.value("write_bytes:") }

// childIO returns the bytes that reaped children have passed to read and write calls.
// The kernel adds them to this process's total, but to none of its threads.
func (r *reader) childIO() (read, written int64) {
	for _, thread := range numberedEntries("/proc/self/task") {
		io := r.read("/proc/self/task/" + strconv.Itoa(thread) + "/io")
		read, written = read-io.value("rchar:"), written-io.value("wchar:")
	}
	io := r.read("/proc/self/io")
	return read + io.value("rchar:"), written + io.value("wchar:")
}

func numberedEntries(dir string) []int {
	f, err := os.Open(dir) // A folder in /proc.
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	names, _ := f.Readdirnames(0) // What was read before an error still counts.
	numbers := make([]int, 0, len(names))
	for _, name := range names {
		if number := text(name).field(0); number > 0 || name == "0" {
			numbers = append(numbers, int(number))
		}
	}
	return numbers
}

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
		if verdict, _ := f.judge(pid); verdict {
			f.found = append(f.found, pid)
		}
	}
	return f.found
}

// judge is unsure when a process in the line of descent ends under it.
func (f *family) judge(pid int) (related, sure bool) {
	if verdict, ok := f.related[pid]; ok || pid == 0 || pid == f.self {
		return verdict, true
	}
	p, ok := f.readStat(procDir(pid))
	if !ok {
		return false, false
	}
	if related, sure = true, true; p.parent != f.self {
		related, sure = f.judge(p.parent)
	}
	if sure {
		f.related[pid] = related
	}
	return related, sure
}

// OwnMemory returns the bytes that the calling process holds and that cannot be reclaimed.
func OwnMemory() int64 {
	p, _ := new(reader).readProcess(os.Getpid())
	return p.anon + p.overhead
}
