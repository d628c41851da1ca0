// Package page writes a report as one HTML file that needs no other. Its one script sorts and filters tables.
// All text is escaped.
package page

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"slices"

	"snug.dev/snug/internal/page/chart"
)

// A table shows up to maxRows, or more if it can be filtered. It says how many it left out.
const maxRows, maxSortableRows = 200, 1000

// Page is a whole report.
type Page struct {
	Title string
	// Answer is the report in one sentence, and Detail says what it rests on.
	Answer, Detail string
	Stats          []Stat
	Sections       []Section
	Footer         string
}

// Stat is one large figure under the answer.
type Stat struct{ Value, Label string }

// Section is one subject: its charts, then its tables.
type Section struct {
	// ID, if set, lets a Cell link here.
	ID string
	// Kicker stands above the heading, and Badge beside it.
	Kicker, Heading, Badge string
	Summary                string
	// Points are a list under the summary.
	Points  []string
	Figures []Figure
	Tables  []Table
}

// Figure is a chart with its words. One with no drawing is left out.
type Figure struct {
	Title   string
	Caption []string
	chart.Drawing
}

// Table is a table with its words.
type Table struct {
	Title, Note string
	Columns     []Column
	Rows        [][]Cell
	// Folded hides the table until its title is clicked.
	Folded bool
	// Sortable lets the reader sort the rows by any column, and filter them by the first.
	Sortable bool
}

// Column is a heading. A Numeric column is aligned to the right.
type Column struct {
	Name    string
	Numeric bool
}

// Cell is text, with a link if Section holds a section's ID. Following it puts Filter in that section's filter.
// Within is a path that goes before the text, and is shown smaller.
type Cell struct{ Within, Text, Section, Filter string }

// Shown returns the rows that fit.
func (t Table) Shown() [][]Cell {
	if t.Sortable {
		return t.Rows[:min(len(t.Rows), maxSortableRows)]
	}
	return t.Rows[:min(len(t.Rows), maxRows)]
}

// Omitted counts the rows that do not fit.
func (t Table) Omitted() int { return len(t.Rows) - len(t.Shown()) }

// IsNumeric reports whether there is such a column, and it is Numeric.
func (t Table) IsNumeric(column int) bool {
	return column < len(t.Columns) && t.Columns[column].Numeric
}

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
	//go:embed page.js
	script string

	layout = template.Must(template.New("page").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
		// The page's policy lets only the script with this digest run.
		"digest": func() string {
			sum := sha256.Sum256([]byte(script))
			return base64.StdEncoding.EncodeToString(sum[:])
		},
		"clip": clip,
	}).Parse(markup))
)

// Sortable reports whether any table needs the script.
func (p Page) Sortable() bool {
	return slices.ContainsFunc(p.Sections, func(s Section) bool {
		return slices.ContainsFunc(s.Tables, func(t Table) bool { return t.Sortable })
	})
}

// Write writes the page.
func (p Page) Write(w io.Writer) error { return layout.Execute(w, p) }

// clip keeps a name of any length from swelling the page.
func clip(text string) string {
	const limit = 600
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit]) + "…"
	}
	return text
}
