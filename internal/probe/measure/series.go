package measure

import (
	"slices"
	"time"
)

const (
	firstStep = 125 * time.Millisecond
	// maxSteps bounds a Series. When it is full, its step doubles.
	maxSteps = 1024
)

// Series is memory over time: the most that was seen in each step, rounded up.
type Series struct {
	Step time.Duration
	MiB  []int32
}

// add takes a sample to have held since the one before.
func (s *Series) add(elapsed time.Duration, bytes int64) {
	for s.Step = max(s.Step, firstStep); elapsed/s.Step >= maxSteps; s.Step *= 2 {
		if len(s.MiB)%2 == 1 {
			s.MiB = append(s.MiB, s.MiB[len(s.MiB)-1])
		}
		s.MiB = s.Parts(len(s.MiB) / 2)
	}
	mebibytes := int32((bytes + 1<<20 - 1) >> 20)
	for len(s.MiB) <= int(elapsed/s.Step) {
		s.MiB = append(s.MiB, mebibytes)
	}
	s.MiB[len(s.MiB)-1] = max(s.MiB[len(s.MiB)-1], mebibytes)
}

// Parts returns the highest value in each of at most n equal parts.
func (s *Series) Parts(n int) []int32 {
	parts := make([]int32, min(n, len(s.MiB)))
	for i := range parts {
		parts[i] = slices.Max(s.MiB[i*len(s.MiB)/len(parts) : (i+1)*len(s.MiB)/len(parts)])
	}
	return parts
}
