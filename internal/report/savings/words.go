package savings

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"snug.dev/snug/internal/report/page"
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

func number(value float64) string {
	switch size := math.Abs(value); {
	case size == 0 || size >= 100:
		return humanize.Commaf(math.Round(value))
	case size >= 10:
		return fmt.Sprintf("%.1f", value)
	case value > 0 && value < 0.005:
		return "<0.01"
	}
	return fmt.Sprintf("%.2f", value)
}

// share never rounds to all or nothing.
func share(part, whole int64) string {
	percent := 100 * float64(part) / float64(whole)
	if size := math.Abs(percent); size > 0 && size < 1 || size > 99 && size < 100 {
		return fmt.Sprintf("%.2f%%", percent)
	}
	return fmt.Sprintf("%.0f%%", percent)
}

func (p *Prices) money(value float64) string {
	amount := number(math.Abs(value))
	if math.Abs(value) >= 10 && math.Abs(value) < 100 {
		amount = fmt.Sprintf("%.2f", math.Abs(value))
	}
	var sign string
	if amount, small := strings.CutPrefix(amount, "<"); small {
		return "under " + p.label(amount)
	} else if value < 0 {
		sign = "-"
	}
	return sign + p.label(amount)
}

// label puts a sign before an amount, and a code after it.
func (p *Prices) label(amount string) string {
	if utf8.RuneCountInString(p.Currency) <= 1 {
		return p.Currency + amount
	}
	return amount + " " + p.Currency
}

func (r Report) obtainable() (total int64) {
	for _, t := range r.TaskTypes {
		total += t.Obtainable
	}
	return total
}

// answer is the report in one sentence.
func (r Report) answer() string {
	u, memory, declared := r.memoryUnit(), r.Memory, r.Memory.Declaring.Declared
	switch {
	case r.Attempts == 0 && memory == (Account{}):
		return "No task has ended, so nothing has been saved yet."
	case declared == 0:
		return fmt.Sprintf("No task declared its memory, so there is no saving to measure: %s was reserved, and %s used.",
			u.amount(memory.Undeclared.Reserved), u.amount(memory.Undeclared.Used))
	case memory.Saved > 0:
		return fmt.Sprintf("snug saved %s of memory, %s of what was declared.", u.amount(memory.Saved), share(memory.Saved, declared))
	case memory.Saved < 0:
		return fmt.Sprintf("snug saved no memory: it reserved %s, or %s, more than was declared.", u.amount(-memory.Saved), share(-memory.Saved, declared))
	case r.obtainable() > 0:
		return fmt.Sprintf("No memory has been saved yet. snug's sizes would have saved %s, %s of what was declared.",
			u.amount(r.obtainable()), share(r.obtainable(), declared))
	}
	return "No memory has been saved yet: tasks reserved what they declared."
}

// detail gives the figures behind the answer, and those that it leaves out.
func (r Report) detail() string {
	u, memory := r.memoryUnit(), r.Memory
	var sentences []string
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	if m := memory.Declaring; m.Declared > 0 {
		if m.Used > 0 {
			say("Tasks declared %s, reserved %s and used %s.", u.amount(m.Declared), u.number(m.Reserved), u.number(m.Used))
		} else {
			say("Tasks declared %s and reserved %s. Their use was not measured.", u.amount(m.Declared), u.number(m.Reserved))
		}
		if other := memory.Undeclared; other.Reserved+other.Used > 0 {
			say("Task types that declared no memory are left out: they reserved %s and used %s.", u.number(other.Reserved), u.number(other.Used))
		}
	}
	if r.obtainable() > 0 && memory.Saved != 0 {
		say("Sizes that were only recommended would have saved %s on top.", u.number(r.obtainable()))
	}
	if cpu := r.CPU.Declaring; cpu.Declared > 0 {
		say("Of %s of CPU declared, %s was reserved.", r.cpuUnit().amount(cpu.Declared), r.cpuUnit().number(cpu.Reserved))
	}
	return strings.Join(sentences, " ")
}

func (r Report) stats() []page.Stat {
	var stats []page.Stat
	if declared := r.Memory.Declaring.Declared; declared > 0 {
		stats = append(stats, page.Stat{Value: share(r.Memory.Saved, declared), Label: "of declared memory saved"})
	}
	if declared := r.CPU.Declaring.Declared; declared > 0 {
		stats = append(stats, page.Stat{Value: share(r.CPU.Saved, declared), Label: "of declared CPU saved"})
	}
	if r.Prices != nil && len(stats) > 0 {
		stats = append(stats, page.Stat{Value: r.Prices.money(*r.MoneySaved), Label: "saved at your prices"})
	}
	if r.obtainable() > 0 {
		stats = append(stats, page.Stat{Value: r.memoryUnit().amount(r.obtainable()), Label: "still to be had"})
	}
	if all := r.Memory.comparable(); all.Used > 0 && all.Reserved >= all.Used {
		stats = append(stats, page.Stat{Value: share(all.Used, all.Reserved), Label: "of reserved memory used"})
	}
	if r.Attempts > 0 {
		stats = append(stats, page.Stat{
			Value: humanize.Comma(r.FailuresCaused) + " of " + humanize.Comma(r.Attempts), Label: "attempts ran out of a size that snug chose",
		})
	}
	return stats
}
