package recommend

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/sizing"
)

var (
	plainText = regexp.MustCompile(`^('[^'\\\n]*'|"[^"'\\$\n]*")$`)
	// opaque code can read any directive without naming it here.
	opaque = regexp.MustCompile(`(?m)[(,=]\s*task\s*([,);]|$)|\btask\s*\[|\btask\??\.(config|properties|with|get\(|["'])|^\s*template[\s(]`)
	// plainAmount is the same for every task, but for a factor of the attempt's number.
	plainAmount = regexp.MustCompile(`^[\s{('"]*(?:task\.attempt\s*\*\s*)?(\d+(?:\.\d+)?)[\s.]*([A-Za-z]*)['"\s]*(?:\*\s*task\.attempt)?[\s)}]*$`)
	// failingStrategy ends in nothing but retries or the end of the run.
	failingStrategy = regexp.MustCompile(`^(['"](retry|finish|terminate)['"]|task\.(attempt|exitStatus|maxRetries)|maxRetries|` +
		`sleep|Math\.pow|return|if|else|as|long|in|[^\pL])+$`)
)

// nextflowUnits are in cores, bytes and seconds.
var nextflowUnits = map[string]float64{
	"": 1, "kb": 1 << 10, "mb": 1 << 20, "gb": 1 << 30, "tb": 1 << 40, "g": 1 << 30,
	"s": 1, "sec": 1, "m": 60, "min": 60, "minutes": 60, "h": 3600, "hour": 3600, "hours": 3600, "d": 86400, "day": 86400, "days": 86400,
}

// directive is a resource as Nextflow names it. Its MB is a mebibyte.
type directive struct {
	name   string
	target estimator.Target
	unit   int64
	suffix string
	// slurmOption lowers the reservation behind the script's back.
	slurmOption string
}

var directives = []directive{
	{"cpus", estimator.CPU, 1, "", ""},
	{"memory", estimator.Memory, sizing.MiB, ".MB", " --mem=%sM"},
	{"disk", estimator.Disk, sizing.MiB, ".MB", ""},
	{"time", estimator.Runtime, 60, ".m", " --time=%s"},
}

func (d directive) write(amount int64) string { return inUnits(d.unit, d.suffix)(amount) }

// reads reports whether anything that makes up a task looks at one of its properties.
func (p passage) reads(property string) bool {
	code := p.code
	for name, values := range p.directives {
		// These decide how the task is retried, which the settings take over.
		if property != "attempt" && name != "errorStrategy" || name == "clusterOptions" {
			code += "\n" + strings.Join(values, "\n")
		}
	}
	return regexp.MustCompile(`\btask\??\.(?i:(get)?` + property + `)\b`).MatchString(code)
}

func (p passage) all(directive string, form *regexp.Regexp) bool {
	return !slices.ContainsFunc(p.directives[directive], func(value string) bool { return !form.MatchString(value) })
}

func (p passage) mentions(directive, text string) bool {
	return strings.Contains(strings.Join(p.directives[directive], "\n"), text)
}

// retrySettings give a process one attempt more than it had, or say why a failure cannot be risked.
func (p passage) retrySettings() (settings []string, obstacle string) {
	switch {
	case p.mentions("errorStrategy", "ignore"):
		return nil, "its errorStrategy can ignore a failure"
	case !p.all("errorStrategy", failingStrategy) || strings.Contains(p.code, "errorStrategy"):
		return nil, "its errorStrategy cannot be told from the source"
	case p.reads("attempt"):
		return nil, "it reads task.attempt"
	case opaque.MatchString(p.code):
		return nil, "it uses a template, or passes task to other code"
	}
	strategy, retries := "terminate", 1
	for _, own := range []string{"finish", "retry"} {
		if p.mentions("errorStrategy", own) {
			strategy = own
		}
	}
	for _, value := range p.directives["maxRetries"] {
		own, err := strconv.ParseUint(strings.Trim(value, `('")`), 10, 16)
		if err != nil {
			return nil, "its maxRetries cannot be told from the source"
		}
		retries = max(retries, int(own))
	}
	return []string{
		fmt.Sprintf("errorStrategy = { task.attempt == 1 ? 'retry' : '%s' }", strategy), fmt.Sprint("maxRetries = ", retries+1), "maxErrors = -1",
	}, ""
}

// slurmOptions returns the process's own clusterOptions. It reports false if snug cannot add to them.
func (p passage) slurmOptions() (string, bool) {
	own := slices.Compact(slices.Clone(p.directives["clusterOptions"]))
	elsewhere := slices.ContainsFunc(p.directives["executor"], func(executor string) bool { return !isSlurm(executor) })
	perCPU := strings.Contains(p.code, "perCpuMemAllocation") || p.mentions("clusterOptions", "--mem")
	return strings.Trim(strings.Join(own, ""), `'"`), len(own) <= 1 && p.all("clusterOptions", plainText) && !elsewhere && !perCPU
}

// declaration returns what a process's first attempt gets without snug, or says why that is in doubt. The source can
// hold several amounts, and a trace can be of a run under other settings. So the two have to agree.
func (p passage) declaration(d directive, traced int64) (amount int64, doubt string) {
	var amounts []int64
	for _, value := range p.directives[d.name] {
		parts := plainAmount.FindStringSubmatch(value)
		// To Nextflow, '512 M' is memory and 30.m is time.
		if parts == nil || nextflowUnits[strings.ToLower(parts[2])] == 0 || parts[2] == "M" {
			return 0, "its " + d.name + " is worked out for each task"
		}
		number, _ := strconv.ParseFloat(parts[1], 64) // One that is out of range agrees with no trace.
		amounts = append(amounts, sizing.Whole(number*nextflowUnits[strings.ToLower(parts[2])]))
	}
	slices.Sort(amounts)
	switch amounts = slices.Compact(amounts); {
	case len(amounts) == 0:
		return 0, "no " + d.name + " is declared for it in the files that were read"
	case amounts[len(amounts)-1] == traced, traced == 0 && len(amounts) == 1:
		return amounts[len(amounts)-1], ""
	case traced == 0:
		return 0, "the trace does not say what it declared: add cpus,memory,time to trace.fields"
	}
	return 0, "its " + d.name + " in the trace is not the most that the source declares"
}

// processSettings lower the first attempt only. Later ones are the process's own, from its first on.
// They do not follow input size, since a configuration does not know the names of a process's inputs.
func processSettings(s sizes, p passage, onSlurm bool) (settings []string, leftAlone []string) {
	retry, obstacle := p.retrySettings()
	ownOptions, canAdd := p.slurmOptions()
	if onSlurm = onSlurm && canAdd; obstacle == "" && !onSlurm && p.reads("memory") {
		obstacle = "it reads task.memory"
	}
	if obstacle != "" {
		return nil, []string{obstacle}
	}
	var options string
	var lowered bool
	for _, d := range directives {
		declared, doubt := p.declaration(d, sizing.Whole(s.leastDeclared[d.target]))
		own, read, grows := d.write(declared), p.reads(d.name), p.mentions(d.name, "task.attempt")
		if grows {
			own += " * Math.max(1, task.attempt - 1)"
		}
		first, most := s.first(d.target), cmp.Or(declared, sizing.Whole(s.mostDeclared[d.target]))
		switch {
		case grows && read && doubt != "":
			return nil, []string{doubt} // The added attempt would change what the script sees.
		case first == 0 || most > 0 && first >= most || most == 0 && d.target != estimator.Memory:
		case onSlurm && d.slurmOption != "":
			options += fmt.Sprintf(d.slurmOption, inUnits(d.unit, "")(first))
		case read:
			leftAlone = append(leftAlone, "it reads task."+d.name)
		case doubt != "":
			leftAlone = append(leftAlone, doubt)
		default:
			settings, lowered = append(settings, fmt.Sprintf("%s = { task.attempt == 1 ? %s : %s }", d.name, d.write(first), own)), true
			continue
		}
		if grows && doubt == "" {
			settings = append(settings, fmt.Sprintf("%s = { %s }", d.name, own))
		}
	}
	if options != "" {
		settings = append(settings, fmt.Sprintf("clusterOptions = { task.attempt == 1 ? '%s' : '%s' }", strings.TrimSpace(ownOptions+options), ownOptions))
	} else if !lowered {
		return nil, leftAlone
	}
	return append(settings, retry...), leftAlone
}

func nextflowConfig(app application, source *nextflowSource) settings {
	var b strings.Builder
	out := settings{comment: "//", use: "nextflow run ... -c THIS_FILE"}
	for _, s := range app.TaskTypes {
		p, found := source.process(s.Name, app.labelled)
		var lines, reasons []string
		switch {
		case app.labelled && len(s.Name) >= validation.LabelValueMaxLength-1:
			reasons = []string{"its name may have been cut short in its pods' labels"}
		case !found:
			reasons = []string{"its source was not found: pass the pipeline's folder with --pipeline"}
		default:
			lines, reasons = processSettings(s, p, source.onSlurm)
		}
		for _, reason := range slices.Compact(reasons) {
			out.leave(s, reason)
		}
		if len(lines) > 0 {
			fmt.Fprintf(&b, "\n    // %s; the memory is too small for %s\n", cmdutil.Count(s.Observations, "observation"), cmp.Or(s.misfits(), "none"))
			fmt.Fprintf(&b, "    withName: '%s' {\n        %s\n    }\n", selector(s.Name, app.labelled), strings.Join(lines, "\n        "))
		}
	}
	out.body = "process {" + cmp.Or(b.String(), "\n") + "}\n"
	return out
}

// selector is a Java regular expression for a process, to stand between single quotes.
// A pod's label has an underscore for each colon, and WfFormat has a dot.
func selector(name string, labelled bool) string {
	var b strings.Builder
	for _, r := range name {
		switch {
		case r == '_' && labelled:
			b.WriteString(`[_:]`)
		case r == '.':
			b.WriteString(":")
		case r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || strings.ContainsRune("_:-", r):
			b.WriteRune(r)
		default:
			fmt.Fprintf(&b, `\\x{%x}`, r)
		}
	}
	return b.String()
}
