package trace

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"snug.dev/snug/internal/estimator"
	"snug.dev/snug/internal/table"
)

// formatParents separates ids with spaces, and so escapes white space within one as a URL does.
func formatParents(r *Record) string {
	var cell strings.Builder
	for i, parent := range r.Parents {
		if i > 0 {
			cell.WriteByte(' ')
		}
		for _, c := range parent {
			if c == '%' || unicode.IsSpace(c) {
				cell.WriteString(url.PathEscape(string(c)))
			} else {
				cell.WriteRune(c)
			}
		}
	}
	return cell.String()
}

func parseParents(r *nativeRow, cell string) error {
	r.Parents = nil
	for parent := range strings.FieldsSeq(cell) {
		if unescaped, err := url.PathUnescape(parent); err == nil {
			parent = unescaped
		}
		r.Parents = append(r.Parents, parent)
	}
	return nil
}

func parseOutcome(r *nativeRow, cell string) (err error) {
	r.Outcome, r.unfinished, err = outcomeNamed(cell)
	return err
}

// outcomeNamed knows the native names and those of batch systems. No name means success.
func outcomeNamed(state string) (outcome Outcome, isUnfinished bool, err error) {
	// Slurm writes "CANCELLED by 1001".
	name, _, _ := strings.Cut(strings.ToLower(state), " by ")
	switch table.Key(name) {
	case "", "succeeded", "success", "successful", "completed", "complete", "done", "finished", "ok", "0":
		return Succeeded, false, nil
	case "failed", "failure", "fail", "error", "nodefail", "bootfail", "preempted", "evicted":
		return Failed, false, nil
	case "cancelled", "canceled", "aborted", "killed", "deadline":
		return Cancelled, false, nil
	case "outofmemory", "oom", "oomkilled":
		return OutOfMemory, false, nil
	case "outoftime", "timeout", "deadlineexceeded":
		return OutOfTime, false, nil
	case "outofdisk":
		return OutOfDisk, false, nil
	case "pending", "queued", "running", "completing", "suspended", "requeued", "resizing", "revoked":
		return Succeeded, true, nil
	}
	return Succeeded, false, fmt.Errorf("%.40q is not an outcome; want one of %s", state, strings.Join(outcomeNames[:], ", "))
}

func formatLowerBounds(r *Record) string {
	var names []string
	for target := range estimator.NumTargets {
		if r.Measures[target].Certainty == estimator.AtLeast {
			names = append(names, target.String())
		}
	}
	return strings.Join(names, " ")
}

func parseLowerBounds(r *nativeRow, cell string) error {
	for name := range strings.FieldsSeq(strings.ToLower(cell)) {
		target := estimator.Target(0)
		for target < estimator.NumTargets && target.String() != name {
			target++
		}
		if target == estimator.NumTargets {
			return fmt.Errorf("%.40q is not a target such as runtime or memory", name)
		}
		r.lowerBounds = append(r.lowerBounds, target)
	}
	return nil
}

func parseSynthetic(r *nativeRow, cell string) error {
	word := strings.ToLower(cell)
	r.synthetic = slices.Contains([]string{"true", "yes", "y", "t", "1"}, word)
	if !r.synthetic && !slices.Contains([]string{"", "false", "no", "n", "f", "0"}, word) {
		return fmt.Errorf("%.40q is neither true nor false", cell)
	}
	return nil
}
