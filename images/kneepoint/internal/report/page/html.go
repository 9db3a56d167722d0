package page

import (
	"bytes"
	_ "embed" // for the template and the styles
	"html/template"
	"net/url"
	"slices"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	styles string
)

// HTML returns the page as one self-contained file.
func (p Page) HTML() ([]byte, error) {
	shell, err := template.New("page").Funcs(template.FuncMap{
		"styles": func() template.CSS { return template.CSS(styles) },
		"kind":   Block.template,
		"figure": chart.figure,
		"rows":   Flame.rows,
		"facts":  Facts.known,
		"links":  Links.safe,
	}).Parse(layout)
	if err != nil {
		return nil, err
	}
	p.Lead, p.Sections = shown(p.Lead), p.shownSections()
	var out bytes.Buffer
	err = shell.Execute(&out, p)
	return out.Bytes(), err
}

func (p Page) shownSections() []Section {
	var sections []Section
	for _, section := range p.Sections {
		if section.Blocks = shown(section.Blocks); len(section.Blocks) > 0 {
			sections = append(sections, section)
		}
	}
	return sections
}

func shown(blocks []Block) []Block {
	return slices.DeleteFunc(slices.Clone(blocks), func(b Block) bool { return b == nil || b.template() == "" })
}

func (f Facts) known() Facts {
	return slices.DeleteFunc(slices.Clone(f), func(fact Fact) bool { return fact.Value == "" })
}

func (l Links) safe() Links {
	return slices.DeleteFunc(slices.Clone(l), func(link Link) bool {
		parsed, err := url.Parse(link.URL)
		return err != nil || parsed.Host == "" || parsed.User != nil || (parsed.Scheme != "http" && parsed.Scheme != "https")
	})
}

func (t Text) template() string     { return when(t != "", "text") }
func (n Note) template() string     { return when(n != "", "note") }
func (h Heading) template() string  { return when(h != "", "heading") }
func (c Code) template() string     { return when(c != "", "code") }
func (l List) template() string     { return when(len(l) > 0, "list") }
func (h Headline) template() string { return when(h.Value != "", "headline") }
func (s Stats) template() string    { return when(len(s) > 0, "stats") }
func (c Callout) template() string  { return when(c.Text != "" || len(c.Items) > 0, "callout") }
func (f Facts) template() string    { return when(len(f.known()) > 0, "facts") }
func (l Links) template() string    { return when(len(l.safe()) > 0, "links") }
func (t Table) template() string    { return when(len(t.Rows) > 0, "table") }

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
