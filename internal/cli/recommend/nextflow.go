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
	// fixedAmount is the same for every task, but for a factor of the attempt's number.
	fixedAmount = regexp.MustCompile(`^(\*\s*task\.attempt|task\.attempt\s*\*|\d[\d._]*\s*(?i:[kmgt]?b|ms|sec|min|[smhd]|hours?|days?)?|` +
		`'[^']*'|"[^"$]*"|params\.\w+|[\s{}(),])+$`)
	// failingStrategy ends in nothing but retries or the end of the run.
	failingStrategy = regexp.MustCompile(`^(['"](retry|finish|terminate)['"]|task\.(attempt|exitStatus|maxRetries)|maxRetries|` +
		`sleep|Math\.pow|return|if|else|as|long|in|[^\pL])+$`)
)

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

// processSettings lower the first attempt only. Later ones are the process's own, from its first on.
// They do not follow input size, since a configuration does not know the names of a process's inputs.
func processSettings(s sizes, p passage, onSlurm bool) (settings []string, leftAlone []string) {
	retry, obstacle := p.retrySettings()
	if obstacle != "" {
		return nil, []string{obstacle}
	}
	ownOptions, canAdd := p.slurmOptions()
	var options string
	var lowered bool
	for _, d := range directives {
		first, declared := s.first(d.target), sizing.Whole(s.mostDeclared[d.target])
		read, grows, fixed := p.reads(d.name), p.mentions(d.name, "task.attempt"), p.all(d.name, fixedAmount)
		own := d.write(declared)
		if grows {
			declared = sizing.Whole(s.leastDeclared[d.target])
			own = d.write(declared) + " * Math.max(1, task.attempt - 1)"
		}
		switch {
		case first == 0 || declared > 0 && first >= declared || declared == 0 && d.target != estimator.Memory:
		case onSlurm && canAdd && d.slurmOption != "":
			options += fmt.Sprintf(d.slurmOption, inUnits(d.unit, "")(first))
		case read:
			leftAlone = append(leftAlone, "it reads task."+d.name)
		case !fixed:
			leftAlone = append(leftAlone, "its "+d.name+" is worked out for each task")
		case declared == 0:
			leftAlone = append(leftAlone, notRecorded)
		default:
			settings, lowered = append(settings, fmt.Sprintf("%s = { task.attempt == 1 ? %s : %s }", d.name, d.write(first), own)), true
			continue
		}
		// The added attempt must not change what the script sees.
		switch {
		case grows && fixed && declared > 0:
			settings = append(settings, fmt.Sprintf("%s = { %s }", d.name, own))
		case grows && read && fixed:
			return nil, []string{notRecorded}
		case grows && read:
			return nil, []string{"it reads task." + d.name + ", which a retry would change"}
		}
	}
	if options != "" {
		settings = append(settings, fmt.Sprintf("clusterOptions = { task.attempt == 1 ? '%s' : '%s' }", strings.TrimSpace(ownOptions+options), ownOptions))
	} else if !lowered {
		return nil, leftAlone
	}
	return append(settings, retry...), leftAlone
}

const notRecorded = "the trace does not say what it declared: add cpus,memory,time to trace.fields"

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
