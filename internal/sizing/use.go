package sizing

import (
	"math"
	"slices"
)

// Reading is one look at a running attempt.
type Reading struct {
	// Seconds and CPUSeconds count from its start.
	Seconds, CPUSeconds float64
	// MemoryBytes is the most that was in use since the last reading.
	MemoryBytes int64
}

// keptReadings bounds what is remembered of an attempt, however long it runs.
const keptReadings = 64

// use holds an attempt's readings, oldest first. The further back they lie, the more of them are merged.
type use []Reading

func (u *use) add(r Reading) {
	if *u = append(*u, r); len(*u) <= keptReadings {
		return
	}
	// The pair to merge is the one that spans the least time for its age.
	all, closest, least := *u, 0, math.Inf(1)
	for i := range len(all) - 2 {
		if span := (all[i+2].Seconds - all[i].Seconds) / (r.Seconds - all[i].Seconds + 1); span < least {
			closest, least = i+1, span
		}
	}
	all[closest+1].MemoryBytes = max(all[closest].MemoryBytes, all[closest+1].MemoryBytes)
	*u = slices.Delete(all, closest, closest+1)
}

func (u use) now() Reading { return u[len(u)-1] }

// last returns the readings of so many seconds, and the one before them if there is any.
func (u use) last(seconds float64) use {
	from := u.now().Seconds - seconds
	return u[max(0, slices.IndexFunc(u, func(r Reading) bool { return r.Seconds > from })-1):]
}

func (u use) high() (bytes int64) {
	for _, r := range u {
		bytes = max(bytes, r.MemoryBytes)
	}
	return bytes
}

// rise is how much higher memory has been in the last so many seconds than in as many before.
func (u use) rise(seconds float64) int64 {
	both, later := u.last(2*seconds), u.last(seconds)
	return max(0, later.high()-both[:len(both)-len(later)+1].high())
}

func (u use) millicores() int64 {
	first, last := u[0], u.now()
	return Whole(1000 * (last.CPUSeconds - first.CPUSeconds) / max(last.Seconds-first.Seconds, 1))
}
