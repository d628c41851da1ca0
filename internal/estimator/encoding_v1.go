package estimator

import (
	"encoding/binary"
	"math"
)

// readV1 reads the facts of the first format, which is positional. The scores that follow them are skipped.
func readV1(data []byte) (facts, error) {
	v := v1Reader{data: data}
	f := facts{Observed: v.count(maxCount), MemorySeconds: v.amount(), Timed: v.amount()}
	var commons []Task
	var kept store
	var next uint64
	for range v.count(storeCapacity) {
		serial := next + v.count(maxCount)
		number := v.count(uint64(len(commons)))
		if number == uint64(len(commons)) {
			commons = append(commons, v.task())
		}
		o, settled := v.observation(commons[number])
		r := newRecord(o)
		r.serial, r.settled, next = serial, settled, serial+1
		kept = kept.add(r)
	}
	f.setRecords(kept)
	return f, v.err
}

// v1Targets is how many targets the format has.
const v1Targets = 8

// v1Reader reads only zeros after an error.
type v1Reader struct {
	data []byte
	// texts holds the strings in order of first use.
	texts []string
	err   error
}

func (v *v1Reader) task() Task {
	t := Task{
		Type: v.text(), Run: v.text(), User: v.text(), Parameters: v.text(), Site: v.text(), Queue: v.text(),
		Cores: v.amount(), SharedBytes: v.amount(),
	}
	for target := range v1Targets {
		t.Declared[target] = v.amount()
	}
	return t
}

// observation starts with two flags, and two bits of certainty for each target.
func (v *v1Reader) observation(t Task) (o Observation, settled bool) {
	bits := v.count(math.MaxUint32)
	o.Task = t
	o.InputKnown, o.Submitted = bits&1 != 0, v.amount()
	if o.InputKnown {
		o.InputBytes = v.amount()
	}
	for target := range v1Targets {
		if certainty := Certainty(bits >> (2*target + 2) & 3); certainty != Missing {
			o.Measures[target] = Measure{v.amount(), certainty}
		}
	}
	for target := range v1Targets {
		o.Granted[target] = v.amount()
	}
	return o, bits&2 != 0
}

func (v *v1Reader) count(limit uint64) uint64 {
	value, n := binary.Uvarint(v.data)
	if n <= 0 || value > limit {
		v.data, v.err = nil, errDamagedProfile
		return 0
	}
	v.data = v.data[n:]
	return value
}

func (v *v1Reader) take(n uint64) []byte {
	if uint64(len(v.data)) < n {
		v.data, v.err = nil, errDamagedProfile
		return make([]byte, n)
	}
	taken := v.data[:n]
	v.data = v.data[n:]
	return taken
}

// amount reads twice a whole number, or else 1 and the bits of a float.
func (v *v1Reader) amount() float64 {
	if tag := v.count(2 * maxCount); tag != 1 {
		return float64(tag / 2)
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(v.take(8)))
}

// text reads a string's number, which on first use is followed by its length and bytes.
func (v *v1Reader) text() string {
	number := v.count(uint64(len(v.texts)))
	if number == uint64(len(v.texts)) {
		v.texts = append(v.texts, string(v.take(v.count(maxLabelBytes))))
	}
	return v.texts[number]
}
