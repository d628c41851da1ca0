package engines

import (
	"slices"

	"snug.dev/snug/internal/estimator"
)

const (
	// A piece of work has a usual input once it has run leastRepeats times, if its sizes are within steadyInput of each other.
	leastRepeats = 2
	steadyInput  = 1.1
)

// usualInput returns the size of input that the same work has always had, or nil if it is new or has had several.
func usualInput(profile *estimator.Profile, work string) *int64 {
	sizes := profile.InputsOf(work)
	if len(sizes) < leastRepeats || slices.Max(sizes) > steadyInput*slices.Min(sizes) {
		return nil
	}
	return new(int64(slices.Max(sizes)))
}
