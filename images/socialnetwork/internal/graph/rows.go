package graph

import (
	"encoding/csv"
	"fmt"
	"iter"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// row is a line of an edge list that is neither empty nor a comment.
type row struct {
	line   int
	text   string
	fields []string
}

func (r row) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", r.line, fmt.Errorf(format, args...))
}

// filled returns the positions of the fields that aren't empty.
func (r row) filled() []int {
	var positions []int
	for i, field := range r.fields {
		if field != "" {
			positions = append(positions, i)
		}
	}
	return positions
}

// rows yields the rows of a text.
func rows(text string) iter.Seq[row] {
	return func(yield func(row) bool) {
		number := 0
		for line := range strings.Lines(text) {
			number++
			r := row{number, line, split(withoutComment(line))}
			if slices.ContainsFunc(r.fields, func(f string) bool { return f != "" }) && !yield(r) {
				return
			}
		}
	}
}

// hashCell matches a first cell that only looks like a comment: the heading of a
// column of row numbers, or a spreadsheet's error, such as #N/A or #REF!.
var hashCell = regexp.MustCompile(`^#([,;]|N/A|NV\b|[A-Z/0]+[!?])`)

func withoutComment(line string) string {
	line = strings.TrimRight(line, "\r\n")
	start := strings.TrimLeft(line, " \t\"")
	if hashCell.MatchString(start) {
		return line
	}
	for _, mark := range []string{"#", "%", "//", "```"} {
		if strings.HasPrefix(start, mark) {
			return ""
		}
	}
	// A brace starts the attributes that NetworkX writes after each edge.
	for _, mark := range []string{" #", "\t#", " //", " {"} {
		line, _, _ = strings.Cut(line, mark)
	}
	return line
}

// split cuts a line at its separator. Commas come last, since weights may have decimal commas.
func split(line string) []string {
	fields := strings.Fields(line)
	for _, separator := range ";\t|," {
		if strings.ContainsRune(outsideQuotes(strings.TrimSpace(line)), separator) {
			fields = splitAt(line, separator)
			break
		}
	}
	for i, field := range fields {
		fields[i] = strings.TrimSpace(strings.Trim(strings.TrimSpace(field), `"'`))
	}
	return fields
}

func splitAt(line string, separator rune) []string {
	if strings.Contains(line, `"`) {
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma = separator
		if fields, err := reader.Read(); err == nil {
			return fields
		}
	}
	return strings.Split(line, string(separator))
}

var quoted = regexp.MustCompile(`"[^"]*"`)

func outsideQuotes(line string) string {
	if !strings.Contains(line, `"`) {
		return line
	}
	return quoted.ReplaceAllString(line, "")
}

var (
	// pandas writes 7 as 7.0. Three zeros are left out, because 7.000 may mean seven thousand.
	zeroFraction = regexp.MustCompile(`^(\d+)[.,](0{1,2}|0{4,})$`)
	// NumPy writes 7 with 18 decimals. A spreadsheet's 1.23E+11 has lost digits and doesn't match.
	fullExponent = regexp.MustCompile(`^\d\.\d{18}e\+(0\d|1[0-4])$`)
)

// parseID reads a user id: a whole number that isn't negative.
func parseID(field string) (uint64, bool) {
	if id, err := strconv.ParseUint(field, 10, 64); err == nil {
		return id, true
	}
	if match := zeroFraction.FindStringSubmatch(field); match != nil {
		return parseID(match[1])
	}
	if fullExponent.MatchString(field) {
		if value, ok := new(big.Rat).SetString(field); ok && value.IsInt() {
			return value.Num().Uint64(), true
		}
	}
	return 0, false
}
