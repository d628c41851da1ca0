package report

import (
	"fmt"
	"io"
	"strings"

	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/page"
)

const (
	// maxRows keeps a table to a screen. JSON has every row.
	maxRows   = 20
	lineWidth = 100
)

func writeText(w io.Writer, p page.Page) error {
	var b strings.Builder
	writeParagraph(&b, p.Title)
	b.WriteString("\n")
	writeParagraph(&b, p.Answer)
	writeParagraph(&b, p.Detail)
	for _, stat := range p.Stats {
		fmt.Fprintf(&b, "  %s %s\n", cmdutil.Printable(stat.Value), stat.Label)
	}
	for _, section := range p.Sections {
		fmt.Fprintf(&b, "\n== %s\n", section.Heading)
		writeParagraph(&b, section.Summary)
		for _, table := range section.Tables {
			if err := writeTable(&b, table); err != nil {
				return err
			}
		}
	}
	if p.Footer != "" {
		b.WriteString("\n")
		writeParagraph(&b, p.Footer)
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func writeTable(b *strings.Builder, table page.Table) error {
	var header []string
	for _, column := range table.Columns {
		header = append(header, strings.ToUpper(column.Name))
	}
	rows := make([][]string, min(len(table.Rows), maxRows))
	for i := range rows {
		for _, cell := range table.Rows[i] {
			rows[i] = append(rows[i], cell.Text)
		}
	}
	if err := cmdutil.WriteTable(b, header, rows); err != nil {
		return err
	}
	if more := len(table.Rows) - len(rows); more > 0 {
		fmt.Fprintf(b, "%s not shown; -o json has all.\n", cmdutil.Count(more, "row"))
	}
	writeParagraph(b, table.Note)
	return nil
}

func writeParagraph(b *strings.Builder, text string) {
	for _, line := range cmdutil.Wrap(text, lineWidth) {
		b.WriteString(line + "\n")
	}
}
