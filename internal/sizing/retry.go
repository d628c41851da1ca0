package sizing

const (
	// A task may be given more of a resource this often. Each resource has its own count.
	maxRaises         = 6
	maxDeadlineRaises = 2
	// A task may lose this many pods before a loss is taken for its own failure.
	maxLosses = 10
)

// History is what a task's earlier attempts mean for its next one.
type History struct {
	// TooSmall is the most that they ran out of.
	TooSmall                                         Shortfall
	MemoryRaises, DiskRaises, DeadlineRaises, Losses int32
	// NoLess gives the next attempt all that was declared, and more where that is too little.
	NoLess bool
	// AsDeclared gives it exactly what was declared.
	AsDeclared bool
	// SuspectMemoryBytes is a request under which an attempt failed for no known reason.
	SuspectMemoryBytes int64
}

// Verdict is what follows a failed attempt.
type Verdict uint8

const (
	// Repeat runs the task again as it was.
	Repeat Verdict = iota
	// Raise runs it with more of what it ran out of.
	Raise
	// FallBack runs it with what was declared.
	FallBack
	// Count makes the failure the task's own, which uses up one of its retries.
	Count
)

// After decides what follows a failure where snug owns the retries, and returns the history for the next attempt.
// Only a failure under exactly the declared values counts, which is why sizing never fails a task.
func (s *Sizer) After(r Request, e Ending) (History, Verdict) {
	r.History.TooSmall = r.History.TooSmall.Merge(e.TooSmall)
	h := r.History
	switch {
	case e.Outcome == Lost && h.Losses < maxLosses:
		h.Losses++
		return h, Repeat
	case s.canRaise(r, e) && h.countRaise(e.Outcome):
		return h, Raise
	case !e.Sized:
		// Going back to snug's size would only double the attempts, unless the declared one is too small.
		ranOut := e.TooSmall.resources()&(Memory|Disk) != 0
		return History{TooSmall: h.TooSmall, AsDeclared: (h.AsDeclared || h.NoLess) && !ranOut}, Count
	}
	// If the declared size is known to be too small, only the rest of snug's choices are dropped at first.
	r.History.NoLess = true
	relaxed := s.Size(r).Grant
	if h.NoLess || r.Declared.Exceeds(Shortfall{h.TooSmall.MemoryBytes, h.TooSmall.DiskBytes, 0}) ||
		relaxed == e.Granted || !relaxed.Exceeds(e.TooSmall) {
		h.AsDeclared = true
	}
	h.NoLess = !h.AsDeclared
	if e.Blame() == Suspected && e.Granted.Memory.Request < e.Declared.Memory.Request {
		h.SuspectMemoryBytes = e.Granted.Memory.Request
	}
	return h, FallBack
}

// canRaise reports whether the next attempt would have more of what this one ran out of.
func (s *Sizer) canRaise(r Request, e Ending) bool {
	if e.TooSmall == (Shortfall{}) || r.History.AsDeclared {
		return false
	}
	next := s.Size(r).Grant
	// A ceiling can hold the limit below the declared size, where a task is to die only once.
	heldDown := e.Outcome == OutOfMemory && next.Memory.Limit > 0 && next.Memory.Limit < r.Declared.Memory.size()
	// Without a limit, it was the request that proved too small.
	stuck := e.Outcome == OutOfDisk && next.Disk == e.Granted.Disk
	return next != e.Granted && next.Exceeds(e.TooSmall) && !heldDown && !stuck
}

// countRaise reports false if the resource that ran out has no raises left.
func (h *History) countRaise(outcome Outcome) bool {
	raises, most := &h.MemoryRaises, int32(maxRaises)
	switch outcome {
	case OutOfDisk:
		raises = &h.DiskRaises
	case OutOfTime:
		raises, most = &h.DeadlineRaises, maxDeadlineRaises
	}
	if *raises >= most {
		return false
	}
	*raises++
	return true
}
