package intake

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/intake/sheet"
)

const mostLossColumns = 30

// class says which other columns may count the same requests.
type class int

const (
	// successes are all requests but those of the next four classes.
	successes class = iota
	// anyErrors are "errors" or "failed", which may or may not hold the faults.
	anyErrors
	notOK
	// statuses, such as 5xx or 429, are among notOK and anyErrors.
	statuses
	// faults, such as timeouts and socket errors, have no status.
	faults
	// unsent requests are in no other class.
	unsent
)

// measure is what a column's bare numbers are.
type measure string

const (
	unstated   measure = ""
	count      measure = "a count"
	percentage measure = "a percentage"
	share      measure = "a share of 1"
	eachSecond measure = "a number a second"
	// percentageOrEachSecond is a "rate" with values above 1.
	percentageOrEachSecond measure = "a percentage, as it goes above 1"
)

// loss is a column of errors or of successes.
type loss struct {
	column sheet.Column
	class  class
	// subject tells the columns of a class apart. Two with one subject count the same requests.
	subject string
	measure measure
}

// amount is a cell of such a column. A cell that has its own measure, as 2% has, overrides the column's.
type amount struct {
	value   float64
	measure measure
}

var percentInCell = regexp.MustCompile(`(?:^|[(<>~ ])(\d[\d.,]*|[.,]\d+)[\s\p{Zs}]*%`)

func lossKind(c sheet.Column) sheet.Kind { return sheet.Kind(fmt.Sprint("errors ", c.Index)) }

// lossIn reports whether a column holds errors or successes, by the user's word or by its heading.
func (o Options) lossIn(c sheet.Column) (loss, bool) {
	role, words := o.role(c), c.Words
	l := loss{column: c, measure: measureIn(c)}
	understood := role == "" && !o.setAside(c)
	bad := role == namedErrors || (understood && lossHeading.Errors.MatchString(words))
	switch {
	case role == namedSuccesses:
	case bad && lossHeading.SaysNotOK.MatchString(words):
		l.class = notOK
	case bad && lossHeading.SaysStatus.MatchString(words):
		l.class, l.subject = statuses, strings.Join(lossHeading.SaysStatus.FindAllString(words, -1), " ")
	case bad && lossHeading.SaysUnsent.MatchString(words):
		l.class, l.subject = unsent, lossHeading.SaysUnsent.FindString(words)[:4]
	case bad && (lossHeading.SaysFault.MatchString(words) || (lossHeading.SaysError.MatchString(words) && lossHeading.SaysPlace.MatchString(words))):
		l.class, l.subject = faults, lossHeading.SaysPlace.FindString(words)+strings.TrimSuffix(lossHeading.SaysFault.FindString(words), "s")
	case bad && lossHeading.SaysError.MatchString(words):
		l.class = anyErrors
	case (bad || (understood && lossHeading.Successes.MatchString(words))) && lossHeading.SaysSuccess.MatchString(words):
	case role == namedErrors:
		l.class, l.subject = faults, words
	default:
		return l, false
	}
	return l, true
}

func measureIn(c sheet.Column) measure {
	switch {
	case c.Percentage || lossHeading.SaysPercent.MatchString(c.Words):
		return percentage
	case lossHeading.SaysPerSecond.MatchString(c.Words):
		return eachSecond
	case lossHeading.SaysShare.MatchString(c.Words):
		return share
	case lossHeading.SaysCount.MatchString(c.Words):
		return count
	}
	return unstated
}

// findLosses returns the table's columns of errors and successes, from left to right.
func (s *trialSheet) findLosses() (losses []loss) {
	for _, heading := range s.Headings {
		c, found := s.Columns[lossKind(heading)]
		// A timeout that never changes is a setting.
		setting := c.Name == "timeout" && s.options.role(c) == "" && len(s.valuesIn(c)) == 1
		if found && !setting {
			l, _ := s.options.lossIn(c)
			losses = append(losses, l)
		}
	}
	return losses
}

func (l loss) read(c *sheet.Cells) *amount {
	var own measure
	value := c.Figure(lossKind(l.column), func(text string) (value float64, err error) {
		yes, isYesOrNo := yesOrNo[strings.ToLower(text)]
		switch percent := percentInCell.FindStringSubmatch(text); {
		case isYesOrNo:
			own, value = share, yes
		case percent != nil:
			own = percentage
			value, err = c.Number(percent[1])
		case l.measure == count || l.measure == unstated:
			value, err = readCount(c, text)
		default:
			value, err = c.Throughput(text)
		}
		if err != nil && !sheet.Numeric(text) {
			err = fmt.Errorf("%w: write a count or a share, or give --ignore %.40q", err, l.column.Heading)
		}
		return value, err
	})
	if value == nil {
		return nil
	}
	return &amount{*value, own}
}

var yesOrNo = map[string]float64{"true": 1, "yes": 1, "✅": 1, "✓": 1, "pass": 1, "false": 0, "no": 0, "❌": 0, "✗": 0, "fail": 0}

// settleMeasure chooses the measure of the column at an index from its values, where its heading leaves that open.
func (l *loss) settleMeasure(index int, rows []trialRow) error {
	var most, mostDue float64
	whole, signed := true, false
	for _, r := range rows {
		if a := r.losses[index]; a != nil && a.measure == unstated {
			most, whole = max(most, a.value), whole && a.value == math.Trunc(a.value)
		} else if a != nil {
			signed = signed || a.measure == percentage
		}
		mostDue = max(mostDue, lo.FromPtr(r.due))
	}
	good := l.class == successes
	switch {
	case l.measure == eachSecond, l.measure == count:
	case signed && (most == 0 || good && most > 1):
		l.measure = percentage
	case good && most <= 1:
		l.measure = share
	case l.measure == percentage:
	case good && most <= 100 && (l.measure == share || !whole || mostDue > 100 || (mostDue == 0 && most >= 90)):
		l.measure = percentage
	case l.measure == share && most > 100:
		l.measure = eachSecond
	case l.measure == share && most > 1:
		l.measure = percentageOrEachSecond
	case l.measure == share, !whole && most <= 1:
		l.measure = share
	case whole:
		l.measure = count
	default:
		return fmt.Errorf("column %.40q holds neither counts nor shares of 1: add %% or /s to its heading, or give --ignore %.40[1]q", l.column.Heading)
	}
	if l.measure == percentage && most > 100 {
		return fmt.Errorf("column %.40q goes above 100%%: correct it, or give --ignore %.40[1]q", l.column.Heading)
	}
	return nil
}
