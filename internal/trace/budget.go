package trace

import (
	"fmt"
	"math"
	"sync"
	"sync/atomic"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"
)

const (
	// maxRecords limits one command on any machine.
	maxRecords = 20_000_000
	// bytesPerRecord covers a record with a short id, and a command's work on it.
	bytesPerRecord = 1 << 10
	// freeText is how much of a record's own text and series bytesPerRecord covers.
	freeText = 64
)

// budget limits the memory of all the files that are read together.
type budget struct {
	limit int64
	used  atomic.Int64
	large sync.Once
}

func newBudget() *budget {
	return &budget{limit: int64(min(maxRecords*bytesPerRecord, memoryAllowed()))}
}

// memoryAllowed is the least of the machine's memory, its cgroup's limit and what ulimit allows.
var memoryAllowed = sync.OnceValue(func() uint64 {
	allowed := uint64(math.MaxInt64)
	for _, source := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if limit, err := source(); err == nil && limit > 0 {
			allowed = min(allowed, limit)
		}
	}
	for _, resource := range []int{unix.RLIMIT_AS, unix.RLIMIT_DATA} {
		// These count addresses, of which Go reserves far more than it uses.
		if limit := (unix.Rlimit{}); unix.Getrlimit(resource, &limit) == nil {
			allowed = min(allowed, limit.Cur/2)
		}
	}
	return allowed
})

func (b *budget) records() int { return int(b.limit / bytesPerRecord) }

// spend takes so many bytes, and fails if that passes the limit.
func (b *budget) spend(bytes int) error {
	if b.used.Add(int64(bytes)) <= b.limit {
		return nil
	}
	why := "for one command"
	if b.records() < maxRecords {
		why = "that fit in the memory that snug may use"
	}
	return fmt.Errorf("%w of %s short rows %s; read a shorter period, or fewer files at once", errLimit, humanize.Comma(int64(b.records())), why)
}
