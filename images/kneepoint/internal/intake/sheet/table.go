// Package sheet finds a table in text as people save it: with any delimiter, under titles, among comments and totals.
package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// Limits on a table.
const (
	// The header must be within the first MaxHeaderRow rows and headerBytes.
	MaxHeaderRow = 200
	headerBytes  = 64 << 10

	MaxBytes     = 4 << 20
	MaxLineBytes = 16 << 10
	MaxColumns   = 200
)

var (
	spaces       = regexp.MustCompile(`(?m)(\S) +`)
	wideSpaces   = regexp.MustCompile(`(?m)(\S)  +`)
	colourCode   = regexp.MustCompile(`\x1b\[[0-9;]*m`)
	markdownRule = regexp.MustCompile(`(?m)^[ \t]*\|?[ :]*-+[ :]*\|[-:| ]*$`)
	// In Markdown a quote is only a quote, and a figure may be bold or code.
	markdownMarks = strings.NewReplacer(`"`, "”", "**", "", "`", "", `\|`, "/")
	trialReport   = regexp.MustCompile(`Thread Stats|Requests/sec:|Requests per second:|http_req_duration\.\.|Latencies +\[|All done \d+ calls`)
)

// ErrNoHeader means that a row is no header, or that no row is.
var ErrNoHeader = errors.New("no header row was found")

// Format describes the table that is wanted.
type Format struct {
	// Holds says what the rows are, such as "trials".
	Holds string
	// MostRows is the limit on them.
	MostRows int
	// Columns maps a row if it is the header. An error other than ErrNoHeader says what a near miss lacks.
	Columns func(headings []string) (Columns, error)
	// Rate is the column that every row fills, and WholeRate means that it has no decimals.
	Rate      Kind
	WholeRate bool
	// Timed columns may have their unit in the row under the header.
	Timed []Kind
	// Prose columns say nothing of the decimal mark.
	Prose []Kind
}

// Table is the rows under a header.
type Table struct {
	Header Row
	// Headings has every column, and Columns those that are read.
	Headings []Column
	Columns  Columns
	Rows     []Row
	// Skipped are the remarks, the totals and the headers of unrelated tables that come under the header.
	Skipped []Row

	format    Format
	delimiter rune
	markdown  bool
}

// Find tries each delimiter, and takes the first under which a row names the columns that are needed.
func Find(text string, format Format) (Table, error) {
	if err := checkSize(text, format); err != nil {
		return Table{}, err
	}
	text = colourCode.ReplaceAllString(text, "")
	top := text[:min(len(text), headerBytes)]
	var nearMiss error
	for _, layout := range []struct {
		delimiter rune
		aligned   *regexp.Regexp
	}{{'\t', nil}, {';', nil}, {',', nil}, {'|', nil}, {'\t', wideSpaces}, {'\t', spaces}} {
		empty := Table{format: format, delimiter: layout.delimiter, markdown: layout.delimiter == '|' && markdownRule.MatchString(top)}
		read := func(source string) (Table, error) {
			if layout.aligned != nil {
				source = layout.aligned.ReplaceAllString(source, "$1\t")
			} else if empty.markdown {
				source = markdownMarks.Replace(source)
			}
			t := empty
			err := t.read(source)
			return t, err
		}
		t, err := read(top)
		if t.Columns != nil {
			return read(text)
		}
		if (nearMiss == nil || t.markdown) && !errors.Is(err, ErrNoHeader) {
			nearMiss = err
		}
	}
	switch {
	case trialReport.MatchString(top):
		return Table{}, fmt.Errorf("this is a load generator's report of one trial, not a table of %s: "+
			"put its figures in a row of a CSV file, or see `kneepoint trial read --help` for the reports that it judges", format.Holds)
	case nearMiss != nil:
		return Table{}, nearMiss
	}
	return Table{}, ErrNoHeader
}

func checkSize(text string, format Format) error {
	if len(text) > MaxBytes {
		return fmt.Errorf("the table is larger than %d MiB, which is the limit", MaxBytes>>20)
	}
	number, withFigures := 0, 0
	for line := range strings.Lines(text) {
		if number++; len(line) > MaxLineBytes {
			return fmt.Errorf("line %d is longer than %d KiB, which is the limit", number, MaxLineBytes>>10)
		}
		if strings.ContainsAny(line, "0123456789") {
			withFigures++
		}
		if withFigures > 2*format.MostRows+MaxHeaderRow {
			return fmt.Errorf("line %d: the limit is %d %s in a file", number, format.MostRows, format.Holds)
		}
	}
	return nil
}

// read looks for the header, and reads the rows if it finds one. If not, t.Columns stays nil.
func (t *Table) read(source string) error {
	reader := csv.NewReader(strings.NewReader(source))
	reader.Comma, reader.FieldsPerRecord = t.delimiter, -1
	reader.TrimLeadingSpace = t.delimiter != '\t'
	miss, title := ErrNoHeader, ""
	// A near miss with figures under it is a table too, and may hold what the one that is found lacks.
	var nearHeader, tableAbove bool
	for range MaxHeaderRow {
		r, err := readRow(reader)
		switch {
		case errors.Is(err, io.EOF):
			return miss
		case err != nil, filled(r.Cells) == 0:
			continue
		case filled(r.Cells) == 1:
			title = r.text()
			continue
		}
		found, err := t.format.Columns(r.Cells[:min(len(r.Cells), MaxColumns)])
		if !errors.Is(err, ErrNoHeader) && filled(r.Cells[min(len(r.Cells), MaxColumns):]) > 0 {
			err = fmt.Errorf("the limit is %d columns", MaxColumns)
		}
		switch {
		case err == nil:
			if t.Header, t.Columns = r, found; tableAbove {
				return secondTable(r)
			}
			for index, heading := range r.Cells[:min(len(r.Cells), MaxColumns)] {
				t.Headings = append(t.Headings, parseHeading(index, heading))
			}
			return t.readRows(reader, strings.Split(source, "\n"), title)
		case errors.Is(err, ErrNoHeader):
			tableAbove = tableAbove || (nearHeader && (allNumeric(r.Cells) || (t.markdown && slices.ContainsFunc(r.Cells, Numeric))))
		default:
			nearHeader = !slices.ContainsFunc(r.Cells, Numeric)
			if errors.Is(miss, ErrNoHeader) {
				miss = fmt.Errorf("line %d: %w", r.Line, err)
			}
		}
	}
	return miss
}

func allNumeric(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" && !Numeric(cell) })
}

// cell returns "" if the row or the table lacks the column.
func (t *Table) cell(r Row, k Kind) string {
	if c, found := t.Columns[k]; found {
		return r.Cell(c)
	}
	return ""
}

// Unread returns the columns that the reader has no use for, less those with no heading and no cells.
func (t *Table) Unread() (unread []Column) {
	read := lo.MapEntries(t.Columns, func(_ Kind, c Column) (int, bool) { return c.Index, true })
	for _, c := range t.Headings {
		if !read[c.Index] && (c.Heading != "" || slices.ContainsFunc(t.Rows, func(r Row) bool { return r.Cell(c) != "" })) {
			unread = append(unread, c)
		}
	}
	return unread
}
