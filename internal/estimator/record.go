package estimator

import (
	"crypto/sha256"
	"encoding/hex"
	"math"
	"strings"
)

const (
	// maxLabelBytes holds a SHA-256 in hexadecimal. A longer label is shortened.
	maxLabelBytes = 64
	// maxAmount is past any real measurement, and keeps products of amounts finite.
	maxAmount = 1e30
)

// The log sizes of inputs that have no logarithm, far from each other and from every real size.
const (
	emptySize   = -100
	unknownSize = -200
)

// record is an Observation as it is kept. It never changes, so clones share it.
type record struct {
	// common is the Task without its input and time, which many records then share.
	common *Task
	// serial counts the observations before this one.
	serial uint64
	// size and sharedSize are the logarithms of the input sizes.
	size, sharedSize float64
	certainty        [NumTargets]Certainty
	inputKnown       bool
	// settled says that a later sample has taken the place of this record's lower bounds.
	settled          bool
	input, submitted float64
	values, granted  Amounts
	shape            Shape
	// logMemory and logDisk are the logarithms of those values, which are taken to be a byte at least.
	logMemory, logDisk float64
}

// newRecord drops from an observation whatever is not a usable amount.
func newRecord(o Observation) *record {
	r := &record{size: unknownSize, shape: o.Shape, common: &Task{
		Type: shortLabel(o.Type), Run: shortLabel(o.Run),
		Image: shortLabel(o.Image), Script: shortLabel(o.Script),
		User: shortLabel(o.User), Parameters: shortLabel(o.Parameters),
		Site: shortLabel(o.Site), Queue: shortLabel(o.Queue),
		Cores: amountOrZero(o.Cores), SharedBytes: amountOrZero(o.SharedBytes),
	}}
	r.submitted, r.sharedSize = amountOrZero(o.Submitted), logSize(r.common.SharedBytes)
	if o.InputKnown && isAmount(o.InputBytes) {
		r.input, r.inputKnown = amountOrZero(o.InputBytes), true
		r.size = logSize(r.input)
	}
	for target, m := range o.Measures {
		value := amountOrZero(m.Value)
		if m.Certainty == Exact && isAmount(m.Value) || m.Certainty == AtLeast && value > 0 {
			r.values[target], r.certainty[target] = value, m.Certainty
		}
		r.granted[target], r.common.Declared[target] = amountOrZero(o.Granted[target]), amountOrZero(o.Declared[target])
	}
	r.logMemory, r.logDisk = math.Log(max(r.values[Memory], 1)), math.Log(max(r.values[Disk], 1))
	return r
}

func (r *record) logPeak(target Target) float64 {
	if target == Disk {
		return r.logDisk
	}
	return r.logMemory
}

func (r *record) observation() Observation {
	o := Observation{Task: *r.common, Granted: r.granted, Shape: r.shape}
	o.Submitted, o.InputBytes, o.InputKnown = r.submitted, r.input, r.inputKnown
	for target := range NumTargets {
		o.Measures[target] = Measure{r.values[target], r.certainty[target]}
	}
	return o
}

// isRetryOf reports whether r, which has old's input size, could be a later attempt at the task that left old's
// lower bounds, and has measured every one of them.
func (r *record) isRetryOf(old *record) bool {
	if old.settled || old.common.Run != r.common.Run || old.common.Parameters != r.common.Parameters {
		return false
	}
	var reached bool
	for target, certainty := range old.certainty {
		if certainty == AtLeast {
			if r.certainty[target] != Exact || r.values[target] < old.values[target] {
				return false
			}
			reached = true
		}
	}
	return reached
}

func isAmount(v float64) bool { return v >= 0 && v <= maxAmount }

func amountOrZero(v float64) float64 {
	if v < 1/maxAmount || !isAmount(v) {
		return 0
	}
	return v
}

func logSize(bytes float64) float64 {
	if bytes == 0 {
		return emptySize
	}
	return math.Log(bytes)
}

// shortLabel ends a long label with a digest, so that labels that differ still do.
func shortLabel(label string) string {
	if len(label) <= maxLabelBytes {
		return label
	}
	sum := sha256.Sum256([]byte(label))
	digest := hex.EncodeToString(sum[:8])
	return strings.ToValidUTF8(label[:maxLabelBytes-len(digest)], "") + digest
}
