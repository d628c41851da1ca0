package savings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/page"
)

// answer is the report in one sentence.
func (r Report) answer() string {
	u, memory, declared := r.memoryUnit(), r.Memory, r.Memory.Declaring.Declared
	switch {
	case r.Attempts == 0 && memory == (Account{}) && r.Since != "":
		return fmt.Sprintf("No task has ended in %s since %s.", r.Subject, r.Since)
	case r.Attempts == 0 && memory == (Account{}):
		return fmt.Sprintf("No task has ended in %s, so nothing has been saved yet.", r.Subject)
	case declared == 0:
		return fmt.Sprintf("No task declared its memory, so there is no saving to measure: %s was reserved, and %s used.",
			u.amount(memory.NotDeclaring.Reserved), u.amount(memory.NotDeclaring.Used))
	case memory.Saved > 0:
		return fmt.Sprintf("snug saved %s of memory, %s of what was declared.", u.amount(memory.Saved), share(memory.Saved, declared))
	case memory.Saved < 0:
		return fmt.Sprintf("snug saved no memory: it reserved %s, or %s, more than was declared.", u.amount(-memory.Saved), share(-memory.Saved, declared))
	case r.PotentialSaving.Memory > 0:
		return fmt.Sprintf("No memory has been saved yet. snug's sizes would have saved %s, %s of what was declared.",
			u.amount(r.PotentialSaving.Memory), share(r.PotentialSaving.Memory, declared))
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
		if other := memory.NotDeclaring; other.Reserved+other.Used > 0 {
			say("Task types that declared no memory are left out: they reserved %s and used %s.", u.number(other.Reserved), u.number(other.Used))
		}
	}
	if r.PotentialSaving.Memory > 0 && memory.Saved != 0 {
		say("Sizes that were only recommended would have saved %s on top.", u.number(r.PotentialSaving.Memory))
	}
	if cpu := r.CPU.Declaring; cpu.Declared > 0 {
		say("Of %s of CPU declared, %s was reserved.", r.cpuUnit().amount(cpu.Declared), r.cpuUnit().number(cpu.Reserved))
		if other := r.CPU.NotDeclaring.Reserved; other > 0 {
			say("Task types that declared no CPU reserved another %s.", r.cpuUnit().number(other))
		}
	}
	return strings.Join(sentences, " ")
}

// stats are the large figures that the answer does not give.
func (r Report) stats() []page.Stat {
	stats := changeStat("CPU", r.CPU)
	if r.Prices != nil && *r.MoneySaved > 0 {
		stats = append(stats, page.Stat{Value: r.Prices.money(*r.MoneySaved), Label: "saved at your prices, if the cluster shrinks to match"})
	} else if r.Prices != nil && *r.MoneySaved < 0 {
		stats = append(stats, page.Stat{Value: r.Prices.money(-*r.MoneySaved), Label: "more than declared, at your prices"})
	}
	stats = append(stats, r.potentialStat()...)
	if all := r.Memory.comparable(); all.Used > 0 && all.Reserved >= all.Used {
		stats = append(stats, page.Stat{Value: share(all.Used, all.Reserved), Label: "of reserved memory used"})
	}
	if r.failuresWerePossible() {
		stats = append(stats, page.Stat{
			Value: humanize.Comma(r.FailuresCaused), Label: "of " + humanize.Comma(r.Attempts) + " attempts ran out of a size that snug chose",
		})
	}
	return stats
}

// failuresWerePossible is false if snug only recommended, when a count of zero would say nothing of its sizes.
func (r Report) failuresWerePossible() bool {
	enforced := slices.ContainsFunc(r.Applications, func(a Application) bool { return a.Mode == v1alpha1.ModeEnforce && a.Attempts > 0 })
	return enforced || r.FailuresCaused > 0
}

// changeStat is empty if what was reserved is what was declared.
func changeStat(resource string, a Account) []page.Stat {
	switch declared := a.Declaring.Declared; {
	case declared > 0 && a.Saved > 0:
		return []page.Stat{{Value: share(a.Saved, declared), Label: "of declared " + resource + " saved"}}
	case declared > 0 && a.Saved < 0:
		return []page.Stat{{Value: share(-a.Saved, declared), Label: "more " + resource + " reserved than declared"}}
	}
	return nil
}

// potentialStat is in money if there are prices, and else in memory.
func (r Report) potentialStat() []page.Stat {
	label := "could be saved by applying snug's recommendations"
	if r.Memory.Saved > 0 {
		label = "more " + label
	}
	potential, u := r.PotentialSaving, r.memoryUnit()
	switch {
	case r.Prices != nil && r.Prices.of(potential.Memory, potential.CPU) > 0:
		return []page.Stat{{Value: r.Prices.money(r.Prices.of(potential.Memory, potential.CPU)), Label: label}}
	case r.Prices == nil && potential.Memory > 0:
		return []page.Stat{{Value: u.number(potential.Memory), Label: u.name + " " + label}}
	}
	return nil
}
