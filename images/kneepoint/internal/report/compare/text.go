package compare

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"kneepoint/images/kneepoint/internal/plumbing/escape"
	"kneepoint/images/kneepoint/internal/report/page"
)

// plainText returns a page's sentences and tables for a terminal.
func plainText(p page.Page) string {
	parts := []string{strings.TrimSpace(escape.Line(p.Title) + "\n" + escape.Line(p.Subtitle)), plainBlocks(p.Lead)}
	for _, section := range p.Sections {
		if body := plainBlocks(section.Blocks); body != "" {
			parts = append(parts, strings.ToUpper(escape.Line(section.Title))+"\n"+body)
		}
	}
	return join(parts, "\n\n") + "\n"
}

func plainBlocks(blocks []page.Block) string {
	var parts []string
	for _, block := range blocks {
		switch b := block.(type) {
		case page.List:
			parts = append(parts, plainList("", b))
		case page.Callout:
			if body := join([]string{escape.Line(b.Text), plainList("- ", b.Items)}, "\n"); body != "" {
				parts = append(parts, join([]string{escape.Line(b.Title), body}, "\n"))
			}
		case page.Table:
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

func plainTable(table page.Table) string {
	if len(table.Rows) == 0 {
		return ""
	}
	var text strings.Builder
	aligned := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, column := range table.Columns {
		_, _ = fmt.Fprint(aligned, escape.Line(column.Title), "\t")
	}
	for _, row := range table.Rows {
		_, _ = fmt.Fprintln(aligned)
		for _, cell := range row.Cells {
			_, _ = fmt.Fprint(aligned, escape.Line(cell.Text), "\t")
		}
		_, _ = fmt.Fprint(aligned, escape.Line(row.Remark))
	}
	_ = aligned.Flush()
	lines := []string{escape.Line(table.Title)}
	for line := range strings.Lines(text.String()) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	return join(append(lines, escape.Line(table.Caption)), "\n")
}

// join leaves out the empty parts.
func join(parts []string, separator string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
