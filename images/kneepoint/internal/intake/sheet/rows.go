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

	"kneepoint/images/kneepoint/internal/spec/units"
)

var (
	ruledLine = regexp.MustCompile("^[-=:+` ]*$")
	emptyLine = regexp.MustCompile(`^[\s,;]*$`)
	// sheetError is #N/A, #REF! or ####, which stands for a figure and is no comment.
	sheetError  = regexp.MustCompile(`^(#[A-Z][A-Z0-9/]*[!?]?|#{3,})$`)
	totalName   = regexp.MustCompile(`(?i)^(grand |sub)?(totals?|sum|average|avg|mean):?$`)
	summaryName = regexp.MustCompile(`(?i)^(grand |sub)?(totals?|sum|average|avg|mean|median|min|max|knee|peak)\b`)
)

// Row is a line of a table, with its cells trimmed.
type Row struct {
	Line  int
	Cells []string
	// Title is the last remark since the row before. UnderHeader means that the header stands between them, and
	// UnderGap an empty line. Any of these may start another table with the same columns.
	Title                 string
	UnderHeader, UnderGap bool
}

// Cell returns "" if the row ends before the column.
func (r Row) Cell(c Column) string {
	if c.Index < len(r.Cells) {
		return r.Cells[c.Index]
	}
	return ""
}

func (r Row) text() string { return strings.TrimSpace(strings.Join(r.Cells, " ")) }

// Numeric reports whether a cell starts as a number does.
func Numeric(cell string) bool {
	cell = strings.TrimLeft(cell, "+-.~<> ")
	return cell != "" && '0' <= cell[0] && cell[0] <= '9'
}

func readRow(reader *csv.Reader) (Row, error) {
	cells, err := reader.Read()
	if err != nil {
		return Row{}, err
	}
	line, _ := reader.FieldPos(0)
	for i, cell := range cells {
		// Spreadsheets mark a number kept as text with an apostrophe.
		cells[i] = strings.TrimPrefix(strings.TrimSpace(strings.ReplaceAll(cell, "\u200b", "")), "'")
	}
	return Row{Line: line, Cells: cells}, nil
}

// readRows reads all that is under the header. title is the remark above it.
func (t *Table) readRows(reader *csv.Reader, lines []string, title string) error {
	underHeader, inOtherTable := true, false
	for {
		r, err := readRow(reader)
		if errors.Is(err, io.EOF) {
			break
		}
		if parse, ok := errors.AsType[*csv.ParseError](err); ok {
			return fmt.Errorf("line %d: %w", parse.StartLine, parse.Err)
		} else if err != nil {
			return err
		}
		joined := strings.Join(r.Cells, "")
		switch {
		case ruledLine.MatchString(joined):
		case strings.EqualFold(joined, strings.Join(t.Header.Cells, "")):
			underHeader, inOtherTable = true, false
		case underHeader && t.takeUnits(r):
		case len(t.Rows)+len(t.Skipped) >= 2*t.format.MostRows:
			return fmt.Errorf("line %d: the limit is %d %s in a file, and as many remarks", r.Line, t.format.MostRows, t.format.Holds)
		case t.isRemark(r):
			t.Skipped, title = append(t.Skipped, r), r.text()
		case t.startsTable(r, lines, title != ""):
			// A README often goes on to tables of other things. In any other file, where such a table ends is a guess.
			if _, err := t.format.Columns(r.Cells); !errors.Is(err, ErrNoHeader) || !t.markdown {
				return secondTable(r)
			}
			t.Skipped, inOtherTable = append(t.Skipped, r), true
		case inOtherTable:
		case len(r.Cells) > len(t.Header.Cells) && filled(r.Cells[len(t.Header.Cells):]) > 0:
			return fmt.Errorf("line %d has %d cells but the header has %d: put quotes around any cell that holds %q",
				r.Line, len(r.Cells), len(t.Header.Cells), t.delimiter)
		case len(t.Rows) == t.format.MostRows:
			return fmt.Errorf("line %d: the limit is %d %s in a file", r.Line, t.format.MostRows, t.format.Holds)
		default:
			r.Title, r.UnderHeader, r.UnderGap = title, underHeader, emptyLine.MatchString(lines[r.Line-2])
			t.Rows, title, underHeader = append(t.Rows, r), "", false
		}
	}
	if len(t.Rows) == 0 {
		return fmt.Errorf("there are no %s under the header on line %d", t.format.Holds, t.Header.Line)
	}
	return nil
}

func secondTable(header Row) error {
	return fmt.Errorf("line %d starts a second table, with other columns (%.60q): give each table a file of its own", header.Line, header.text())
}

// startsTable spots a header that differs from the table's own.
func (t *Table) startsTable(r Row, lines []string, titled bool) bool {
	switch {
	case t.markdown:
		return r.Line < len(lines) && markdownRule.MatchString(lines[r.Line]) && !strings.Contains(lines[r.Line-2], "|")
	case len(t.Rows) == 0 || Numeric(t.cell(r, t.format.Rate)) || filled(r.Cells) < 2 || len(r.Cells) > MaxColumns:
		return false
	}
	_, err := t.format.Columns(r.Cells)
	return err == nil || ((titled || emptyLine.MatchString(lines[r.Line-2])) && !slices.ContainsFunc(r.Cells, Numeric))
}

// takeUnits reads a second header row that gives the columns' units, and reports whether r is one.
func (t *Table) takeUnits(r Row) bool {
	if strings.ContainsAny(strings.Join(r.Cells, ""), "0123456789") {
		return false
	}
	taken := false
	for _, k := range t.format.Timed {
		if unit, known := units.DurationUnit(strings.Trim(t.cell(r, k), "()[]")); known {
			c := t.Columns[k]
			if c.Unit != 0 && c.Unit != unit {
				return false
			}
			c.Unit = unit
			t.Columns[k], taken = c, true
		}
	}
	for k, c := range t.Columns {
		if taken && strings.Trim(r.Cell(c), "()[]") == "%" {
			c.Percentage = true
			t.Columns[k] = c
		}
	}
	return taken
}

// isRemark spots a comment, a row of totals, or a lone cell of prose.
func (t *Table) isRemark(r Row) bool {
	first := r.Cells[slices.IndexFunc(r.Cells, func(cell string) bool { return cell != "" })]
	rate := t.cell(r, t.format.Rate)
	switch {
	case t.markdown && len(r.Cells) == 1:
		return true
	case strings.HasPrefix(first, "#"):
		// In a column of its own, #3 may just number the trial.
		return !sheetError.MatchString(first) && (rate == "" || rate == first || strings.HasPrefix(first, "# "))
	case filled(r.Cells) == 1:
		return !strings.ContainsAny(first[:1], "0123456789") && !strings.ContainsAny(first, "\t;|")
	}
	return summaryName.MatchString(first) && (rate == "" || rate == first || totalName.MatchString(first))
}

func filled(cells []string) int { return len(cells) - lo.Count(cells, "") }
