// Package report turns the results of snug eval into one HTML page. The page's shell
// and its charts are in packages of their own, for other reports to use.
package report

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	"snug.dev/snug/internal/eval/replay"
	"snug.dev/snug/internal/page"
	"snug.dev/snug/internal/savings/money"
)

// maxSections is the most results that get charts and tables. The overview lists more.
const maxSections = 24

const footer = "Made by snug eval. No estimate saw a task that had not ended when it was made, " +
	"except that workflow estimates learn from all other runs, earlier or later. " +
	"The other methods are snug's own renderings of published rules, not their authors' code. " +
	"Synthetic traces show that a method works as described, not how it would do on real work."

// subject is what the report says about one kind of evaluation.
type subject struct {
	title   string
	finding func(replay.Result) string
	figures func(replay.Result) []page.Figure
}

var subjects = map[replay.Kind]subject{
	replay.KindSizing:   {"Sizing", sizingFinding, sizingFigures},
	replay.KindWorkflow: {"Workflow estimates", errorFinding, workflowFigures},
	replay.KindWalltime: {"Walltime", errorFinding, errorFigures},
	replay.KindElastic:  {"Resizing", elasticFinding, func(replay.Result) []page.Figure { return nil }},
	replay.KindDelays:   {"Delay bounds", delayFinding, delayFigures},
}

// Write writes the page. The same results give the same bytes. Prices may be nil.
func Write(w io.Writer, results []replay.Result, prices *money.Prices) error {
	p := page.Page{Title: "snug evaluation", Footer: footer}
	lead(&p, results)
	if words := MoneyWords(results, prices); len(words) > 0 {
		p.Sections = append(p.Sections, page.Section{Heading: "In money", Points: words})
	}
	if len(results) > 1 {
		p.Sections = append(p.Sections, overview(results))
	}
	for i, result := range results[:min(len(results), maxSections)] {
		p.Sections = append(p.Sections, section(result, sectionID(i)))
	}
	return p.Write(w)
}

// lead answers with memory if it can, and else with the first measured trace.
func lead(p *page.Page, results []replay.Result) {
	if s, ok := headlineSaving(results); ok {
		p.Answer, p.Detail, p.Stats = s.answer(), s.basis(), s.stats()
		return
	}
	if len(results) == 0 {
		p.Answer = "No trace could be replayed."
		return
	}
	first := results[max(0, slices.IndexFunc(results, func(r replay.Result) bool { return !r.Synthetic }))]
	p.Answer = subjects[first.Kind].finding(first)
	p.Detail = fmt.Sprintf("%s on %s.", subjects[first.Kind].title, first.Label())
}

func sectionID(i int) string {
	if i >= maxSections {
		return ""
	}
	return "result-" + strconv.Itoa(i+1)
}

func overview(results []replay.Result) page.Section {
	table := page.Table{Columns: []page.Column{{Name: "trace"}, {Name: "result"}}}
	for i, result := range results {
		s := subjects[result.Kind]
		table.Rows = append(table.Rows, []page.Cell{
			{Text: result.Label(), Section: sectionID(i)}, {Text: s.title + ": " + s.finding(result)},
		})
	}
	if len(results) > maxSections {
		table.Note = fmt.Sprintf("Charts follow for the first %d. The command's own output has every table.", maxSections)
	}
	return page.Section{
		Heading: "At a glance", Summary: "The method auto is the one that snug uses by default.", Tables: []page.Table{table},
	}
}

func section(result replay.Result, id string) page.Section {
	s := subjects[result.Kind]
	section := page.Section{ID: id, Kicker: s.title, Heading: result.Trace, Summary: s.finding(result), Figures: s.figures(result)}
	if result.Synthetic {
		section.Badge = "synthetic"
	}
	for _, table := range result.Tables {
		section.Tables = append(section.Tables, tableOf(table, len(section.Figures) > 0))
	}
	return section
}

func tableOf(t replay.Table, folded bool) page.Table {
	table := page.Table{Title: t.Title, Note: t.Note, Folded: folded}
	for i, name := range t.Columns {
		hasText := slices.ContainsFunc(t.Rows, func(row []replay.Cell) bool { return i < len(row) && row[i].IsText() })
		table.Columns = append(table.Columns, page.Column{Name: name, Numeric: !hasText})
	}
	for _, row := range t.Rows {
		cells := make([]page.Cell, len(row))
		for i, cell := range row {
			cells[i].Text = cell.String()
		}
		table.Rows = append(table.Rows, cells)
	}
	return table
}

func elasticFinding(result replay.Result) string {
	score := result.Scores[0]
	return fmt.Sprintf("With the method %s, tasks that used %s GB-h left %s GB-h idle, and %s of them ran again.", score.Method,
		replay.Number(score.Elastic.Used), replay.Number(score.Elastic.Idle), replay.Percent(score.Elastic.LostShare))
}
