package intake

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"kneepoint/images/kneepoint/internal/intake/sheet"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/spec/units"
)

var (
	digits       = regexp.MustCompile(`\d+`)
	repeatNumber = regexp.MustCompile(`(?:trial|run|rep(?:eat)?|iter(?:ation)?|round|test|step|#|\br)[-_ ]?\d+`)
	noErrors     = regexp.MustCompile(`^(?:[0.,]+ ?%?|false|no)$`)
)

// checkUnread refuses a column that isn't read and may change the knee: errors, another rate, or what tells systems apart.
func checkUnread(table sheet.Table, unread []sheet.Column, losses []loss, records []rowValues, options Options) error {
	_, rank := options.classify(table.Columns[rateColumn])
	good := slices.IndexFunc(losses, func(l loss) bool { return l.class == successes && goodStatus.MatchString(l.column.Words) })
	for _, c := range unread {
		s := surveyOf(c, records, false)
		switch short, beyond := s.followsRate(); {
		case len(s.values) == 0:
		case s.mayBeErrors():
			return fmt.Errorf("column %.40q looks like errors, but isn't understood: give --column errors=%.40[1]q, --column successes=%.40[1]q or --ignore %.40[1]q", c.Heading)
		case good >= 0 && goodStatus.MatchString(c.Words) && !s.allZero():
			return fmt.Errorf("column %.40q may count successes, as %.40q does: add them up in one column, give --column errors=%.40[1]q, or --ignore both",
				c.Heading, losses[good].column.Heading)
		case beyond && rank >= rateRank:
			return fmt.Errorf("column %.40q may be the offered rate, and %.40q the achieved: give --column rate=%.40[1]q or --ignore %.40[1]q",
				c.Heading, table.Columns[rateColumn].Heading)
		case !table.Columns.Has(achievedColumn) && (short || (s.numeric && mayBeAchieved.MatchString(c.Words) && !inBytes.MatchString(c.Words))):
			return fmt.Errorf("column %.40q may be the achieved rate: give --column achieved=%.40[1]q or --ignore %.40[1]q", c.Heading)
		case s.mayGroup(rank) && c.Heading == "":
			return fmt.Errorf("column %d has no heading, and its rows may be of unlike systems (%s): give it a heading, and name that with --by or --ignore",
				c.Index+1, quoted(s.examples()))
		case s.mayGroup(rank):
			return fmt.Errorf("column %.40q differs between rows (%s), which may be of unlike systems: "+
				"give --by %.40[1]q for a knee for each, or --ignore %.40[1]q if they are all of one", c.Heading, quoted(s.examples()))
		}
	}
	return nil
}

// survey is how a column's values are spread over the rates.
type survey struct {
	column  sheet.Column
	records []rowValues
	// values are the distinct ones that aren't blank, in lower case.
	values []string
	// recurring counts those that come at several rates.
	recurring int
	// splitsRate means that two rows of one rate differ, if only by a blank.
	splitsRate, hasBlank, numeric bool
}

func surveyOf(c sheet.Column, records []rowValues, withoutDigits bool) survey {
	s := survey{column: c, records: records, numeric: true}
	firstRate, firstValue, recurs := map[string]int{}, map[int]string{}, map[string]bool{}
	for _, r := range records {
		cell := s.cell(r)
		if withoutDigits {
			cell = digits.ReplaceAllString(cell, "")
		}
		s.hasBlank = s.hasBlank || cell == ""
		if first, seen := firstValue[r.rate]; seen {
			s.splitsRate = s.splitsRate || first != cell
		} else {
			firstValue[r.rate] = cell
		}
		switch first, seen := firstRate[cell]; {
		case cell == "":
		case !seen:
			firstRate[cell], s.values, s.numeric = r.rate, append(s.values, cell), s.numeric && sheet.Numeric(cell)
		case first != r.rate:
			recurs[cell] = true
		}
	}
	s.recurring = len(recurs)
	return s
}

// cell returns a row's value in lower case, or "" for a blank. Here "none" is a value, as of a proxy or a cache.
func (s survey) cell(r rowValues) string {
	if cell := fold(r.row.Cell(s.column)); !sheet.Blank(cell) || cell == "none" {
		return cell
	}
	return ""
}

func (s survey) examples() []string { return s.values[:min(len(s.values), 3)] }

func (s survey) mayBeErrors() bool {
	words := s.column.Words
	// A timeout with a unit is a setting.
	setting := s.column.Unit != 0 && !saysPerSecond.MatchString(words)
	return mayBeErrors.MatchString(words) && !notErrors.MatchString(words) && !setting && !s.allZero()
}

func (s survey) allZero() bool {
	return !slices.ContainsFunc(s.values, func(cell string) bool { return cell != "none" && !noErrors.MatchString(cell) })
}

// followsRate reports whether a column equals the rate at one end of the table, and elsewhere falls short of it or goes beyond it.
func (s survey) followsRate() (short, beyond bool) {
	const near = 1 - knee.ServedShare
	// A small rate would equal a row's number by chance.
	const leastRate = 20
	ratio := func(r rowValues) float64 {
		cell := r.row.Cell(s.column)
		number, err := units.DecimalPoint.Throughput(cell)
		if err != nil {
			if number, err = units.DecimalComma.Throughput(cell); err != nil {
				return math.NaN()
			}
		}
		return number / float64(r.rate)
	}
	words := s.column.Words
	equal := func(r rowValues) bool {
		return (r.rate >= leastRate || (words != "" && !serialWords.MatchString(words))) && math.Abs(ratio(r)-1) <= near
	}
	other := (measureWords.MatchString(words) || clientWords.MatchString(words) || systemWords.MatchString(words)) && !namesRate.MatchString(words)
	if other || len(s.values) < 2 || (!equal(s.records[0]) && !equal(s.records[len(s.records)-1])) {
		return false, false
	}
	for _, r := range s.records {
		times := ratio(r)
		short, beyond = short || times < 1-near, beyond || times > 1+near
	}
	return short && !beyond, beyond && !short
}

// mayGroup reports whether the column may tell unlike systems apart.
func (s survey) mayGroup(rank int) bool {
	words := s.column.Words
	differs := len(s.values) > 1 || s.splitsRate
	fractional := s.numeric && slices.ContainsFunc(s.values, func(cell string) bool { return strings.ContainsAny(cell, ".,%") })
	switch {
	case !differs, outcomeWords.MatchString(words), s.column.Percentile != 0, statistic.MatchString(words), s.sameButFor(withoutRate):
		return false
	case proseWords.MatchString(words):
		return s.crossed() && !s.hasBlank
	case s.numeric && (measureWords.MatchString(words) || (fractional && strings.Contains(words, "cores"))) && !dateWords.MatchString(words):
		setting := systemWords.MatchString(words) || clientWords.MatchString(words)
		return s.crossed() && s.recurring == len(s.values) && (setting || s.atEveryRate())
	case s.numeric && clientWords.MatchString(words):
		// Beside a bare "rps" they are what was set, and the rate is what came of it.
		return s.splitsRate || rank == unitRank
	case dateWords.MatchString(words) && (s.numeric || !systemWords.MatchString(words)):
		return false
	case systemWords.MatchString(words):
		return true
	case serialWords.MatchString(words) && !labelWords.MatchString(words), s.numeric && words == "":
		// File names and ids may hold a system's name beside their numbers.
		return surveyOf(s.column, s.records, true).crossed()
	case s.numeric:
		return s.crossed()
	case s.namesRows():
		return false
	}
	return s.splitsRate || s.recurring >= 2 || labelWords.MatchString(words)
}

// crossed reports the shape of a comparison: a few values, each tried at several rates.
func (s survey) crossed() bool {
	return s.splitsRate && s.recurring >= 2 && 2*s.recurring > len(s.values)
}

// atEveryRate reports that every value comes at every rate, as a setting would and a measurement seldom does.
func (s survey) atEveryRate() bool {
	type pair struct {
		rate int
		cell string
	}
	rates, pairs := map[int]bool{}, map[pair]bool{}
	for _, r := range s.records {
		rates[r.rate], pairs[pair{r.rate, r.row.Cell(s.column)}] = true, true
	}
	return len(pairs) == len(rates)*len(s.values)
}

// namesRows reports that the values only name the rows, by their rate or a number: step-1 and step-2, or run3-500rps.
func (s survey) namesRows() bool {
	withoutNumbers := func(_ rowValues, cell string) string { return digits.ReplaceAllString(cell, "") }
	return (s.recurring == 0 && !s.splitsRate && s.sameButFor(withoutNumbers)) ||
		s.sameButFor(func(r rowValues, cell string) string { return repeatNumber.ReplaceAllString(withoutRate(r, cell), "") })
}

func withoutRate(r rowValues, cell string) string {
	return strings.ReplaceAll(cell, strconv.Itoa(r.rate), "")
}

// sameButFor reports whether all the cells that aren't blank are the same once strip has been applied.
func (s survey) sameButFor(strip func(rowValues, string) string) bool {
	left := map[string]bool{}
	for _, r := range s.records {
		if cell := s.cell(r); cell != "" {
			if left[strip(r, cell)] = true; len(left) > 1 {
				return false
			}
		}
	}
	return len(s.values) > 1
}
