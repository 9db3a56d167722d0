package sheet

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/spec/units"
)

var (
	headingWord = regexp.MustCompile(`[\pL\pN]+(\.\d+)?`)
	camelHump   = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	signWords   = strings.NewReplacer("%", " pct ", "/", " per ")
	// A percentile's heading, once latencyWords are gone: p99, p99.9, p999, 99th percentile or 99%.
	percentileHeading = regexp.MustCompile(`^(?:(?:t?p|pct|percentile)([\d.]+)(?:th)?|([\d.]+)(?:th|(?:th)?(?:percentile|pct|pctl|pctile)))$`)
	latencyWords      = regexp.MustCompile(`latenc(?:y|ies)|^lat|lat$|(?:response|resp|request|req)(?:times?|duration)|^http|^rt|line$`)
	joinedUnit        = regexp.MustCompile(`^(.*(?:\d|latency|duration|percentile))(ms|us|s)$`)
)

// Kind is what a column holds. Its value is the column's usual name.
type Kind string

// Column is a heading, and what it says.
type Column struct {
	Index   int
	Heading string
	// Name is the heading in lower case and without punctuation, and Stem is that without its unit of time.
	Name, Stem string
	// Words are those of the heading, in lower case and parted by spaces, with pct for % and per for /.
	Words string
	// Unit is the unit of time in the heading, or zero.
	Unit time.Duration
	// Percentage means that the heading has a per cent sign.
	Percentage bool
	// Percentile is zero unless the heading names one.
	Percentile float64
}

// Columns are those of a table that mean something to its reader.
type Columns map[Kind]Column

// Has reports whether there is a column of this kind.
func (c Columns) Has(k Kind) bool {
	_, found := c[k]
	return found
}

// Match takes, for each kind, the heading that classify ranks lowest. Its error names two that tie.
func Match(headings []string, classify func(Column) (k Kind, rank int)) (Columns, error) {
	found, ranks, twins := Columns{}, map[Kind]int{}, map[Kind]string{}
	var order []Kind
	for index, heading := range headings {
		c := parseHeading(index, heading)
		k, rank := classify(c)
		order = append(order, k)
		switch best, seen := ranks[k]; {
		case k == "":
		case !seen || rank < best:
			found[k], ranks[k] = c, rank
			delete(twins, k)
		case rank == best:
			twins[k] = c.Heading
		}
	}
	for _, k := range order {
		if twins[k] != "" {
			return found, fmt.Errorf("the columns %.40q and %.40q mean the same: rename one", found[k].Heading, twins[k])
		}
	}
	return found, nil
}

// HeadingsOf returns the headings of those columns that have one.
func HeadingsOf(columns []Column) []string {
	return lo.Compact(lo.Map(columns, func(c Column, _ int) string { return c.Heading }))
}

func parseHeading(index int, heading string) Column {
	words := headingWord.FindAllString(strings.ReplaceAll(strings.ToLower(heading), "%", " pct "), -1)
	name := strings.Join(words, "")
	c := Column{Index: index, Heading: heading, Name: name, Stem: name}
	c.Words = strings.Join(headingWord.FindAllString(strings.ToLower(signWords.Replace(camelHump.ReplaceAllString(heading, "$1 $2"))), -1), " ")
	c.Percentage = strings.HasSuffix(name, "pct") || strings.HasSuffix(name, "percent")

	if last := len(words) - 1; last > 0 {
		if unit, known := units.DurationUnit(words[last]); known {
			c.Unit, c.Stem = unit, strings.TrimSuffix(strings.Join(words[:last], ""), "in")
		}
	}
	if match := joinedUnit.FindStringSubmatch(name); c.Unit == 0 && match != nil {
		c.Stem = match[1]
		c.Unit, _ = units.DurationUnit(match[2])
	}
	if match := percentileHeading.FindStringSubmatch(latencyWords.ReplaceAllString(c.Stem, "")); match != nil {
		c.Percentile = headingPercentile(match[1] + match[2])
	}
	return c
}

// headingPercentile reads 99.9, or 999 for the same. It returns zero for anything else.
func headingPercentile(digits string) float64 {
	if len(digits) > 2 && strings.HasPrefix(digits, "99") && !strings.Contains(digits, ".") {
		digits = "99." + digits[2:]
	}
	value, err := strconv.ParseFloat(digits, 64)
	if err != nil || value > 100 {
		return 0
	}
	return value
}
