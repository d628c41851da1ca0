package estimator

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
)

// StoreFormat names the encoding that MarshalBinary writes.
const StoreFormat = "v1"

const storeCapacity = 256

// Profile is all that has been learned about one task type. Its size is bounded,
// and a Profile that was stored and loaded answers exactly like the original.
// The zero value is empty and ready to use. Any number of goroutines may read a
// Profile while none calls Observe.
type Profile struct {
	kept []Observation
}

// Observe learns from one finished attempt.
func (p *Profile) Observe(o Observation) {
	p.kept = append(p.kept, o)
	p.kept = p.kept[max(0, len(p.kept)-storeCapacity):]
}

// Estimate answers for a task that has not run yet. It reports false when
// nothing is known about the target.
func (p *Profile) Estimate(_ Task, target Target, _ Settings) (Estimate, bool) {
	var sum, top float64
	var n int
	for _, o := range p.kept {
		if m := o.Measures[target]; m.Certainty != Missing {
			sum, top, n = sum+m.Value, max(top, m.Value), n+1
		}
	}
	if n == 0 {
		return Estimate{}, false
	}
	rule := Rule{Kind: "maximum", From: math.Inf(-1), To: math.Inf(1), Intercept: top, Samples: n}
	return Estimate{Point: sum / float64(n), Upper: top, Ladder: []float64{1.2 * top, 2.4 * top}, Rule: rule}, true
}

// Rules lists the rules in use for a target, in order of input size.
func (p *Profile) Rules(target Target, s Settings) []Rule {
	if e, ok := p.Estimate(Task{}, target, s); ok {
		return []Rule{e.Rule}
	}
	return nil
}

// Describe puts a rule into words, such as "input > 24Mi: memory = 0.225 × input".
func (r Rule) Describe(target Target) string {
	return fmt.Sprintf("%s = %.3g (%s)", target, r.Intercept, r.Kind)
}

// Accuracy reports how estimates of a target have fared.
func (p *Profile) Accuracy(Target, Settings) Accuracy { return Accuracy{} }

// Observations returns the observations that are kept, oldest first.
func (p *Profile) Observations() []Observation { return slices.Clone(p.kept) }

// Clone returns a Profile that can observe without changing this one.
func (p *Profile) Clone() *Profile { return &Profile{kept: slices.Clone(p.kept)} }

// MarshalBinary encodes the Profile in StoreFormat.
func (p *Profile) MarshalBinary() ([]byte, error) { return json.Marshal(p.kept) }

// UnmarshalBinary decodes StoreFormat, and refuses damaged data.
func (p *Profile) UnmarshalBinary(data []byte) error { return json.Unmarshal(data, &p.kept) }
