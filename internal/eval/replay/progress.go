package replay

import "sync/atomic"

// Progress counts steps done against steps expected, each about one task's worth of
// work. It is safe for concurrent use, and a nil Progress counts nothing.
type Progress struct {
	expected, done atomic.Int64
}

// Expect announces n more steps.
func (p *Progress) Expect(n int) {
	if p != nil {
		p.expected.Add(int64(n))
	}
}

// Advance records n steps as done.
func (p *Progress) Advance(n int) {
	if p != nil {
		p.done.Add(int64(n))
	}
}

// Counts returns the steps done and expected so far.
func (p *Progress) Counts() (done, expected int64) { return p.done.Load(), p.expected.Load() }
