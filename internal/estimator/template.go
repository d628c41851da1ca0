package estimator

import (
	"math"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"
)

// Template is a set of characteristics. Tasks that agree on all of them are
// similar (Goyeneche et al., "Improving Grid computing performance prediction
// using weighted templates").
type Template uint8

// The characteristics. The first three are the paper's first set.
const (
	byType Template = 1 << iota
	byUser
	byParameters
	bySite
	byQueue
	byCores

	numTemplates = 1 << iota
	firstSet     = byType | byUser | byParameters
)

var characteristicNames = [...]string{"type", "user", "parameters", "site", "queue", "cores"}

// String names the characteristics, as in "type+user". The empty template is "all".
func (t Template) String() string {
	var names []string
	for i, name := range characteristicNames {
		if t&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return "all"
	}
	return strings.Join(names, "+")
}

// within reports whether every characteristic of t is also one of other.
func (t Template) within(other Template) bool { return t&^other == 0 }

func (t Template) when(holds bool) Template {
	if holds {
		return t
	}
	return 0
}

// knownCharacteristics returns the characteristics that a task has.
func knownCharacteristics(t *Task) Template {
	return byType.when(!IsDefaultJobName(t.Type)) | byUser.when(t.User != "") |
		byParameters.when(t.Parameters != "") | bySite.when(t.Site != "") |
		byQueue.when(t.Queue != "") | byCores.when(t.Cores > 0)
}

// IsDefaultJobName recognises the names that batch systems give to unnamed jobs.
func IsDefaultJobName(name string) bool {
	switch name {
	case "", "STDIN", "stdin", "(null)", "sbatch", "wrap":
		return true
	}
	return false
}

// agreement returns the characteristics other than type on which two tasks agree.
func agreement(a, b *Task) Template {
	return byUser.when(a.User == b.User) | byParameters.when(a.Parameters == b.Parameters) |
		bySite.when(a.Site == b.Site) | byQueue.when(a.Queue == b.Queue) | byCores.when(a.Cores == b.Cores)
}

// peers summarises the tasks that are similar under one template.
type peers struct {
	count int
	// weight equals count unless old tasks are aged.
	weight, mean, squares float64
}

func (p *peers) add(value float64) { p.merge(peers{count: 1, weight: 1, mean: value}) }

// merge pools two summaries by the formula of Chan, Golub and LeVeque.
func (p *peers) merge(other peers) {
	if other.count == 0 {
		return
	}
	weight := p.weight + other.weight
	gap, share := other.mean-p.mean, other.weight/weight
	p.mean += gap * share
	p.squares += other.squares + gap*gap*p.weight*share
	p.count, p.weight = p.count+other.count, weight
}

func (p peers) deviation() float64 {
	if p.count < 2 {
		return 0
	}
	return math.Sqrt(p.squares / p.weight * float64(p.count) / float64(p.count-1))
}

// interval is half the width of the 95% confidence interval for the next task's
// value, t·s·√(1+1/n), as in Smith, Foster and Taylor. It is infinite for one task.
func (p peers) interval() float64 {
	if p.count < 2 {
		return math.Inf(1)
	}
	return studentTwoSided[min(p.count-1, len(studentTwoSided)-1)] * p.deviation() * math.Sqrt(1+1/p.weight)
}

// studentTwoSided holds Student's t at 97.5% by degrees of freedom. Its last
// entry is within 1% of the limit.
var studentTwoSided = func() (table [128]float64) {
	for df := 1; df < len(table); df++ {
		table[df] = distuv.StudentsT{Sigma: 1, Nu: float64(df)}.Quantile(0.975)
	}
	return table
}()

// peersByTemplate holds one task's peers. A template that does not apply has none.
type peersByTemplate [numTemplates]peers

// narrowest returns the candidate with the narrowest confidence interval, and on
// a tie the one with the fewest characteristics of the second set.
func (all *peersByTemplate) narrowest(candidate func(Template) bool) (best Template, found bool) {
	var width float64
	for t := range Template(numTemplates) {
		if all[t].count == 0 || !candidate(t) {
			continue
		}
		if w := all[t].interval(); !found || w < width*(1-templateTolerance) {
			best, width, found = t, w, true
		}
	}
	return best, found
}

// templateTolerance keeps rounding from breaking a tie between templates that hold the same tasks.
const templateTolerance = 1e-9
