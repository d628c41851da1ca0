package trace

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"unicode"

	"snug.dev/snug/internal/table"
)

const (
	kibibyte = 1 << 10
	mebibyte = 1 << 20
	minute   = 60
	hour     = 60 * minute
	day      = 24 * hour
)

// maxAmount is above any real amount, and keeps sums and squares finite.
const maxAmount = 1e21

var errAmbiguousUnit = errors.New("ambiguous unit")

// kind is what a column holds.
type kind uint8

const (
	words kind = iota
	count
	size
	duration
	instant
)

// unit converts to seconds, bytes or cores: times, then per, so that 2871 ms is exactly 2.871 s.
type unit struct {
	times, per float64
	// base is what a size's prefix is a power of: 1000 or 1024, or 0 with no prefix.
	base float64
}

var (
	baseUnit     = unit{times: 1, per: 1}
	percent      = unit{times: 1, per: 100}
	milliseconds = unit{times: 1, per: 1000}
	minutes      = unit{times: minute, per: 1}
)

func (u unit) convert(value float64) float64 { return value * u.times / u.per }

// unit finds a unit by name. A size's prefix is decimal unless it has an i, as in Kubernetes.
func (k kind) unit(name string) (unit, bool) {
	name = strings.ToLower(strings.TrimSpace(name))
	switch k {
	case size:
		return sizeUnit(name)
	case duration, instant:
		return timeUnit(name)
	case count:
		return percent, name == "%" || name == "percent"
	default:
		return unit{}, false
	}
}

func sizeUnit(name string) (unit, bool) {
	if name == "b" || name == "byte" || name == "bytes" {
		return baseUnit, true
	}
	prefix, binary := strings.CutSuffix(strings.TrimSuffix(name, "b"), "i")
	u := unit{per: 1, base: 1000}
	if binary {
		u.base = 1024
	}
	power := strings.Index("kmgtp", prefix) + 1
	u.times = math.Pow(u.base, float64(power))
	return u, len(prefix) == 1 && power > 0
}

func timeUnit(name string) (unit, bool) {
	switch name {
	case "ms", "millis", "milliseconds":
		return milliseconds, true
	case "s", "sec", "secs", "second", "seconds":
		return baseUnit, true
	case "m", "min", "mins", "minute", "minutes":
		return minutes, true
	case "h", "hr", "hrs", "hour", "hours":
		return unit{times: hour, per: 1}, true
	case "d", "day", "days":
		return unit{times: day, per: 1}, true
	}
	return unit{}, false
}

// parseAmount reads a number that cannot be negative.
func parseAmount(text string, mark table.Decimal) (float64, error) {
	value, err := table.ParseNumber(text, mark)
	if err != nil {
		return 0, err
	}
	return math.Abs(value), checkAmount(value)
}

func checkAmount(value float64) error {
	switch {
	case value < 0:
		return fmt.Errorf("%v is negative", value)
	case value > maxAmount:
		return fmt.Errorf("%v is past the limit of %v", value, float64(maxAmount))
	}
	return nil
}

// cutUnit splits "1.5 GB" into its number and its unit.
func cutUnit(text string) (number, suffix string) {
	end := strings.LastIndexFunc(text, func(r rune) bool { return '0' <= r && r <= '9' }) + 1
	if end == 0 || text[end:] == "." {
		return text, ""
	}
	return text[:end], strings.TrimSpace(text[end:])
}

// parseSize reads a size whose bare numbers are in the given unit. That unit's base
// also settles whether 1 MB is 1000² or 1024² bytes.
func parseSize(text string, bare unit, mark table.Decimal) (float64, error) {
	number, suffix := cutUnit(text)
	value, err := parseAmount(number, mark)
	if err != nil || suffix == "" {
		return bare.convert(value), err
	}
	u, ok := size.unit(suffix)
	switch {
	case !ok:
		return 0, fmt.Errorf("%.40q is not a size", text)
	case u.base == 1000 && bare.base == 0:
		return 0, fmt.Errorf("%w: %q could count in powers of 1000 or of 1024", errAmbiguousUnit, text)
	case u.base == 1000 && bare.base == 1024:
		u, _ = size.unit(suffix[:1] + "i")
	}
	return math.Round(u.convert(value)), nil
}

// binaryBytes is for tools that write bare bytes, and prefixes in powers of 1024.
var binaryBytes = unit{times: 1, per: 1, base: 1024}

var (
	clockDuration = regexp.MustCompile(`^(?:(\d+)(?:-| days?,? ))?(?:(\d+):)?(\d+):(\d\d?(?:[.,]\d+)?)$`)
	durationPart  = regexp.MustCompile(`^(\d+(?:[.,]\d+)?) ?([a-zA-Z]+),? *`)
)

// parseDuration reads a bare number, "2m 10s", or [days-][hours:]minutes:seconds.
func parseDuration(text string, bare unit, mark table.Decimal) (float64, error) {
	if strings.Contains(text, ":") {
		return parseClock(text)
	}
	if number, suffix := cutUnit(text); suffix == "" || strings.HasPrefix(text, "-") {
		value, err := parseAmount(number, mark)
		return bare.convert(value), err
	}
	total := 0.0
	for rest := text; rest != ""; {
		m := durationPart.FindStringSubmatch(rest)
		if m == nil {
			return 0, fmt.Errorf("%.40q is not a duration", text)
		}
		u, ok := duration.unit(m[2])
		if !ok {
			return 0, fmt.Errorf("%.40q is not a duration: no unit is called %.20q", text, m[2])
		}
		value, err := parseAmount(m[1], mark)
		if err != nil {
			return 0, err
		}
		total, rest = total+u.convert(value), strings.TrimLeftFunc(rest[len(m[0]):], unicode.IsSpace)
	}
	return total, nil
}

func parseClock(text string) (float64, error) {
	m := clockDuration.FindStringSubmatch(text)
	if m == nil {
		return 0, fmt.Errorf("%.40q is not a duration", text)
	}
	total := 0.0
	for i, seconds := range [...]float64{day, hour, minute, 1} {
		if m[i+1] == "" {
			continue
		}
		value, err := parseAmount(strings.Replace(m[i+1], ",", ".", 1), table.DecimalPoint)
		if err != nil {
			return 0, err
		}
		total += value * seconds
	}
	return total, nil
}

// parseInstant reads a date, as seconds since 1970, or a bare number on any scale.
func parseInstant(text string, bare unit, mark table.Decimal, order table.DateOrder) (float64, error) {
	if !looksLikeDate(text) {
		value, err := parseAmount(text, mark)
		// A moment after the year 5000 is one in milliseconds or finer.
		for value = bare.convert(value); err == nil && value >= 1e11; {
			value /= 1000
		}
		return value, err
	}
	t, err := table.ParseDate(text, order)
	if err == nil && t.Unix() < 0 {
		err = fmt.Errorf("%q is before 1970", text)
	}
	return float64(t.UnixMicro()) / 1e6, err
}

// fromDayNumber reads a date as a spreadsheet stores it, to the millisecond.
func fromDayNumber(text string) (float64, error) {
	const dayOf1970 = 25569
	days, err := parseAmount(strings.Replace(text, ",", ".", 1), table.DecimalPoint)
	return math.Round((days-dayOf1970)*day*1000) / 1000, err
}

// looksLikeDate tells a date from a number, which may be negative, grouped or have an exponent.
func looksLikeDate(text string) bool {
	if len(text) < len("1/1/70") {
		return false
	}
	lastGroup := text[strings.LastIndexByte(text, '.')+1:]
	dotted := strings.Count(text, ".") == 2 && len(lastGroup) != 3 && !strings.Contains(lastGroup, ",")
	worded := strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) && r != 'e' && r != 'E' })
	return dotted || worded || strings.ContainsAny(text, "/:") || strings.Count(text[1:], "-") == 2
}
