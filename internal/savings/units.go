package savings

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"snug.dev/snug/internal/savings/money"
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

func unitFor(largest int64, small, large unit) unit {
	if float64(largest) >= 10*large.size {
		return large
	}
	return small
}

func memoryUnitFor(largest int64) unit {
	return unitFor(largest, unit{gibSecond, "GiB·s"}, unit{gibHour, "GiB·h"})
}

func cpuUnitFor(largest int64) unit {
	return unitFor(largest, unit{coreSecond, "core·s"}, unit{coreHour, "core·h"})
}

func (a Account) largest() int64 { return max(a.all().Declared, a.all().Reserved, a.all().Used) }

func (r Report) memoryUnit() unit { return memoryUnitFor(r.Memory.largest()) }

func (r Report) cpuUnit() unit { return cpuUnitFor(r.CPU.largest()) }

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

func worth(p *money.Prices, mibSeconds, millicoreSeconds int64) float64 {
	return p.Of(float64(mibSeconds)/gibHour, float64(millicoreSeconds)/coreHour)
}

// weight ranks savings: by money if there are prices, and else by memory.
func weight(p *money.Prices, mibSeconds, millicoreSeconds int64) float64 {
	if p == nil {
		return float64(mibSeconds)
	}
	return worth(p, mibSeconds, millicoreSeconds)
}
