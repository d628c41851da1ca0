package cmdutil

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/duration"

	"snug.dev/snug/api/v1alpha1"
)

// None stands in a table for a value that is not there.
const None = "-"

// Size writes bytes with the suffixes of a Kubernetes quantity, such as "9.2Mi".
func Size(bytes int64) string {
	return strings.NewReplacer(" ", "", "iB", "i").Replace(humanize.IBytes(uint64(max(bytes, 0))))
}

// Amount writes a request or a limit, where zero means that there is none.
func Amount(amount int64, write func(int64) string) string {
	if amount == 0 {
		return None
	}
	return write(amount)
}

// Cores writes millicores as Kubernetes does, such as "250m" or "2".
func Cores(millicores int64) string {
	return resource.NewMilliQuantity(millicores, resource.DecimalSI).String()
}

// Milliseconds is Duration for the API's unit.
func Milliseconds(n int64) string { return Duration(time.Duration(n) * time.Millisecond) }

// SizeOrNone is Size for a quantity that may be missing.
func SizeOrNone(q *resource.Quantity) string {
	if q == nil {
		return None
	}
	return Size(q.Value())
}

// Duration writes a length of time to two or three digits, such as "0.25s" or "3m20s".
func Duration(d time.Duration) string {
	if d = max(d, 0); d < 9950*time.Millisecond {
		return fmt.Sprintf("%.2gs", d.Round(time.Millisecond).Seconds())
	}
	return duration.HumanDuration(d.Round(time.Second))
}

// Count writes a number and a noun that takes an s, such as "1 item" or "1,200 items".
func Count[N ~int | ~int32 | ~int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

// FirstFew lists names for a message.
func FirstFew(names []string) string {
	const maxShown = 10
	if len(names) > maxShown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxShown], ", "), len(names)-maxShown)
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

// MemoryUsage compares memory × time in one unit. It is empty if nothing has run.
func MemoryUsage(usage v1alpha1.Usage) string {
	memory := usage.MemoryMiBSeconds
	if memory == (v1alpha1.Totals{}) {
		return ""
	}
	const gibSecond, gibHour = 1024, 1024 * 3600
	unit, name, decimals := float64(gibSecond), "GiB·s", 2
	if largest := max(memory.Reserved, memory.Used); largest >= gibHour {
		unit, name = gibHour, "GiB·h"
	} else if largest < gibSecond {
		unit, name, decimals = 1, "MiB·s", 0
	}
	var parts []string
	add := func(amount int64, what string) {
		parts = append(parts, fmt.Sprintf("%.*f %s", decimals, float64(amount)/unit, what))
	}
	if memory.Declared > 0 {
		add(memory.Declared, "declared")
	}
	add(memory.Reserved, "reserved")
	if memory.Recommended != memory.Reserved {
		add(memory.Recommended, "recommended")
	}
	add(memory.Used, "used")
	return "Memory in " + name + ": " + strings.Join(parts, ", ")
}
