package table

import (
	"errors"
	"testing"
	"time"
)

func TestNumbersThatShowTheirMark(t *testing.T) {
	for text, want := range map[string]float64{
		"12": 12, "-0.5": -0.5, "0,125": 0.125, "1,5": 1.5, "1234.567": 1234.567, "1.5e3": 1500, "1,5E+03": 1500,
		"1,234.5": 1234.5, "1.234,5": 1234.5, "1 234,5": 1234.5, "1'234": 1234, "1,234,567": 1234567, "12,34,567": 1234567,
	} {
		if got, err := ParseNumber(text, UnknownDecimal); err != nil || got != want {
			t.Errorf("ParseNumber(%q) = %v, %v, want %v", text, got, err, want)
		}
	}
}

func TestNumbersThatNeedTheMark(t *testing.T) {
	if _, err := ParseNumber("1,234", UnknownDecimal); !errors.Is(err, ErrAmbiguousNumber) {
		t.Errorf("error = %v, want ErrAmbiguousNumber", err)
	}
	for mark, want := range map[Decimal]float64{DecimalPoint: 1234, DecimalComma: 1.234} {
		if got, err := ParseNumber("1,234", mark); err != nil || got != want {
			t.Errorf("with %q: got %v, %v, want %v", mark, got, err, want)
		}
	}
}

func TestNotNumbers(t *testing.T) {
	for _, text := range []string{"", "NaN", "inf", "1e999", "0x10", "1_0", "1,2,3", "1.2.3", "1 2", "1,5"} {
		if got, err := ParseNumber(text, DecimalPoint); err == nil {
			t.Errorf("ParseNumber(%q) = %v, want an error", text, got)
		}
	}
}

func TestDates(t *testing.T) {
	want := time.Date(2024, time.March, 14, 21, 5, 0, 0, time.UTC)
	for _, text := range []string{
		"2024-03-14T21:05:00", "2024-03-14 21:05:00.000", "2024-03-14T17:35:00-03:30", "20240314T210500+0000",
		"2024/3/14 21:05", "2024-03-14 22:05 +01", "14.03.2024 21:05", "14/03/24 21:05:00 UTC", "3/14/2024 9:05 pm",
		"14 March 2024 21:05", "Mar 14, 2024 9:05 PM", "Thu, 14 Mar 2024 21:05:00 GMT", "14-Mar-24 21:05",
	} {
		if got, err := ParseDate(text, UnknownOrder); err != nil || !got.Equal(want) {
			t.Errorf("ParseDate(%q) = %v, %v", text, got, err)
		}
	}
}

func TestDatesThatNeedTheOrder(t *testing.T) {
	if _, err := ParseDate("01/02/2024", UnknownOrder); !errors.Is(err, ErrAmbiguousDate) {
		t.Errorf("error = %v, want ErrAmbiguousDate", err)
	}
	for order, want := range map[DateOrder]time.Month{DayFirst: time.February, MonthFirst: time.January} {
		if got, err := ParseDate("01/02/2024", order); err != nil || got.Month() != want {
			t.Errorf("got %v, %v, want a day in %v", got, err, want)
		}
	}
}

func TestNotDates(t *testing.T) {
	for _, text := range []string{"", "soon", "30/02/2024", "2024-03-14 25:00", "2024-03-14 noon", "14 Foo 2024"} {
		if got, err := ParseDate(text, DayFirst); err == nil {
			t.Errorf("ParseDate(%q) = %v, want an error", text, got)
		}
	}
}
