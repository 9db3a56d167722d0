package page

import (
	"html"
	"slices"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/plumbing/escape"
)

// Markdown returns the page without its charts, as GitHub shows it.
func (p Page) Markdown() []byte {
	parts := []string{wrap("## ", p.Title, ""), escape.Markdown(p.Subtitle), markdownOf(p.Lead)}
	for _, section := range p.Sections {
		switch body := markdownOf(section.Blocks); {
		case body == "":
		case section.Folded:
			title := html.EscapeString(strings.Join(strings.Fields(section.Title), " "))
			parts = append(parts, "<details><summary>"+title+"</summary>", body, "</details>")
		default:
			parts = append(parts, wrap("### ", section.Title, ""), body)
		}
	}
	return []byte(paragraphs(append(parts, escape.Markdown(p.Footer))...) + "\n")
}

func markdownOf(blocks []Block) string {
	return paragraphs(lo.Map(shown(blocks), func(block Block, _ int) string { return block.markdown() })...)
}

func (t Text) markdown() string    { return escape.Markdown(string(t)) }
func (n Note) markdown() string    { return escape.Markdown(string(n)) }
func (h Heading) markdown() string { return wrap("#### ", string(h), "") }
func (c Code) markdown() string    { return escape.Fenced(string(c)) }

func (l List) markdown() string {
	return lines(l, func(item string) string { return wrap("- ", item, "") })
}

func (h Headline) markdown() string {
	return paragraphs(wrap("**", h.Value+" "+h.Unit, "**")+wrap(" · ", h.Label, ""), escape.Markdown(h.Detail))
}

func (s Stats) markdown() string {
	return lines(s, func(stat Stat) string {
		return wrap("- ", stat.Label, ": ") + wrap("**", stat.Value, "**") + wrap(" (", stat.Detail, ")")
	})
}

func (c Callout) markdown() string {
	body := paragraphs(wrap("**", c.Title, "**"), escape.Markdown(c.Text), List(c.Items).markdown())
	return lines(strings.Split(body, "\n"), func(line string) string { return strings.TrimSpace("> " + line) })
}

func (f Facts) markdown() string {
	return lines(f.known(), func(fact Fact) string { return wrap("- ", fact.Name, ": ") + escape.Markdown(fact.Value) })
}

var linkEnds = strings.NewReplacer("<", "%3C", ">", "%3E", `\`, "%5C", " ", "%20", "\n", "%0A", "\r", "%0D")

func (l Links) markdown() string {
	return lines(l.safe(), func(link Link) string { return wrap("- [", link.Name, "](<"+linkEnds.Replace(link.URL)+">)") })
}

func (t Table) markdown() string {
	remarks := slices.ContainsFunc(t.Rows, func(row Row) bool { return row.Remark != "" })
	head, rule := "|", "|"
	for _, column := range t.Columns {
		head += " " + escape.Markdown(column.Title) + " |"
		rule += "---" + when(column.Numeric, ":") + "|"
	}
	body := lines(t.Rows, func(row Row) string {
		line := "|"
		for _, cell := range row.Cells {
			line += " " + escape.Markdown(cell.Text) + " |"
		}
		return line + when(remarks, " "+escape.Markdown(row.Remark)+" |")
	})
	head, rule = head+when(remarks, " Remark |"), rule+when(remarks, "---|")
	return paragraphs(wrap("**", t.Title, "**"), head+"\n"+rule+"\n"+body, escape.Markdown(t.Caption))
}

// wrap escapes text and puts marks around it, unless it is empty.
func wrap(before, text, after string) string {
	text = escape.Markdown(text)
	return when(text != "", before+text+after)
}

func lines[T any](items []T, line func(T) string) string {
	return strings.Join(lo.Map(items, func(item T, _ int) string { return line(item) }), "\n")
}

func paragraphs(parts ...string) string { return join(parts, "\n\n") }
