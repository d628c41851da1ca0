package estimator

import "slices"

// facts are what has happened, as it is stored. Nothing here depends on a method.
//
// Fields are stored by name. Add to them freely: a reader skips a name that it does not know, and
// takes one that is absent as zero. Never rename one or change its meaning.
type facts struct {
	// Observed counts every attempt. MemorySeconds sums peak memory × runtime over Timed of them.
	Observed      uint64  `cbor:"observed"`
	MemorySeconds float64 `cbor:"memorySeconds"`
	Timed         float64 `cbor:"timed"`
	// Tasks holds what many attempts have in common.
	Tasks []storedTask `cbor:"tasks"`

	// The rest are columns, with a row for each kept attempt, oldest first.
	Serial     []uint64 `cbor:"serial"`
	Task       []int    `cbor:"task"`
	Submitted  column   `cbor:"submitted,omitempty"`
	InputBytes column   `cbor:"inputBytes,omitempty"`
	InputKnown []bool   `cbor:"inputKnown"`
	Settled    []bool   `cbor:"settled"`
	// Shape has an empty cell where that is not known.
	Shape [][]byte `cbor:"shape,omitempty"`
	// Targets are listed by name.
	Targets map[string]storedTarget `cbor:"targets"`
}

type storedTask struct {
	Type        string             `cbor:"type,omitempty"`
	Run         string             `cbor:"run,omitempty"`
	Image       string             `cbor:"image,omitempty"`
	Script      string             `cbor:"script,omitempty"`
	User        string             `cbor:"user,omitempty"`
	Parameters  string             `cbor:"parameters,omitempty"`
	Site        string             `cbor:"site,omitempty"`
	Queue       string             `cbor:"queue,omitempty"`
	Cores       float64            `cbor:"cores,omitempty"`
	SharedBytes float64            `cbor:"sharedBytes,omitempty"`
	Declared    map[string]float64 `cbor:"declared,omitempty"`
}

type storedTarget struct {
	Certainty []Certainty `cbor:"certainty"`
	Value     column      `cbor:"value,omitempty"`
	Granted   column      `cbor:"granted,omitempty"`
}

// column leaves out the zeros at its end.
type column []float64

func columnOf(kept store, value func(*record) float64) column {
	c, end := make(column, len(kept)), 0
	for i, r := range kept {
		if c[i] = value(r); c[i] != 0 {
			end = i + 1
		}
	}
	return c[:end]
}

// cell is zero past the end of a column.
func cell[T any](column []T, row int) (value T) {
	if row < len(column) {
		return column[row]
	}
	return value
}

func (f *facts) setRecords(kept store) {
	numbers := map[*Task]int{}
	for _, r := range kept {
		if _, known := numbers[r.common]; !known {
			numbers[r.common], f.Tasks = len(f.Tasks), append(f.Tasks, storeTask(r.common))
		}
		f.Serial, f.Task = append(f.Serial, r.serial), append(f.Task, numbers[r.common])
		f.InputKnown, f.Settled = append(f.InputKnown, r.inputKnown), append(f.Settled, r.settled)
		if r.shape != (Shape{}) {
			f.Shape = append(append(f.Shape, make([][]byte, len(f.Serial)-1-len(f.Shape))...), r.shape[:])
		}
	}
	f.Submitted = columnOf(kept, func(r *record) float64 { return r.submitted })
	f.InputBytes = columnOf(kept, func(r *record) float64 { return r.input })
	f.Targets = map[string]storedTarget{}
	for target := range NumTargets {
		t := storedTarget{
			Value:   columnOf(kept, func(r *record) float64 { return r.values[target] }),
			Granted: columnOf(kept, func(r *record) float64 { return r.granted[target] }),
		}
		for _, r := range kept {
			t.Certainty = append(t.Certainty, r.certainty[target])
		}
		if len(t.Granted) > 0 || slices.ContainsFunc(t.Certainty, func(c Certainty) bool { return c != Missing }) {
			f.Targets[target.String()] = t
		}
	}
}

// records refuses facts that contradict each other.
func (f *facts) records() (store, error) {
	if len(f.Serial) > storeCapacity || len(f.Task) != len(f.Serial) || f.Observed > maxCount || !isSum(f.MemorySeconds) || !isSum(f.Timed) {
		return nil, errDamagedProfile
	}
	var kept store
	for row, serial := range f.Serial {
		if f.Task[row] < 0 || f.Task[row] >= len(f.Tasks) || serial >= f.Observed || row > 0 && serial <= f.Serial[row-1] {
			return nil, errDamagedProfile
		}
		o := Observation{Task: f.Tasks[f.Task[row]].task()}
		o.Submitted, o.InputBytes, o.InputKnown = cell(f.Submitted, row), cell(f.InputBytes, row), cell(f.InputKnown, row)
		for target := range NumTargets {
			t := f.Targets[target.String()]
			o.Measures[target], o.Granted[target] = Measure{cell(t.Value, row), cell(t.Certainty, row)}, cell(t.Granted, row)
		}
		copy(o.Shape[:], cell(f.Shape, row))
		r := newRecord(o)
		r.serial, r.settled = serial, cell(f.Settled, row)
		kept = kept.add(r)
	}
	return kept, nil
}

func storeTask(t *Task) storedTask {
	s := storedTask{
		Type: t.Type, Run: t.Run, Image: t.Image, Script: t.Script, User: t.User, Parameters: t.Parameters,
		Site: t.Site, Queue: t.Queue, Cores: t.Cores, SharedBytes: t.SharedBytes, Declared: map[string]float64{},
	}
	for target := range NumTargets {
		if amount := t.Declared[target]; amount != 0 {
			s.Declared[target.String()] = amount
		}
	}
	return s
}

func (s *storedTask) task() Task {
	t := Task{
		Type: s.Type, Run: s.Run, Image: s.Image, Script: s.Script, User: s.User, Parameters: s.Parameters,
		Site: s.Site, Queue: s.Queue, Cores: s.Cores, SharedBytes: s.SharedBytes,
	}
	for target := range NumTargets {
		t.Declared[target] = s.Declared[target.String()]
	}
	return t
}
