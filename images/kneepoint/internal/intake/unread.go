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
func (s *trialSheet) checkUnread(rows []trialRow) error {
	good := slices.IndexFunc(s.losses, func(l loss) bool { return l.class == successes && lossHeading.GoodStatus.MatchString(l.column.Words) })
	for _, c := range s.unread {
		spread := surveyOf(c, rows, cellOf)
		switch short, beyond := spread.followsRate(); {
		case len(spread.values) == 0:
		case spread.mayBeErrors():
			return fmt.Errorf("column %.40q looks like errors, but isn't understood: give --column errors=%.40[1]q, --column successes=%.40[1]q or --ignore %.40[1]q", c.Heading)
		case good >= 0 && lossHeading.GoodStatus.MatchString(c.Words) && !spread.allZero():
			return fmt.Errorf("column %.40q may count successes, as %.40q does: add them up in one column, give --column errors=%.40[1]q, or --ignore both",
				c.Heading, s.losses[good].column.Heading)
		case beyond && s.rateRank >= rateRank:
			return fmt.Errorf("column %.40q may be the offered rate, and %.40q the achieved: give --column rate=%.40[1]q or --ignore %.40[1]q",
				c.Heading, s.Columns[rateColumn].Heading)
		case !s.Columns.Has(achievedColumn) && (short || (spread.numeric && rateHeading.MayBeAchieved.MatchString(c.Words) && !rateHeading.InBytes.MatchString(c.Words))):
			return fmt.Errorf("column %.40q may be the achieved rate: give --column achieved=%.40[1]q or --ignore %.40[1]q", c.Heading)
		case spread.mayGroup(s.rateRank) && c.Heading == "":
			return fmt.Errorf("column %d has no heading, and its rows may be of unlike systems (%s): give it a heading, and name that with --by or --ignore",
				c.Index+1, quoted(spread.examples()))
		case spread.mayGroup(s.rateRank):
			return fmt.Errorf("column %.40q differs between rows (%s), which may be of unlike systems: "+
				"give --by %.40[1]q for a knee for each, or --ignore %.40[1]q if they are all of one", c.Heading, quoted(spread.examples()))
		}
	}
	return nil
}

// rateAndCell is a column's value at a rate.
type rateAndCell struct {
	rate int
	cell string
}

// survey is how a column's values are spread over the rates.
type survey struct {
	column sheet.Column
	rows   []trialRow
	// filled are the distinct pairs whose cell isn't blank, and values their distinct cells.
	filled []rateAndCell
	values []string
	// recurring counts the values that come at several rates.
	rates, recurring int
	// splitsRate means that two rows of one rate differ, if only by a blank.
	splitsRate, hasBlank, numeric bool
}

func surveyOf(c sheet.Column, rows []trialRow, read func(string) string) survey {
	s := survey{column: c, rows: rows, rates: len(distinct(rows, func(r trialRow) int { return r.rate }))}
	pairs := distinct(rows, func(r trialRow) rateAndCell { return rateAndCell{r.rate, read(r.row.Cell(c))} })
	s.filled = slices.DeleteFunc(pairs, func(p rateAndCell) bool { return p.cell == "" })
	s.splitsRate, s.hasBlank = len(pairs) > s.rates, len(pairs) > len(s.filled)
	s.values = distinct(s.filled, func(p rateAndCell) string { return p.cell })
	s.numeric = !slices.ContainsFunc(s.values, func(cell string) bool { return !sheet.Numeric(cell) })
	ratesOf := map[string]int{}
	for _, p := range s.filled {
		if ratesOf[p.cell]++; ratesOf[p.cell] == 2 {
			s.recurring++
		}
	}
	return s
}

// cellOf returns a cell in lower case, or "" for a blank. Here "none" is a value, as of a proxy or a cache.
func cellOf(text string) string {
	if cell := fold(text); !sheet.Blank(cell) || cell == "none" {
		return cell
	}
	return ""
}

func (s survey) examples() []string { return s.values[:min(len(s.values), 3)] }

func (s survey) mayBeErrors() bool {
	words := s.column.Words
	// A timeout with a unit is a setting.
	setting := s.column.Unit != 0 && !lossHeading.SaysPerSecond.MatchString(words)
	return lossHeading.MayBeErrors.MatchString(words) && !lossHeading.NotErrors.MatchString(words) && !setting && !s.allZero()
}

func (s survey) allZero() bool {
	return !slices.ContainsFunc(s.values, func(cell string) bool { return cell != "none" && !noErrors.MatchString(cell) })
}

// followsRate reports whether a column equals the rate at one end of the table, and elsewhere falls short of it or goes beyond it.
func (s survey) followsRate() (short, beyond bool) {
	const near = 1 - knee.ServedShare
	// A small rate would equal a row's number by chance.
	const leastRate = 20
	ratio := func(r trialRow) float64 {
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
	equal := func(r trialRow) bool {
		return (r.rate >= leastRate || (words != "" && !otherHeading.Serial.MatchString(words))) && math.Abs(ratio(r)-1) <= near
	}
	other := (otherHeading.Measure.MatchString(words) || otherHeading.Client.MatchString(words) || otherHeading.System.MatchString(words)) && !rateHeading.Any.MatchString(words)
	if other || len(s.values) < 2 || (!equal(s.rows[0]) && !equal(s.rows[len(s.rows)-1])) {
		return false, false
	}
	for _, r := range s.rows {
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
	case !differs, otherHeading.Outcome.MatchString(words), s.column.Percentile != 0, otherHeading.Statistic.MatchString(words), s.sameButFor(withoutRate):
		return false
	case otherHeading.Prose.MatchString(words):
		return s.crossed() && !s.hasBlank
	case s.numeric && (otherHeading.Measure.MatchString(words) || (fractional && strings.Contains(words, "cores"))) && !otherHeading.Date.MatchString(words):
		setting := otherHeading.System.MatchString(words) || otherHeading.Client.MatchString(words)
		return s.crossed() && s.recurring == len(s.values) && (setting || s.atEveryRate())
	case s.numeric && otherHeading.Client.MatchString(words):
		// Beside a bare "rps" they are what was set, and the rate is what came of it.
		return s.splitsRate || rank == unitRank
	case otherHeading.Date.MatchString(words) && (s.numeric || !otherHeading.System.MatchString(words)):
		return false
	case otherHeading.System.MatchString(words):
		return true
	case otherHeading.Serial.MatchString(words) && !otherHeading.Label.MatchString(words), s.numeric && words == "":
		// File names and ids may hold a system's name beside their numbers.
		return surveyOf(s.column, s.rows, func(text string) string { return digits.ReplaceAllString(cellOf(text), "") }).crossed()
	case s.numeric:
		return s.crossed()
	case s.namesRows():
		return false
	}
	return s.splitsRate || s.recurring >= 2 || otherHeading.Label.MatchString(words)
}

// crossed reports the shape of a comparison: a few values, each tried at several rates.
func (s survey) crossed() bool {
	return s.splitsRate && s.recurring >= 2 && 2*s.recurring > len(s.values)
}

// atEveryRate reports that every value comes at every rate, as a setting would and a measurement seldom does.
func (s survey) atEveryRate() bool {
	pairs := distinct(s.rows, func(r trialRow) rateAndCell { return rateAndCell{r.rate, r.row.Cell(s.column)} })
	return len(pairs) == s.rates*len(s.values)
}

// namesRows reports that the values only name the rows, by their rate or a number: step-1 and step-2, or run3-500rps.
func (s survey) namesRows() bool {
	withoutNumbers := func(p rateAndCell) string { return digits.ReplaceAllString(p.cell, "") }
	return (s.recurring == 0 && !s.splitsRate && s.sameButFor(withoutNumbers)) ||
		s.sameButFor(func(p rateAndCell) string { return repeatNumber.ReplaceAllString(withoutRate(p), "") })
}

func withoutRate(p rateAndCell) string { return strings.ReplaceAll(p.cell, strconv.Itoa(p.rate), "") }

// sameButFor reports whether the column has several values, which are all the same once strip has been applied.
func (s survey) sameButFor(strip func(rateAndCell) string) bool {
	return len(s.values) > 1 && !slices.ContainsFunc(s.filled, func(p rateAndCell) bool { return strip(p) != strip(s.filled[0]) })
}
