package page

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/samber/lo"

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
			parts = append(parts, plainList("", lo.Compact(b)))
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
	return lines(items, func(item string) string { return bullet + escape.Line(item) })
}

func plainTable(table Table) string {
	if len(table.Rows) == 0 {
		return ""
	}
	rows := [][]string{append(lo.Map(table.Columns, func(column Column, _ int) string { return column.Title }), "")}
	for _, row := range table.Rows {
		rows = append(rows, append(lo.Map(row.Cells, func(cell Cell, _ int) string { return cell.Text }), row.Remark))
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
		cells := lo.Map(row, func(cell string, _ int) string { return escape.Line(cell) })
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush()
	return text.String()
}

// join leaves out the empty parts.
func join(parts []string, separator string) string {
	return strings.Join(lo.Compact(parts), separator)
}
