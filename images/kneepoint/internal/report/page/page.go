// Package page lays out text, tables and charts as one HTML file, as Markdown or as plain text.
// The HTML file has no script and fetches nothing, so it works offline, in print and in the Argo UI's sandbox.
// Every string in a Page is plain text, and is escaped here.
package page

import (
	"slices"

	"github.com/samber/lo"
)

// Page is a document.
type Page struct {
	// Kind says what the page is, such as "Comparison".
	Kind     string
	Title    string
	Subtitle string
	// Lead is the answer, shown before the sections.
	Lead     []Block
	Sections []Section
	Footer   string
}

// Section is left out if it has no blocks.
type Section struct {
	Title  string
	Blocks []Block
	// Folded closes the section in Markdown, to keep a pull request short.
	Folded bool
}

// Block is one of the types below, a Plot, Bars or a Flame. Empty blocks are left out. Two charts in a row sit side by side
// unless they are Wide. Markdown has no charts.
type Block interface {
	// template names the block's HTML template, or is empty if there is nothing to show.
	template() string
	markdown() string
}

// Text is a paragraph.
type Text string

// Note is a quiet paragraph, for a method or for what wasn't measured.
type Note string

// Heading divides a section.
type Heading string

// Code is a command, shown as it is.
type Code string

// List is bulleted sentences.
type List []string

// Headline is the page's one large figure.
type Headline struct{ Label, Value, Unit, Detail string }

// Stats is a row of secondary figures.
type Stats []Stat

// Stat is one figure.
type Stat struct{ Label, Value, Detail string }

// Callout is a box that must be read, such as the reasons for doubt. Its tone is Warn, Bad or Plain.
type Callout struct {
	Title string
	Tone  Tone
	Text  string
	Items []string
}

// Facts are names and values. Those without a value are left out.
type Facts []Fact

// Fact is a name and its value.
type Fact struct{ Name, Value string }

// Links lead to other pages. Those that aren't http or https URLs are left out.
type Links []Link

// Link is a URL and its name.
type Link struct{ Name, URL string }

// Table scrolls sideways on a phone, under its first column.
type Table struct {
	Title   string
	Columns []Column
	Rows    []Row
	Caption string
}

// Column is aligned right if it is Numeric.
type Column struct {
	Title   string
	Numeric bool
}

// Row has a cell for each column, and perhaps a remark beneath them.
type Row struct {
	Cells  []Cell
	Remark string
}

// Cell is coloured by its tone.
type Cell struct {
	Text string
	Tone Tone
}

// Columns returns the first titles as text columns, and the rest as numeric ones.
func Columns(texts int, titles ...string) []Column {
	return lo.Map(titles, func(title string, i int) Column { return Column{Title: title, Numeric: i >= texts} })
}

// Add appends a row of plain cells, and returns it for a tone or a remark to be set.
func (t *Table) Add(cells ...string) *Row {
	t.Rows = append(t.Rows, Row{Cells: lo.Map(cells, func(text string, _ int) Cell { return Cell{Text: text} })})
	return &t.Rows[len(t.Rows)-1]
}

// WithoutAbsentColumns spares the reader the columns, after the first, in which nothing was measured.
// If that is all of them, the table is empty.
func (t Table) WithoutAbsentColumns() Table {
	for i := len(t.Columns) - 1; i > 0; i-- {
		if slices.ContainsFunc(t.Rows, func(row Row) bool { return row.Cells[i].Text != Absent }) {
			continue
		}
		t.Columns = slices.Delete(t.Columns, i, i+1)
		for r, row := range t.Rows {
			t.Rows[r].Cells = slices.Delete(row.Cells, i, i+1)
		}
	}
	if len(t.Columns) == 1 {
		t.Rows = nil
	}
	return t
}
