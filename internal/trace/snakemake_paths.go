package trace

import (
	"errors"
	"maps"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"snug.dev/snug/internal/estimator"
)

// usualRulePaths are the ways in which Snakefiles name their benchmarks, besides the two that ruleFromPath knows.
var usualRulePaths = strings.Fields(`{sample}/{rule} {rule}/{sample}/{part} {sample}/{rule}/{part} {rule}.{sample} {rule}.{sample}.{part}
	{rule}_{sample} {rule}_{sample}_{part} {sample}_{rule} {sample}_{part}_{rule} {rule}-{sample} {sample}-{rule}
	{sample}.{rule} {sample}.{rule}.{part}`)

var (
	wildcard        = regexp.MustCompile(`\\\{\w+\\\}`)
	benchmarkSuffix = regexp.MustCompile(`(?i)[._-]bench(mark)?s?$`)
	ruleLike        = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	digits          = regexp.MustCompile(`\d+`)
)

// rulePath matches the end of a benchmark's path. Its one group is the rule.
type rulePath struct {
	text string
	*regexp.Regexp
}

func parseRulePath(text string) (rulePath, error) {
	if strings.Count(text, "{rule}") != 1 {
		return rulePath{}, errors.New("write {rule} once, as in {sample}/{rule}.tsv")
	}
	pattern := strings.Replace(regexp.QuoteMeta(withoutExtensions(text)), `\{rule\}`, `([^/]+)`, 1)
	compiled, err := regexp.Compile(`(?:^|/)` + wildcard.ReplaceAllString(pattern, `[^/]+?`) + `$`)
	return rulePath{text, compiled}, err
}

// cut returns the rule, and the rest of the path.
func (p rulePath) cut(path string) (rule, rest string, ok bool) {
	if p.Regexp == nil {
		return "", "", false
	}
	path = withoutExtensions(path)
	m := p.FindStringSubmatchIndex(path)
	if m == nil || isGenericFolder(path[m[2]:m[3]]) {
		return "", "", false
	}
	return path[m[2]:m[3]], path[:m[2]] + path[m[3]:], true
}

func withoutExtensions(path string) string {
	return filepath.ToSlash(filepath.Join(filepath.Dir(path), benchmarkSuffix.ReplaceAllString(nameOf(path), "")))
}

func isGenericFolder(name string) bool {
	return slices.Contains([]string{".", "..", "/", "benchmark", "benchmarks", "bench", "log", "logs"}, strings.ToLower(name))
}

// ruleFromPath takes "bwa" from benchmarks/bwa/a.tsv, and from benchmarks/a.bwa.benchmark.txt.
func ruleFromPath(path string) string {
	if folder := filepath.Base(filepath.Dir(path)); !isGenericFolder(folder) {
		return folder
	}
	name := filepath.Base(withoutExtensions(path))
	return name[strings.LastIndexByte(name, '.')+1:]
}

// naming is one way to read the rules from the paths of some benchmarks.
type naming struct {
	rules []string
	// crossed says that the rest of the path repeats, as when each sample passes through each rule.
	crossed bool
	// unlikely says that most of the names cannot be a rule's, or are numbered as samples are.
	unlikely bool
	// spread is the variance, within a rule, of the logarithms of runtime and memory.
	spread float64
	// lone is the share of rules that have one job.
	lone float64
}

const (
	// leastSpread is what the same job shows from run to run.
	leastSpread = 0.01
	// loneSpread stands in where each rule has one job. The jobs of one rule seldom differ by a quarter of it.
	loneSpread = 8
	// clearly is how many times less doubt it takes to leave the usual layout.
	clearly = 4
)

func (n naming) doubt() float64 {
	// A rule with one job shows no spread, whether it is right or not.
	doubt := (n.spread + leastSpread) * (1 + n.lone)
	if n.unlikely {
		return 2 * clearly * doubt
	}
	return doubt
}

// nameRules finds the rules of the benchmarks that do not name theirs. A path cannot tell oak/align
// from align/oak, but the jobs of one rule are far more alike than those of one sample.
func nameRules(builders []*builder) {
	files := slices.DeleteFunc(slices.Clone(builders), func(b *builder) bool { return !b.typeFromPath || len(b.Records) == 0 })
	if len(files) == 0 {
		return
	}
	usual := namingBy(rulePath{}, files)
	rules, least := usual.rules, usual.doubt()/clearly
	for _, text := range usualRulePaths {
		// These patterns are known to parse.
		path, _ := parseRulePath(text)
		if n := namingBy(path, files); (n.crossed || usual.unlikely) && n.doubt() < least {
			// Of two that fit nearly alike, the earlier is the more usual.
			rules, least = n.rules, 0.8*n.doubt()
		}
	}
	for i, b := range files {
		for j := range b.Records {
			b.Records[j].Type = rules[i]
		}
	}
	files[0].warnf("with no rule_name, rules are taken from the paths: %.200s; if that is wrong, add a pattern such as --rule-path '{sample}/{rule}.tsv'",
		strings.Join(slices.Compact(slices.Sorted(slices.Values(rules))), ", "))
}

func namingBy(path rulePath, files []*builder) naming {
	var n naming
	jobs, rests, matched := map[string][]*Record{}, map[string]bool{}, 0
	for _, b := range files {
		rule, rest, ok := path.cut(b.Path)
		if ok {
			rests[rest], matched = true, matched+1
		} else {
			rule = ruleFromPath(b.Path)
		}
		n.rules, jobs[rule] = append(n.rules, rule), append(jobs[rule], &b.Records[0])
	}
	n.crossed, n.spread = matched > 0 && 5*len(rests) <= 3*matched, loneSpread
	if len(jobs) < len(files) {
		n.spread = 0
	}
	numbered, odd := map[string]int{}, 0
	for rule := range jobs {
		numbered[digits.ReplaceAllString(rule, "#")]++
	}
	for _, rule := range slices.Sorted(maps.Keys(jobs)) {
		if !ruleLike.MatchString(rule) || numbered[digits.ReplaceAllString(rule, "#")] > 1 {
			odd += len(jobs[rule])
		}
		if len(jobs[rule]) == 1 {
			n.lone += 1 / float64(len(jobs))
		}
		n.spread += squaredDeviations(jobs[rule]) / float64(max(1, len(files)-len(jobs)))
	}
	n.unlikely = 2*odd > len(files)
	return n
}

// squaredDeviations sums those of the logarithms of runtime in seconds and of memory in MiB.
func squaredDeviations(jobs []*Record) float64 {
	var runtimes, memories []float64
	for _, r := range jobs {
		runtimes = append(runtimes, math.Log1p(r.Measures[estimator.Runtime].Value))
		memories = append(memories, math.Log1p(r.Measures[estimator.Memory].Value/mebibyte))
	}
	return (stat.PopVariance(runtimes, nil) + stat.PopVariance(memories, nil)) * float64(len(jobs))
}
