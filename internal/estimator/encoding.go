package estimator

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"

	"github.com/fxamacker/cbor/v2"
)

// StoreFormat names the encoding that MarshalBinary writes.
const StoreFormat = "v2"

// StoreFormats lists the encodings that UnmarshalBinary reads.
func StoreFormats() []string { return []string{"v1", StoreFormat} }

const (
	storeHeader, v1Header = "snug" + StoreFormat + "\n", "snugv1\n"
	// scoresMethod names the layout and the meaning of learner.scoreFields. Change it with either,
	// and stored profiles work their scores out again.
	scoresMethod = "views-2"
	// maxStoredBytes is above the size of a full store in which no two labels are alike.
	maxStoredBytes = 512 << 10
	// maxSum is above any sum of products of amounts.
	maxSum = 1e100
	// maxCount is the largest count that a float64 holds exactly.
	maxCount = 1 << 53
)

var errDamagedProfile = errors.New("the stored profile is damaged")

// storedProfile is the body of StoreFormat, in CBOR (RFC 8949).
type storedProfile struct {
	Facts facts `cbor:"facts"`
	// Derived only saves time and the scores of attempts that are no longer kept. Method says how to read it.
	Method  string          `cbor:"method"`
	Derived cbor.RawMessage `cbor:"derived"`
}

// These options are valid, so there is no error. Labels from traces need not be UTF-8.
var (
	encoder, _ = cbor.CoreDetEncOptions().EncMode()
	decoder, _ = cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid}.DecMode()
)

// MarshalBinary encodes the Profile as a header, a storedProfile and a CRC-32. Equal histories give equal bytes.
func (p *Profile) MarshalBinary() ([]byte, error) {
	stored := storedProfile{Facts: facts{Observed: p.observed, MemorySeconds: p.use, Timed: p.timed}, Method: scoresMethod}
	stored.Facts.setRecords(p.kept)
	var scores [NumTargets][]*float64
	for target := range NumTargets {
		if l := &p.learners[target]; *l != (learner{}) {
			scores[target] = l.scoreFields()
		}
	}
	var err error
	if stored.Derived, err = encoder.Marshal(scores); err != nil {
		return nil, err
	}
	body, err := encoder.Marshal(stored)
	return withChecksum(storeHeader, body), err
}

func withChecksum(header string, body []byte) []byte {
	data := slices.Concat([]byte(header), body)
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

// UnmarshalBinary decodes any of StoreFormats. It refuses damaged data, and then leaves the Profile as it was.
func (p *Profile) UnmarshalBinary(data []byte) error {
	stored, err := decodeStored(data)
	if err != nil {
		return err
	}
	kept, err := stored.Facts.records()
	if err != nil {
		return err
	}
	*p = Profile{kept: kept, observed: stored.Facts.Observed, use: stored.Facts.MemorySeconds, timed: stored.Facts.Timed, built: new(built)}
	if stored.Method != scoresMethod || !p.loadScores(stored.Derived) {
		p.rescore()
	}
	return nil
}

func decodeStored(data []byte) (stored storedProfile, err error) {
	start, end := len(storeHeader), len(data)-crc32.Size
	switch {
	case end < start || end > maxStoredBytes || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]):
		err = errDamagedProfile
	case bytes.HasPrefix(data, []byte(v1Header)):
		stored.Facts, err = readV1(data[start:end])
	case bytes.HasPrefix(data, []byte(storeHeader)):
		err = decoder.Unmarshal(data[start:end], &stored)
	default:
		err = errors.New("the stored profile is in an unknown format")
	}
	return stored, err
}

// loadScores reports false if the scores cannot belong to the facts.
func (p *Profile) loadScores(derived []byte) bool {
	var scores [NumTargets][]float64
	if decoder.Unmarshal(derived, &scores) != nil {
		return false
	}
	for target := range NumTargets {
		l := &p.learners[target]
		for i, field := range l.scoreFields() {
			if *field = cell(scores[target], i); !isSum(*field) {
				return false
			}
		}
		if l.samples < float64(p.Samples(target)) || max(l.samples, l.shift.since, l.shift.fall.from, l.shift.rise.from) > float64(p.observed) {
			return false
		}
	}
	return true
}

// rescore works out the scores from the kept observations alone.
func (p *Profile) rescore() {
	var replayed Profile
	for _, r := range p.kept {
		replayed.observed = r.serial
		replayed.Observe(r.observation())
	}
	p.learners = replayed.learners
}

func isSum(v float64) bool { return v >= 0 && v <= maxSum }

// scoreFields lists all that a learner holds.
func (l *learner) scoreFields() []*float64 {
	f := &l.runaway
	fields := []*float64{&l.samples, &f.grant, &f.use, &f.input, &f.rises, &f.enough}
	fields = append(fields, &l.shift.since, &l.shift.fall.tasks, &l.shift.fall.from, &l.shift.rise.tasks, &l.shift.rise.from)
	for i := range l.scores {
		s := &l.scores[i]
		fields = append(fields, &s.pointLoss, &s.boundLoss, &s.overshoot, &s.overshoots, &s.surprises)
	}
	for i := range l.levels {
		fields = append(fields, &l.levels[i])
	}
	for _, t := range []*tally{&l.auto, &l.weighted} {
		fields = append(fields, &t.scored, &t.weight, &t.errors, &t.actual, &t.defaultGrant)
		for i := range tallyRisks {
			fields = append(fields, &t.upper[i], &t.grant[i])
		}
	}
	return fields
}
