package table

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// DateOrder says how to read a date such as 01/02/2024.
type DateOrder uint8

// The orders.
const (
	UnknownOrder DateOrder = iota
	DayFirst
	MonthFirst
)

// ErrAmbiguousDate is wrapped by the error for a date such as 01/02/2024.
var ErrAmbiguousDate = errors.New("could have the day or the month first")

var (
	numericDate = regexp.MustCompile(`^(\d{1,4})([-/.])(\d{1,2})[-/.](\d{1,4})(?:$|[T ,_]+)`)
	wordyDate   = regexp.MustCompile(`^(?:[A-Z]{3,9},? )??` + // a weekday
		`(?:(\d{1,2})[- ]([A-Z]{3,9})\.?|([A-Z]{3,9})\.? +(\d{1,2}))` + // the day and month, in either order
		`,?[- ](\d{4}|\d{2})(?:$|[ ,]+)`)
	clockTime = regexp.MustCompile(`^(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([AP]M)? ?(?:Z|UTC|GMT)?(?:([-+])(\d\d):?(\d\d)?)?$`)
)

// ParseDate reads a date with an optional time of day. With no zone it is taken as UTC.
func ParseDate(text string, order DateOrder) (time.Time, error) {
	for _, layout := range []string{"2006-01-02T15:04:05", time.DateTime, time.RFC3339, "20060102T150405Z0700"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	if order == UnknownOrder {
		order = orderOf(text)
	}
	day, clock, ok := cutDay(strings.ToUpper(text), order)
	if !ok {
		return time.Time{}, fmt.Errorf("%.40q is not a date", text)
	}
	if order == UnknownOrder {
		if other, _, _ := cutDay(strings.ToUpper(text), MonthFirst); !other.Equal(day) {
			return time.Time{}, fmt.Errorf("%q %w", text, ErrAmbiguousDate)
		}
	}
	since, ok := sinceMidnight(clock)
	if !ok {
		return time.Time{}, fmt.Errorf("%.40q does not end in a time of day", text)
	}
	return day.Add(since), nil
}

// orderOf returns the order that a date must have been written in, if it shows.
// Dates with dots have the day first wherever they are used.
func orderOf(text string) DateOrder {
	m := numericDate.FindStringSubmatch(text)
	switch {
	case m == nil || len(m[1]) > 2:
		return UnknownOrder
	case atoi(m[3]) > 12:
		return MonthFirst
	case atoi(m[1]) > 12 || m[2] == ".":
		return DayFirst
	}
	return UnknownOrder
}

// cutDay reads the date that text starts with, day first unless told otherwise.
func cutDay(text string, order DateOrder) (day time.Time, rest string, ok bool) {
	if m := numericDate.FindStringSubmatch(text); m != nil {
		y, month, d := m[4], m[3], m[1]
		if len(m[1]) > 2 {
			y, d = d, y
		} else if order == MonthFirst {
			month, d = d, month
		}
		day, ok = calendarDay("1", y, month, d)
		return day, text[len(m[0]):], ok
	}
	if m := wordyDate.FindStringSubmatch(text); m != nil {
		day, ok = calendarDay("Jan", m[5], (m[2] + m[3])[:3], m[1]+m[4])
		return day, text[len(m[0]):], ok
	}
	return time.Time{}, "", false
}

func calendarDay(monthLayout, year, month, day string) (time.Time, bool) {
	yearLayout := "2006"
	if len(year) == 2 {
		yearLayout = "06"
	}
	t, err := time.Parse(yearLayout+" "+monthLayout+" 2", year+" "+month+" "+day)
	return t, err == nil
}

// sinceMidnight returns a time of day as the time since midnight in UTC.
func sinceMidnight(clock string) (time.Duration, bool) {
	m := clockTime.FindStringSubmatch(clock)
	if m == nil {
		return 0, clock == ""
	}
	hour, minute := atoi(m[1]), atoi(m[2])
	// The pattern leaves only an absent part to fail, and that is zero.
	seconds, _ := time.ParseDuration(strings.Replace(m[3], ",", ".", 1) + "s")
	valid := hour < 24 && minute < 60 && seconds < 61*time.Second && (m[4] != "AM" || hour <= 12)
	switch m[4] {
	case "AM":
		hour %= 12
	case "PM":
		hour = hour%12 + 12
	}
	offset := atoi(m[5]+m[6])*60 + atoi(m[5]+m[7])
	return time.Duration(hour*60+minute-offset)*time.Minute + seconds, valid
}

// atoi reads digits that a pattern has matched; no digits are zero.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
