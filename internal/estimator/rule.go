package estimator

import (
	"fmt"
	"math"
	"strconv"
)

// Describe puts a rule into words, such as "input > 24Mi: memory = 0.225 × input".
func (r Rule) Describe(target Target) string {
	return r.describeRange() + target.String() + " = " + r.describeLine(target)
}

func (r Rule) describeRange() string {
	switch from, to := !math.IsInf(r.From, -1), !math.IsInf(r.To, 1); {
	case from && to:
		return fmt.Sprintf("%s < input ≤ %s: ", describeBytes(r.From), describeBytes(r.To))
	case from:
		return fmt.Sprintf("input > %s: ", describeBytes(r.From))
	case to:
		return fmt.Sprintf("input ≤ %s: ", describeBytes(r.To))
	}
	return ""
}

func (r Rule) describeLine(target Target) string {
	constant := target.describe(math.Abs(r.Intercept))
	if r.Slope == 0 {
		return constant
	}
	line := threeDigits(r.Slope) + " × input"
	if !target.inBytes() {
		line = target.describe(r.Slope*(1<<30)) + " per Gi of input"
	}
	switch {
	case r.Intercept > 0:
		return line + " + " + constant
	case r.Intercept < 0:
		return line + " - " + constant
	}
	return line
}

func (t Target) inBytes() bool { return t == Output || t == Memory || t == Disk }

func (t Target) describe(amount float64) string {
	switch {
	case t.inBytes():
		return describeBytes(amount)
	case t == CPU:
		return threeDigits(amount) + " cores"
	}
	return threeDigits(amount) + "s"
}

// describeBytes uses the suffixes of a Kubernetes quantity.
func describeBytes(bytes float64) string {
	unit := "B"
	for _, next := range []string{"Ki", "Mi", "Gi", "Ti", "Pi"} {
		if bytes >= 1024 {
			bytes, unit = bytes/1024, next
		}
	}
	return threeDigits(bytes) + unit
}

func threeDigits(v float64) string {
	if v >= 100 && v < 1e9 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}
