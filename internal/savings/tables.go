package savings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"snug.dev/snug/api/v1alpha1"
	"snug.dev/snug/internal/page"
	"snug.dev/snug/internal/savings/money"
)

// maxRanked is the length of a ranking.
const maxRanked = 10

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

// addRowWithin is addRow for a row whose name has others before it, such as "team/pipeline/".
func addRowWithin(table *page.Table, within string, texts ...string) {
	addRow(table, texts...)
	table.Rows[len(table.Rows)-1][0].Within = within
}

// leadersSection takes savers whose amounts are weights.
func leadersSection(what string, savers []money.Saver, prices *money.Prices, memory unit) page.Section {
	leaders, clause := money.Leaders(what, savers)
	table := newTable("task type", "amount")
	for _, s := range leaders {
		amount := memory.amount(int64(s.Amount))
		if prices != nil {
			amount = prices.Format(s.Amount)
		}
		addRowWithin(&table, s.Within, s.Name, amount)
	}
	return sectionOf(clause, "", table)
}

// leaders shows the few task types that hold most of the saving, or else of what could be saved.
func (r Report) leaders() page.Section {
	what, amount := "the saving", func(a Account) int64 { return a.Saved }
	if r.Memory.Saved <= 0 {
		what, amount = "what could be saved", func(a Account) int64 { return a.CouldSave }
	}
	savers := make([]money.Saver, len(r.TaskTypes))
	for i, t := range r.TaskTypes {
		savers[i] = money.Saver{Within: r.within(t), Name: t.Name, Amount: weight(r.Prices, amount(t.Memory), amount(t.CPU))}
	}
	return leadersSection(what, savers, r.Prices, r.memoryUnit())
}

// sectionOf is the zero Section, which a report leaves out, for a table with no rows.
func sectionOf(heading, summary string, table page.Table) page.Section {
	if len(table.Rows) == 0 {
		return page.Section{}
	}
	return page.Section{Heading: heading, Summary: summary, Tables: []page.Table{table}}
}

// ranked returns the task types with the highest positive scores.
func (r Report) ranked(score func(TaskType) int64) []TaskType {
	types := slices.DeleteFunc(slices.Clone(r.TaskTypes), func(t TaskType) bool { return score(t) <= 0 })
	slices.SortStableFunc(types, func(a, b TaskType) int { return cmp.Compare(score(b), score(a)) })
	return types[:min(len(types), maxRanked)]
}

func (r Report) notes() page.Section {
	if len(r.Notes) == 0 {
		return page.Section{}
	}
	return page.Section{Heading: "What is missing", Summary: strings.Join(r.Notes, " ")}
}

// opportunities lists the task types that have a next step or, if none do, those that leave most unused.
func (r Report) opportunities() page.Section {
	waiting := slices.DeleteFunc(slices.Clone(r.TaskTypes), func(t TaskType) bool { return t.NextStep == "" })
	if len(waiting) == 0 {
		return r.unused()
	}
	slices.SortStableFunc(waiting, func(a, b TaskType) int { return cmp.Compare(b.PotentialSaving.Memory, a.PotentialSaving.Memory) })
	u, table := r.memoryUnit(), newTable("task type", "could save")
	table.Columns = append(table.Columns, page.Column{Name: "next step"})
	for _, t := range waiting[:min(len(waiting), maxRanked)] {
		addRowWithin(&table, r.within(t), t.Name, u.numberIf(t.PotentialSaving.Memory > 0, t.PotentialSaving.Memory), t.NextStep)
	}
	return sectionOf("Largest savings still to be had",
		"Memory in "+u.name+" that snug's sizes would have saved had they been applied, before any retries that they would cause.", table)
}

func (r Report) unused() page.Section {
	u, table := r.memoryUnit(), newTable("task type", "unused")
	unused := func(t TaskType) int64 {
		if all := t.Memory.all(); all.Used > 0 {
			return all.Reserved - all.Used
		}
		return 0
	}
	for _, t := range r.ranked(unused) {
		addRowWithin(&table, r.within(t), t.Name, u.number(unused(t)))
	}
	return sectionOf("Most memory left unused",
		"Reserved less used, in "+u.name+". It includes safety margins, and tasks that ran before snug had learned.", table)
}

func (r Report) failures() page.Section {
	table := newTable("task type", "failures", "attempts", "share")
	for _, t := range r.ranked(func(t TaskType) int64 { return t.FailuresCaused }) {
		addRowWithin(&table, r.within(t), t.Name, humanize.Comma(t.FailuresCaused), humanize.Comma(t.Attempts), share(t.FailuresCaused, max(1, t.Attempts)))
	}
	const heading = "Failures caused"
	section := sectionOf(heading,
		"These attempts ran out of a size or a deadline that snug chose. They count against the saving.", table)
	if len(table.Rows) == 0 && r.failuresWerePossible() {
		section = page.Section{Heading: heading, Summary: "No attempt ran out of a size or a deadline that snug chose."}
	}
	if r.Run != nil && r.Run.Interventions != (v1alpha1.Interventions{}) {
		i := r.Run.Interventions
		section.Heading = heading
		section.Summary += fmt.Sprintf(" In the whole run, under any size: %d killed for memory, %d evicted for disk, %d stopped by a deadline.",
			i.MemoryKills, i.DiskEvictions, i.DeadlineStops)
	}
	return section
}

// accounts starts a table of savings. The saving comes first, where a narrow screen shows it.
func (r Report) accounts(first string) page.Table {
	columns := []string{"saved", "share", "could save", "declared", "reserved", "used", "above request", "attempts"}
	if r.Prices != nil {
		columns = slices.Insert(columns, 0, "money")
	}
	table := newTable(first, columns...)
	table.Sortable = true
	return table
}

func (r Report) accountCells(name string, s Sums) []string {
	u, m, totals := r.memoryUnit(), s.Memory, s.Memory.all()
	compared := r.Memory.Declaring.Declared > 0
	cells := []string{name, u.numberIf(compared, m.Saved), ""}
	if compared && m.Baseline > 0 {
		cells[2] = share(m.Saved, m.Baseline)
	}
	if r.Prices != nil {
		cells = slices.Insert(cells, 1, r.Prices.Format(worth(r.Prices, m.Saved, s.CPU.Saved)))
	}
	return append(cells, u.numberIf(compared, m.CouldSave), u.numberIf(totals.Declared > 0, totals.Declared), u.number(totals.Reserved),
		u.numberIf(totals.Used > 0, totals.Used), u.numberIf(totals.Used > 0, m.AboveRequest), humanize.Comma(s.Attempts))
}

func (r Report) applications() page.Section {
	if len(r.Applications) <= 1 {
		return page.Section{}
	}
	table := r.accounts("application")
	table.Columns = append(table.Columns, page.Column{Name: "mode"})
	for i, app := range r.Applications {
		addRow(&table, append(r.accountCells(app.Namespace+"/"+app.Name, app.Sums), string(app.Mode))...)
		name := &table.Rows[i][0]
		name.Section, name.Filter = taskTypesID, r.within(TaskType{Namespace: app.Namespace, Application: app.Name})
	}
	return sectionOf("Applications", r.accountsSummary(), table)
}

const taskTypesID = "task-types"

func (r Report) taskTypes() page.Section {
	table := r.accounts("task type")
	for _, t := range r.TaskTypes {
		if t.Attempts > 0 {
			addRowWithin(&table, r.within(t), r.accountCells(t.Name, t.Sums)...)
		}
	}
	section := sectionOf("Task types", r.accountsSummary(), table)
	section.ID = taskTypesID
	return section
}

func (r Report) accountsSummary() string {
	summary := "Memory in " + r.memoryUnit().name + ". A dash stands for what was not declared or not measured."
	if r.Prices != nil {
		summary += " Money counts CPU too."
	}
	return summary
}
