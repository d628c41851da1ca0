package savings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/report/page"
)

const footer = "Made by snug report. Figures are requests × time, with failed attempts counted against the saving. " +
	"A task's use is its peak memory or its mean CPU. Lower requests save money only where the cluster then needs fewer nodes."

// mostRanked is the length of a ranking.
const mostRanked = 10

// Summary returns the words and the tables.
func (r Report) Summary() page.Page {
	p := page.Page{Title: "Savings · " + r.Subject, Answer: r.answer(), Detail: r.detail(), Stats: r.stats()}
	if len(r.Days) > 0 {
		p.Title += " · " + strings.Join(slices.Compact([]string{cmp.Or(r.Since, r.Days[0].Date), r.Days[len(r.Days)-1].Date}), " to ")
	} else if r.Since != "" {
		p.Title += " · since " + r.Since
	}
	for _, section := range []page.Section{r.opportunities(), r.failures(), r.applications(), r.taskTypes(), r.notes()} {
		if section.Summary != "" || len(section.Tables) > 0 && len(section.Tables[0].Rows) > 0 {
			p.Sections = append(p.Sections, section)
		}
	}
	return p
}

// Page returns the Summary with charts. The plots are those of the first task types.
func (r Report) Page(plots []Plot) page.Page {
	p := r.Summary()
	p.Footer = footer
	if r.Prices != nil {
		p.Footer += fmt.Sprintf(" Prices: %s for a GiB·h and %s for a core·h.",
			r.Prices.label(humanize.Ftoa(r.Prices.PerGiBHour)), r.Prices.label(humanize.Ftoa(r.Prices.PerCoreHour)))
	}
	if rules := r.rules(plots); len(rules.Figures) > 0 && len(r.Applications) == 1 {
		p.Sections = slices.Insert(p.Sections, 0, rules)
	} else if len(rules.Figures) > 0 {
		// Across applications, the tables matter more.
		p.Sections = append(p.Sections, rules)
	}
	if r.Run != nil {
		p.Sections = slices.Insert(p.Sections, 0, r.Run.section())
	} else if len(r.Days) > 0 {
		p.Sections = slices.Insert(p.Sections, 0, r.overTime())
	}
	return p
}

func (r Report) rules(plots []Plot) page.Section {
	rules := page.Section{
		Heading: "What has been learned",
		Summary: "Observations from all runs, and what snug would request now, within its floor and ceiling.",
	}
	if len(plots) < len(r.TaskTypes) {
		rules.Summary += fmt.Sprintf(" These are the %d largest task types.", len(plots))
	}
	for _, plot := range plots {
		if figure := plot.figure(r.nameOf(plot.TaskType)); figure.SVG != "" {
			rules.Figures = append(rules.Figures, figure)
		}
	}
	return rules
}

// nameOf says no more than it takes to tell a task type from the report's others.
func (r Report) nameOf(t TaskType) string {
	switch {
	case len(r.Applications) <= 1:
		return t.Name
	case r.spansNamespaces:
		return t.Namespace + "/" + t.Application + "/" + t.Name
	}
	return t.Application + "/" + t.Name
}

// newTable takes the names of a column of text, then those of figures.
func newTable(first string, figures ...string) page.Table {
	table := page.Table{Columns: []page.Column{{Name: first}}}
	for _, name := range figures {
		table.Columns = append(table.Columns, page.Column{Name: name, Numeric: true})
	}
	return table
}

func addRow(table *page.Table, texts ...string) {
	cells := make([]page.Cell, len(texts))
	for i, text := range texts {
		cells[i].Text = cmp.Or(text, "-")
	}
	table.Rows = append(table.Rows, cells)
}

// ranked returns the task types with the highest positive scores.
func (r Report) ranked(score, tieBreak func(TaskType) int64) []TaskType {
	types := slices.DeleteFunc(slices.Clone(r.TaskTypes), func(t TaskType) bool { return score(t) <= 0 && tieBreak(t) <= 0 })
	slices.SortStableFunc(types, func(a, b TaskType) int {
		return cmp.Or(cmp.Compare(score(b), score(a)), cmp.Compare(tieBreak(b), tieBreak(a)))
	})
	return types[:min(len(types), mostRanked)]
}

func (r Report) notes() page.Section {
	return page.Section{Heading: "What is missing", Summary: strings.Join(r.Notes, " ")}
}

func (r Report) opportunities() page.Section {
	u, section := r.memoryUnit(), page.Section{Heading: "Largest savings still to be had"}
	unused := func(t TaskType) int64 { return t.Memory.all().Reserved - t.Memory.all().Used }
	types := r.ranked(func(t TaskType) int64 { return t.Obtainable }, unused)
	actionable := slices.ContainsFunc(types, func(t TaskType) bool { return t.NextStep != "" })
	table := newTable("task type", "unused")
	table.Note = "Memory in " + u.name + ". Unused: reserved less used, which includes margins and tasks that ran before snug had learned."
	if actionable {
		table.Columns = append(table.Columns, page.Column{Name: "to be had", Numeric: true}, page.Column{Name: "next step"})
		table.Note += " To be had: what sizes that were only recommended would have saved, before any retries that they would cause."
	}
	for _, t := range types {
		cells := []string{r.nameOf(t), u.numberIf(t.Memory.all().Used > 0, unused(t)), u.numberIf(t.Obtainable > 0, t.Obtainable), t.NextStep}
		addRow(&table, cells[:len(table.Columns)]...)
	}
	section.Tables = []page.Table{table}
	return section
}

func (u unit) numberIf(known bool, amount int64) string {
	if !known {
		return ""
	}
	return u.number(amount)
}

func (r Report) failures() page.Section {
	section, table := page.Section{Heading: "Failures caused"}, newTable("task type", "failures", "attempts", "share")
	caused := func(t TaskType) int64 { return t.FailuresCaused }
	for _, t := range r.ranked(caused, caused) {
		addRow(&table, r.nameOf(t), humanize.Comma(t.FailuresCaused), humanize.Comma(t.Attempts), share(t.FailuresCaused, max(1, t.Attempts)))
	}
	if len(table.Rows) > 0 {
		section.Summary, section.Tables = "These attempts ran out of a size or a deadline that snug chose.", []page.Table{table}
	} else if r.Attempts > 0 {
		section.Summary = "No attempt ran out of a size or a deadline that snug chose."
	}
	if r.Run != nil && r.Run.Interventions != (v1alpha1.Interventions{}) {
		i := r.Run.Interventions
		section.Summary += fmt.Sprintf(" In the whole run, under any size: %d killed for memory, %d evicted for disk, %d stopped by a deadline.",
			i.MemoryKills, i.DiskEvictions, i.DeadlineStops)
	}
	return section
}

var accountColumns = []string{"attempts", "declared", "reserved", "used", "saved", "share"}

func (u unit) accountCells(s Sums) []string {
	totals := s.Memory.comparable()
	cells := []string{
		humanize.Comma(s.Attempts), u.numberIf(totals.Declared > 0, totals.Declared), u.number(totals.Reserved),
		u.numberIf(totals.Used > 0, totals.Used), u.numberIf(totals.Declared > 0, s.Memory.Saved), "",
	}
	if totals.Declared > 0 {
		cells[len(cells)-1] = share(s.Memory.Saved, totals.Declared)
	}
	return cells
}

func (r Report) applications() page.Section {
	if len(r.Applications) <= 1 {
		return page.Section{}
	}
	u, table := r.memoryUnit(), newTable("application", accountColumns...)
	table.Note = "Memory in " + u.name + ", of the task types that declared any or, if none did, of all."
	if r.Prices != nil {
		table.Columns = append(table.Columns, page.Column{Name: "with CPU, worth", Numeric: true})
	}
	table.Columns = append(table.Columns, page.Column{Name: "mode"})
	for _, app := range r.Applications {
		cells := append([]string{app.Namespace + "/" + app.Name}, u.accountCells(app.Sums)...)
		if r.Prices != nil {
			cells = append(cells, r.Prices.money(r.Prices.of(app.Memory.Saved, app.CPU.Saved)))
		}
		addRow(&table, append(cells, string(app.Mode))...)
	}
	return page.Section{Heading: "Applications", Tables: []page.Table{table}}
}

func (r Report) taskTypes() page.Section {
	u, table := r.memoryUnit(), newTable("task type", accountColumns...)
	table.Note = "Memory in " + u.name + ". A dash stands for what was not declared or not measured."
	for _, t := range r.TaskTypes {
		if t.Attempts > 0 {
			addRow(&table, append([]string{r.nameOf(t)}, u.accountCells(t.Sums)...)...)
		}
	}
	return page.Section{Heading: "Task types", Tables: []page.Table{table}}
}
