package templates

import (
	"math"
	"testing"
)

// The wanted width is scipy.stats.t.ppf(0.975, 2) × std(ddof=1) × √(4/3).
func TestIntervalMatchesSciPy(t *testing.T) {
	var p, rest Peers
	p.Add(10)
	rest.Add(12)
	rest.Add(17)
	p.merge(rest)
	if got, want := p.Interval(), 17.913371790; math.Abs(got-want) > 1e-6 {
		t.Errorf("got %g, want %g", got, want)
	}
}
