package page

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"kneepoint/images/kneepoint/internal/plumbing/escape"
)

// PlainText returns the page's title, lists, callouts and tables for a terminal.
func (p Page) PlainText() string {
	parts := []string{strings.TrimSpace(escape.Line(p.Title) + "\n" + escape.Line(p.Subtitle)), plainBlocks(p.Lead)}
	for _, section := range p.Sections {
		if body := plainBlocks(section.Blocks); body != "" {
			parts = append(parts, strings.ToUpper(escape.Line(section.Title))+"\n"+body)
		}
	}
	return join(parts, "\n\n") + "\n"
}

func plainBlocks(blocks []Block) string {
	var parts []string
	for _, block := range blocks {
		switch b := block.(type) {
		case List:
			parts = append(parts, plainList("", b))
		case Callout:
			if body := join([]string{escape.Line(b.Text), plainList("- ", b.Items)}, "\n"); body != "" {
				parts = append(parts, join([]string{escape.Line(b.Title), body}, "\n"))
			}
		case Table:
			parts = append(parts, plainTable(b))
		}
	}
	return join(parts, "\n\n")
}

func plainList(bullet string, items []string) string {
	var lines []string
	for _, item := range items {
		lines = append(lines, bullet+escape.Line(item))
	}
	return join(lines, "\n")
}

func plainTable(table Table) string {
	if len(table.Rows) == 0 {
		return ""
	}
	rows := make([][]string, 1+len(table.Rows))
	for _, column := range table.Columns {
		rows[0] = append(rows[0], column.Title)
	}
	rows[0] = append(rows[0], "")
	for i, row := range table.Rows {
		for _, cell := range row.Cells {
			rows[i+1] = append(rows[i+1], cell.Text)
		}
		rows[i+1] = append(rows[i+1], row.Remark)
	}
	lines := []string{escape.Line(table.Title)}
	for line := range strings.Lines(Aligned(rows)) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	return join(append(lines, escape.Line(table.Caption)), "\n")
}

// Aligned returns a line for each row, with its cells in columns.
func Aligned(rows [][]string) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		var cells []string
		for _, cell := range row {
			cells = append(cells, escape.Line(cell))
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush()
	return text.String()
}

// join leaves out the empty parts.
func join(parts []string, separator string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
