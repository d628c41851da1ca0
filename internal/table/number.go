package table

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Decimal is a file's decimal mark. The other mark may group thousands.
type Decimal byte

// The decimal marks.
const (
	UnknownDecimal Decimal = 0
	DecimalPoint   Decimal = '.'
	DecimalComma   Decimal = ','
)

// ErrAmbiguousNumber is wrapped by the error for a number such as 1,234.
var ErrAmbiguousNumber = errors.New("could hold a decimal mark or a thousands mark")

var (
	plainNumber = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
	// Groups of two are Indian lakhs and crores.
	groupedDigits = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(_\d{2,3})*_\d{3}$`)
	groupMarks    = strings.NewReplacer(",", "_", ".", "_", " ", "_", "\u00a0", "_", "\u202f", "_", "'", "_", "’", "_")
)

// ParseNumber reads a finite number, with or without grouped thousands. If the
// decimal mark is unknown, a number that reads two ways is an error.
func ParseNumber(text string, mark Decimal) (float64, error) {
	if mark != UnknownDecimal {
		if value, ok := parseWith(text, mark); ok {
			return value, nil
		}
		return 0, notANumber(text, mark)
	}
	byPoint, point := parseWith(text, DecimalPoint)
	byComma, comma := parseWith(text, DecimalComma)
	switch {
	case point && comma && byPoint != byComma:
		return 0, fmt.Errorf("%q %w", text, ErrAmbiguousNumber)
	case point:
		return byPoint, nil
	case comma:
		return byComma, nil
	}
	return 0, notANumber(text, mark)
}

// decimalOf returns the mark that a number must have been written with, if it shows.
func decimalOf(text string) Decimal {
	if onlyOf(text, "") {
		return UnknownDecimal
	}
	_, point := parseWith(text, DecimalPoint)
	_, comma := parseWith(text, DecimalComma)
	switch {
	case point == comma:
		return UnknownDecimal
	case point:
		return DecimalPoint
	}
	return DecimalComma
}

func parseWith(text string, mark Decimal) (float64, bool) {
	if !onlyOf(text, "") && (mark != DecimalPoint || !onlyOf(text, ".-")) {
		whole, fraction, found := strings.Cut(strings.Replace(text, "−", "-", 1), string(rune(mark)))
		if grouped := groupMarks.Replace(whole); groupedDigits.MatchString(grouped) {
			whole = strings.ReplaceAll(grouped, "_", "")
		} else if strings.Contains(whole, ".") {
			return 0, false
		}
		if text = whole; found {
			text += "." + fraction
		}
		if !plainNumber.MatchString(text) {
			return 0, false
		}
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil
}

// onlyOf reports whether text holds nothing but digits and the given marks.
func onlyOf(text, marks string) bool {
	for i := range len(text) {
		if c := text[i]; (c < '0' || c > '9') && strings.IndexByte(marks, c) < 0 {
			return false
		}
	}
	return true
}

func notANumber(text string, mark Decimal) error {
	if value, _ := strconv.ParseFloat(text, 64); math.IsNaN(value) || math.IsInf(value, 0) {
		return fmt.Errorf("%.40q is not a finite number", text)
	}
	if other := decimalOf(text); other != UnknownDecimal && mark != UnknownDecimal {
		return fmt.Errorf("%.40q is not a number if the decimal mark is %q", text, rune(mark))
	}
	return fmt.Errorf("%.40q is not a number", text)
}
