package savings

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"snug.dev/snug/internal/page"
	"snug.dev/snug/internal/savings/money"
)

const forecastBasis = "Each pod is sized from those that had ended before it started, and keeps its limits. " +
	"It takes the larger of its request and its use. Pods that were not judged keep what they reserved, and their use is left out."

// Page lays the forecast out.
func (f Forecast) Page() page.Page {
	p := page.Page{Title: "Scan · " + f.Subject, Answer: f.answer(), Footer: strings.TrimSpace(forecastBasis + " " + f.Prices.Basis())}
	if f.Pods > f.NotJudged {
		p.Detail, p.Stats = f.detail(), f.stats()
	}
	notes := page.Section{}
	if len(f.Notes) > 0 {
		notes = page.Section{Heading: "What the series do not show", Points: f.Notes}
	}
	p.Sections = withoutEmpty(f.leaders(), notes, f.pipelines(), f.taskTypes())
	return p
}

func (f Forecast) units() (memory, cpu unit) {
	return memoryUnitFor(max(f.Memory.Baseline, f.Memory.SizedOnce.Reserved)), cpuUnitFor(max(f.CPU.Baseline, f.CPU.SizedOnce.Reserved))
}

func (f Forecast) answer() string {
	u, _ := f.units()
	pods, saved := humanize.Comma(f.Pods)+" batch pods", f.Memory.Resized.Saved
	if f.Pods == 1 {
		pods = "1 batch pod"
	}
	switch {
	case f.Pods == 0:
		return "No batch pod ran from start to end in this time."
	case f.Pods == f.NotJudged:
		return fmt.Sprintf("Of %s, none was measured well enough to judge.", pods)
	case f.Cost != nil && f.Cost.SavedResized > 0:
		return fmt.Sprintf("snug would have saved %s of the %s that %s cost.", f.Prices.Format(f.Cost.SavedResized), f.Prices.Format(f.Cost.Baseline), pods)
	case f.Cost == nil && saved > 0:
		return fmt.Sprintf("snug would have saved %s of the %s of memory that %s took.", u.number(saved), u.amount(f.Memory.Baseline), pods)
	}
	return fmt.Sprintf("snug would have saved nothing on %s.", pods)
}

func (f Forecast) leaders() page.Section {
	savers := make([]money.Saver, len(f.TaskTypes))
	for i, t := range f.TaskTypes {
		savers[i] = money.Saver{Within: t.within(), Name: t.Name, Amount: f.weigh(t.Outlook)}
	}
	u, _ := f.units()
	return leadersSection("the saving", savers, f.Prices, u)
}

func (f Forecast) detail() string {
	u, _ := f.units()
	m := f.Memory
	return fmt.Sprintf("They reserved %s of memory and used %s. snug would have reserved %s by sizing each once, and %s by resizing them as they ran.",
		u.amount(m.Reserved), u.number(m.Used), u.number(m.SizedOnce.Reserved), u.number(m.Resized.Reserved))
}

func (f Forecast) stats() (stats []page.Stat) {
	add := func(part, whole int64, label string) {
		if whole > 0 {
			stats = append(stats, page.Stat{Value: share(part, whole), Label: label})
		}
	}
	add(f.Memory.Resized.Saved, f.Memory.Baseline, "of memory saved with resizing")
	add(f.Memory.SizedOnce.Saved, f.Memory.Baseline, "of memory saved by sizing once")
	add(f.CPU.Resized.Saved, f.CPU.Baseline, "of CPU saved")
	add(f.Memory.Resized.AboveRequest, f.Memory.Used, "of memory use above its request")
	add(f.Pods-f.NotJudged, f.Pods, "of pods judged")
	return stats
}

func (f Forecast) table(first string) page.Table {
	columns := []string{"reserved", "used", "sized once", "resized", "CPU reserved", "CPU used", "CPU sized", "pods", "not judged"}
	if f.Cost != nil {
		columns = append([]string{"saving", "cost"}, columns...)
	}
	table := newTable(first, columns...)
	table.Sortable = true
	return table
}

func (f Forecast) cells(name string, o Outlook) []string {
	cells := []string{name}
	if o.Cost != nil {
		cells = append(cells, f.Prices.Format(o.Cost.SavedResized), f.Prices.Format(o.Cost.Baseline))
	}
	memory, cpu := f.units()
	m, c := o.Memory, o.CPU
	return append(cells, memory.number(m.Reserved), memory.numberIf(m.Used > 0, m.Used), memory.number(m.SizedOnce.Reserved), memory.number(m.Resized.Reserved),
		cpu.number(c.Reserved), cpu.numberIf(c.Used > 0, c.Used), cpu.number(c.SizedOnce.Reserved), humanize.Comma(o.Pods), humanize.Comma(o.NotJudged))
}

func (f Forecast) tableSummary() string {
	memory, cpu := f.units()
	return "Memory in " + memory.name + ", and CPU in " + cpu.name + "."
}

func (f Forecast) pipelines() page.Section {
	table := f.table("pipeline")
	for i, p := range f.Pipelines {
		name := p.Namespace + "/" + p.Name
		addRow(&table, f.cells(name, p.Outlook)...)
		table.Rows[i][0].Section, table.Rows[i][0].Filter = taskTypesID, name+"/"
	}
	return sectionOf("Pipelines", f.tableSummary(), table)
}

func (f Forecast) taskTypes() page.Section {
	table := f.table("task type")
	for _, t := range f.TaskTypes {
		name := t.Name
		if t.Guessed {
			name += " (guessed)"
		}
		addRowWithin(&table, t.within(), f.cells(name, t.Outlook)...)
	}
	section := sectionOf("Task types", f.tableSummary(), table)
	section.ID = taskTypesID
	return section
}
