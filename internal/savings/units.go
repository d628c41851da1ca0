package savings

import (
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// The API counts MiB × seconds and millicores × seconds.
const (
	gibSecond  = 1024
	gibHour    = gibSecond * 3600
	coreSecond = 1000
	coreHour   = coreSecond * 3600
)

// unit is how a whole report writes one resource, so that its figures can be compared at a glance.
type unit struct {
	size float64
	name string
}

func unitFor(account Account, small, large unit) unit {
	if all := account.all(); float64(max(all.Declared, all.Reserved, all.Used)) >= 10*large.size {
		return large
	}
	return small
}

func (r Report) memoryUnit() unit {
	return unitFor(r.Memory, unit{gibSecond, "GiB·s"}, unit{gibHour, "GiB·h"})
}

func (r Report) cpuUnit() unit {
	return unitFor(r.CPU, unit{coreSecond, "core·s"}, unit{coreHour, "core·h"})
}

func (u unit) number(amount int64) string { return number(float64(amount) / u.size) }

func (u unit) amount(amount int64) string { return u.number(amount) + " " + u.name }

// numberIf is empty for an amount that is not known.
func (u unit) numberIf(known bool, amount int64) string {
	if !known {
		return ""
	}
	return u.number(amount)
}

func number(value float64) string {
	switch size := math.Abs(value); {
	case size == 0 || size >= 100:
		return humanize.Commaf(math.Round(value))
	case size >= 10:
		return fmt.Sprintf("%.1f", value)
	case size < 0.005 && value > 0:
		return "<0.01"
	case size < 0.005:
		return ">-0.01"
	}
	return fmt.Sprintf("%.2f", value)
}

// share never rounds to all or nothing.
func share(part, whole int64) string {
	percent := 100 * float64(part) / float64(whole)
	if size := math.Abs(percent); size > 0 && size < 1 || size > 99 && size < 100 {
		return fmt.Sprintf("%.2f%%", math.Copysign(min(max(size, 0.01), 99.99), percent))
	}
	return fmt.Sprintf("%.0f%%", percent)
}

func (p *Prices) money(value float64) string {
	switch {
	case value <= -0.005:
		return "-" + p.money(-value)
	case value == 0 || value >= 100:
		return p.label(humanize.Commaf(math.Round(value)))
	case value < 0.005:
		return "under " + p.label("0.01")
	}
	return p.label(fmt.Sprintf("%.2f", value))
}

// label puts a sign before an amount, and a code after it.
func (p *Prices) label(amount string) string {
	if utf8.RuneCountInString(p.Currency) <= 1 {
		return p.Currency + amount
	}
	return amount + " " + p.Currency
}
