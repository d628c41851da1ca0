package estimator

import (
	"fmt"
	"math"
	"strconv"
)

const usualDigits = 3

// Describe puts a rule into words, such as "input > 24Mi: memory = 0.225 × input".
func (r Rule) Describe(target Target) string {
	return r.describeRange() + target.String() + " = " + r.describeLine(target)
}

func (r Rule) describeRange() string {
	switch from, to := !math.IsInf(r.From, -1), !math.IsInf(r.To, 1); {
	case from && to:
		digits := usualDigits
		for digits < 15 && describeBytes(r.From, digits) == describeBytes(r.To, digits) {
			digits++
		}
		return fmt.Sprintf("%s < input ≤ %s: ", describeBytes(r.From, digits), describeBytes(r.To, digits))
	case from:
		return fmt.Sprintf("input > %s: ", describeBytes(r.From, usualDigits))
	case to && r.To == 0:
		return "empty input: "
	case to:
		return fmt.Sprintf("input ≤ %s: ", describeBytes(r.To, usualDigits))
	}
	return ""
}

func (r Rule) describeLine(target Target) string {
	constant := target.Describe(math.Abs(r.Intercept))
	if r.Slope == 0 {
		return constant
	}
	line := describeNumber(r.Slope, usualDigits) + " × input"
	if !target.inBytes() {
		line = target.Describe(r.Slope*(1<<30)) + " per Gi of input"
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

// Describe writes an amount of the target with its unit, such as "8.55Mi" or "90s".
func (t Target) Describe(amount float64) string {
	switch {
	case amount == 0:
		return "0"
	case t.inBytes():
		return describeBytes(amount, usualDigits)
	case t == CPU && amount < 0.1:
		return describeNumber(1000*amount, usualDigits) + " millicores"
	case t == CPU:
		return describeNumber(amount, usualDigits) + " cores"
	}
	return describeNumber(amount, usualDigits) + "s"
}

// describeBytes uses the suffixes of a Kubernetes quantity.
func describeBytes(bytes float64, digits int) string {
	unit := "B"
	for _, next := range []string{"Ki", "Mi", "Gi", "Ti", "Pi"} {
		if bytes >= 1024 {
			bytes, unit = bytes/1024, next
		}
	}
	return describeNumber(bytes, digits) + unit
}

// describeNumber rounds to significant digits, but writes whole numbers out.
func describeNumber(v float64, digits int) string {
	if v >= math.Pow10(digits-1) && v < 1e9 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', digits, 64)
}
