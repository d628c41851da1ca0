package recommend

import (
	"fmt"
	"regexp"
	"strings"

	"snug.dev/snug/internal/sizing"
)

const megabyte = 1e6

// ruleName needs no escaping in YAML or Python, and has none of the separators in RULE:RESOURCE=VALUE.
var ruleName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.-]*$`)

// setting is a resource and its Python expression in attempt and input.
type setting struct{ name, expression string }

func (s sizes) resources() []setting {
	var resources []setting
	add := func(name string, ladder []int64, unit int64) {
		if len(ladder) > 0 {
			resources = append(resources, setting{name, byAttempt(ladder, unit)})
		}
	}
	add("mem_mb", s.Memory, megabyte)
	if s.MemoryByInput != nil {
		resources[0].expression = s.MemoryByInput.expression(s.DeclaredMemory)
	}
	add("disk_mb", s.Disk, megabyte)
	add("runtime", s.Deadline, 60)
	return resources
}

func byAttempt(ladder []int64, unit int64) string {
	return fmt.Sprintf("[%s][min(attempt, %d) - 1]", joinAmounts(ladder, inUnits(unit, "")), attempts)
}

// expression doubles with each attempt. Snakemake's size_mb is in mebibytes, and its mem_mb in megabytes.
func (l *line) expression(declared int64) string {
	grant := fmt.Sprintf("int(%.6g * input.size_mb %+d) * 2 ** (attempt - 1)", l.PerInputByte*sizing.MiB/megabyte, l.Base/megabyte+2)
	least := make([]int64, attempts)
	for i := range least {
		least[i] = l.Floor << i
	}
	if l.Ceiling > 0 {
		grant = fmt.Sprintf("min(%s, %d)", grant, l.Ceiling/megabyte)
		for i := range least {
			least[i] = min(least[i], l.Ceiling/megabyte*megabyte)
		}
	}
	return fmt.Sprintf("max(%s, %s)", grant, byAttempt(endingAtLeast(least, declared), megabyte))
}

func snakemakeProfile(app application) string {
	var threads, resources strings.Builder
	for _, s := range app.TaskTypes {
		if s.Cores > 0 {
			fmt.Fprintf(&threads, "  - \"%s=%d\"\n", s.Name, s.Cores)
		}
		for _, r := range s.resources() {
			fmt.Fprintf(&resources, "  - \"%s:%s=%s\"\n", s.Name, r.name, r.expression)
		}
	}
	text := fmt.Sprintf("# %s\n# Use, with Snakemake 8 or later: save as FOLDER/config.yaml, and pass --workflow-profile FOLDER\nretries: %d\n",
		app.heading(), attempts-1)
	if threads.Len() > 0 {
		text += "set-threads:\n" + threads.String()
	}
	if resources.Len() > 0 {
		text += "set-resources:\n" + resources.String()
	}
	return text
}

// includeHead changes rules in place, since Snakemake 7 takes only constants in set-resources.
const includeHead = `# %s
# Use, with Snakemake 7: save as snug.smk, and end the Snakefile with  include: "snug.smk"


def _snug_size(name, **amounts):
    if workflow.is_rule(name):
        sized = workflow.get_rule(name)
        sized.restart_times = max(sized.restart_times, %d)
        sized.resources.update(amounts)

`

func snakemakeInclude(app application) string {
	var b strings.Builder
	fmt.Fprintf(&b, includeHead, app.heading(), attempts-1)
	for _, s := range app.TaskTypes {
		fmt.Fprintf(&b, "\n_snug_size(\n    \"%s\",\n", s.Name)
		if s.Cores > 0 {
			fmt.Fprintf(&b, "    _cores=%d,\n", s.Cores)
		}
		for _, r := range s.resources() {
			fmt.Fprintf(&b, "    %s=lambda wildcards, input, attempt: %s,\n", r.name, r.expression)
		}
		b.WriteString(")\n")
	}
	return b.String()
}
