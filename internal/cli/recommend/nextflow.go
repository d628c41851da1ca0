package recommend

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/sizing"
)

// nextflowConfig does not follow input size: a configuration cannot tell a process's inputs without knowing their names.
func nextflowConfig(app application) string {
	var b strings.Builder
	fmt.Fprintf(&b, "// %s\n// Use: nextflow run ... -c THIS_FILE\n", app.heading())
	fmt.Fprintf(&b, "process {\n    errorStrategy = 'retry'\n    maxRetries = %d\n", attempts-1)
	byAttempt := func(directive string, ladder []int64, write func(int64) string) {
		if len(ladder) > 0 {
			fmt.Fprintf(&b, "        %s = { [%s][Math.min(task.attempt, %d) - 1] }\n", directive, joinAmounts(ladder, write), attempts)
		}
	}
	for _, s := range app.TaskTypes {
		fmt.Fprintf(&b, "\n    // %s\n", cmdutil.Count(s.Observations, "observation"))
		fmt.Fprintf(&b, "    withName: '%s' {\n", strings.ReplaceAll(selector(s.Name, app.labelled), `\`, `\\`))
		if s.Cores > 0 {
			fmt.Fprintf(&b, "        cpus = %d\n", s.Cores)
		}
		// Nextflow's MB is a mebibyte.
		byAttempt("memory", s.Memory, inUnits(sizing.MiB, ".MB"))
		byAttempt("disk", s.Disk, inUnits(sizing.MiB, ".MB"))
		byAttempt("time", s.Deadline, inUnits(60, ".m"))
		b.WriteString("    }\n")
	}
	return b.String() + "}\n"
}

// selector returns a Java regular expression for a process's name, with no quote in it.
// A label has an underscore in place of other punctuation, and may have been cut short.
func selector(name string, labelled bool) string {
	var b strings.Builder
	for _, r := range name {
		switch {
		case r == '_' && labelled:
			b.WriteString(`[_:]`)
		case r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || strings.ContainsRune("_:-", r):
			b.WriteRune(r)
		default:
			fmt.Fprintf(&b, `\x{%x}`, r)
		}
	}
	switch cut := validation.LabelValueMaxLength; {
	case labelled && len(name) == cut:
		b.WriteString(".*")
	case labelled && len(name) == cut-1:
		b.WriteString("([_:].*)?")
	}
	return b.String()
}
