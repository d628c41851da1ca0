package replay

import (
	"math"
	"slices"

	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/trace"
)

// Kind names an evaluation.
type Kind string

// The evaluations.
const (
	KindSizing   Kind = "sizing"
	KindWorkflow Kind = "workflow"
	KindWalltime Kind = "walltime"
	KindDelays   Kind = "delays"
)

// Options are the choices that all evaluations share.
type Options struct {
	// Methods are the methods to replay, in the order in which they are reported.
	Methods []string
	Seed    uint64
	// Paper asks for the paper's own protocol and tables.
	Paper bool
	// ScoresOnly leaves out Score.Predictions, which are most of a long replay's memory.
	ScoresOnly bool
	// Progress may be nil.
	Progress *Progress
}

// Result is one evaluation of one trace, or of the runs of one application.
type Result struct {
	Kind  Kind   `json:"evaluation"`
	Trace string `json:"trace"`
	// Synthetic says that some of the tasks were generated and not measured.
	Synthetic bool    `json:"synthetic"`
	Scores    []Score `json:"scores"`
	// Tables are what a reader is shown, the summary first.
	Tables []Table `json:"tables"`
}

// Label returns the trace's name, marked if it is synthetic.
func (r Result) Label() string { return Label(r.Trace, r.Synthetic) }

// Label returns a name as it must be shown.
func Label(name string, synthetic bool) string {
	if synthetic {
		return name + " (synthetic)"
	}
	return name
}

// Find returns one method's score on one target.
func (r Result) Find(method string, target estimator.Target) (Score, bool) {
	for _, score := range r.Scores {
		if score.Method == method && score.Target == target.String() {
			return score, true
		}
	}
	return Score{}, false
}

// Score is how one method fared on one target. One of Point, Sizing, Bound and Elastic is set.
type Score struct {
	Method string `json:"method"`
	Target string `json:"target"`
	// Tasks counts the predictions that were scored.
	Tasks int `json:"tasks"`

	Point   *PointScore   `json:"point,omitempty"`
	Sizing  *SizingScore  `json:"sizing,omitempty"`
	Bound   *BoundScore   `json:"bound,omitempty"`
	Elastic *ElasticScore `json:"elastic,omitempty"`

	// Predictions holds one entry for each task, scored or not.
	Predictions []Prediction `json:"-"`
	// Rules are those in use when the replay ended, for the methods that have rules.
	Rules []TypeRules `json:"-"`
}

// answered reports whether the method had an estimate for any task.
func (s Score) answered() bool {
	return slices.ContainsFunc(s.Predictions, func(p Prediction) bool { return p.Known })
}

// PointScore measures single guesses.
type PointScore struct {
	// Error is the sum of absolute errors over the sum of true values.
	// A task with no estimate counts as one of zero.
	Error float64 `json:"error"`
}

// SizingScore measures grants, in gigabyte-hours or, for CPU, core-hours.
type SizingScore struct {
	Used float64 `json:"used"`
	// Wasted was reserved and not used, failed attempts included.
	Wasted float64 `json:"wasted"`
	// Failed counts the tasks that outgrew their first grant.
	Failed       int     `json:"failed"`
	FailureShare float64 `json:"failureShare"`
	// AllTasks also counts the first tasks of each type, which the fields above leave out.
	AllTasks Totals `json:"allTasks"`
	// WithHeadroom is AllTasks under the operator's default memory limit, for the methods that it has.
	WithHeadroom *Totals `json:"withHeadroom,omitempty"`
}

// Totals are what a set of tasks reserved, and the price that they paid for it.
type Totals struct {
	Tasks int     `json:"tasks"`
	Used  float64 `json:"used"`
	// Reserved includes failed attempts. AboveRequest was used without being reserved.
	Reserved     float64 `json:"reserved"`
	AboveRequest float64 `json:"aboveRequest"`
	// Declared is what the tasks that declare a size reserve as declared, and Saved is how much less they reserved.
	Declared float64 `json:"declared"`
	Saved    float64 `json:"saved"`
	// Retried counts the tasks that ran again. RetryHours is what that added to their Hours.
	Retried    int     `json:"retried"`
	Hours      float64 `json:"hours"`
	RetryHours float64 `json:"retryHours"`
}

// BoundScore measures upper bounds on a quantile.
type BoundScore struct {
	Quantile float64 `json:"quantile"`
	// Coverage is the share of values within their bound.
	Coverage float64 `json:"coverage"`
	// Loss is the mean pinball loss at Quantile, in seconds.
	Loss float64 `json:"loss"`
}

// Prediction is one method's answer for one task and target.
type Prediction struct {
	Record *trace.Record
	// Estimate is the point estimate or, for a delay, the bound. It is set if Known.
	Estimate float64
	Actual   float64
	// Grants are the rungs of the ladder up to the first that fits.
	Grants []float64
	// Requests take the place of Grants where they change as the task runs.
	Requests []Step
	// WithHeadroom holds the requests of the attempts under the operator's default memory limit.
	WithHeadroom []float64
	Known        bool
	// Scored is false for a task that only warms the methods up.
	Scored bool
}

// TypeRules are the rules of one task type, in order of input size.
type TypeRules struct {
	Type  string
	Rules []estimator.Rule
}

// scorePoints scores point estimates.
func scorePoints(method string, target estimator.Target, predictions []Prediction) Score {
	score := Score{Method: method, Target: target.String(), Point: &PointScore{}, Predictions: predictions}
	var missed, total float64
	for _, p := range predictions {
		if p.Scored {
			score.Tasks++
			missed += p.miss()
			total += p.Actual
		}
	}
	if total > 0 {
		score.Point.Error = missed / total
	}
	return score
}

func (p Prediction) miss() float64 {
	if !p.Known {
		return p.Actual
	}
	return math.Abs(p.Estimate - p.Actual)
}
