package estimator

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"slices"
)

// StoreFormat names the encoding that MarshalBinary writes.
const StoreFormat = "v1"

const (
	storeHeader = "snug" + StoreFormat + "\n"
	// maxStoredBytes is above the size of a full store in which no two labels are alike.
	maxStoredBytes = 512 << 10
	// maxSum is above any sum of products of amounts.
	maxSum = 1e100
	// maxCount is the largest count that a float64 holds exactly.
	maxCount = 1 << 53
)

// MarshalBinary encodes the Profile in StoreFormat: a header, the records, what each
// target has learned, and a CRC-32. Equal histories give equal bytes.
func (p *Profile) MarshalBinary() ([]byte, error) {
	c := coder{data: []byte(storeHeader), numbers: map[string]uint64{}}
	p.Clone().code(&c) // the walk assigns to the fields that it visits, and others may be reading p
	return binary.LittleEndian.AppendUint32(c.data, crc32.ChecksumIEEE(c.data)), c.err
}

// UnmarshalBinary decodes StoreFormat. It refuses damaged data, and then leaves the Profile as it was.
func (p *Profile) UnmarshalBinary(data []byte) error {
	if !bytes.HasPrefix(data, []byte(storeHeader)) {
		return errors.New("the stored profile is not in format " + StoreFormat)
	}
	end := len(data) - crc32.Size
	if end < len(storeHeader) || end > maxStoredBytes || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return errDamagedProfile
	}
	loaded := Profile{built: new(built)}
	c := coder{data: data[len(storeHeader):end], reading: true}
	loaded.code(&c)
	c.require(len(c.data) == 0)
	if c.err == nil {
		*p = loaded
	}
	return c.err
}

func (p *Profile) code(c *coder) {
	p.observed = c.count(p.observed, maxCount)
	c.amounts(maxSum, &p.use, &p.timed)
	p.kept = p.kept.code(c, p.observed)
	for target := range NumTargets {
		l := &p.learners[target]
		f := &l.runaway
		c.amounts(maxAmount, &f.grant, &f.use, &f.input, &f.rises, &f.enough)
		l.samples = float64(c.count(uint64(l.samples), p.observed))
		if l.samples > 0 {
			l.code(c)
		} else {
			c.require(!slices.ContainsFunc(p.kept, func(r *record) bool { return r.certainty[target] == Exact }))
		}
	}
}

func (s store) code(c *coder, observed uint64) store {
	coded := make(store, c.count(uint64(len(s)), min(observed, storeCapacity)))
	// Serials are coded as gaps, and each shared Task once, then by its number.
	var commons []*Task
	var next uint64
	for i := range coded {
		r := record{serial: next, common: &Task{}}
		if !c.reading {
			r = *s[i]
		}
		r.serial = next + c.count(r.serial-next, maxCount)
		c.require(r.serial < observed)
		next = r.serial + 1

		number := slices.Index(commons, r.common)
		if number < 0 {
			number = len(commons)
		}
		if number = int(c.count(uint64(number), uint64(len(commons)))); number == len(commons) {
			r.common.code(c)
			commons = append(commons, r.common)
		}
		r.common = commons[number]
		r.code(c)
		coded[i] = &r
	}
	return coded
}

func (t *Task) code(c *coder) {
	c.text(&t.Type, &t.Run, &t.User, &t.Parameters, &t.Site, &t.Queue)
	c.amounts(maxAmount, &t.Cores, &t.SharedBytes)
	c.list(maxAmount, t.Declared[:])
}

func (r *record) code(c *coder) {
	// Two bits say how certain each target is, and two more hold the flags.
	var bits uint64
	for target, certainty := range r.certainty {
		bits |= uint64(certainty) << (2*target + 2)
	}
	for i, flag := range []bool{r.inputKnown, r.settled} {
		if flag {
			bits |= 1 << i
		}
	}
	bits = c.count(bits, 1<<(2*NumTargets+2)-1)
	r.inputKnown, r.settled = bits&1 != 0, bits&2 != 0
	c.amounts(maxAmount, &r.submitted)
	r.size, r.sharedSize = unknownSize, logSize(r.common.SharedBytes)
	if r.inputKnown {
		c.amounts(maxAmount, &r.input)
		r.size = logSize(r.input)
	}
	for target := range r.certainty {
		r.certainty[target] = Certainty(bits >> (2*target + 2) & 3)
		c.require(r.certainty[target] <= AtLeast)
		if r.certainty[target] != Missing {
			c.amounts(maxAmount, &r.values[target])
		}
		c.require(r.values[target] == amountOrZero(r.values[target]))
	}
	c.list(maxAmount, r.granted[:])
}

func (l *learner) code(c *coder) {
	for i := range l.scores {
		s := &l.scores[i]
		c.amounts(maxSum, &s.pointLoss, &s.boundLoss, &s.overshoot, &s.overshoots, &s.surprises)
	}
	for i, level := range l.levels {
		l.levels[i] = uint32(c.count(uint64(level), math.MaxUint32))
	}
	l.auto.code(c)
	l.weighted.code(c)
}

func (t *tally) code(c *coder) {
	t.scored = c.count(t.scored, math.MaxInt64)
	c.amounts(maxSum, &t.weight, &t.errors, &t.actual, &t.defaultGrant)
	c.list(t.weight, t.upper[:])
	c.list(t.weight, t.grant[:])
	c.require(t.scored == 0 || t.weight >= 1)
}
