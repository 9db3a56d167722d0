package intake

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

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
	bad := role == ErrorsRole || (understood && errorHeading.MatchString(words))
	switch {
	case role == SuccessesRole:
	case bad && saysNotOK.MatchString(words):
		l.class = notOK
	case bad && saysStatus.MatchString(words):
		l.class, l.subject = statuses, strings.Join(saysStatus.FindAllString(words, -1), " ")
	case bad && saysUnsent.MatchString(words):
		l.class, l.subject = unsent, saysUnsent.FindString(words)[:4]
	case bad && (saysFault.MatchString(words) || (saysError.MatchString(words) && saysPlace.MatchString(words))):
		l.class, l.subject = faults, saysPlace.FindString(words)+strings.TrimSuffix(saysFault.FindString(words), "s")
	case bad && saysError.MatchString(words):
		l.class = anyErrors
	case (bad || (understood && successHeading.MatchString(words))) && saysSuccess.MatchString(words):
	case role == ErrorsRole:
		l.class, l.subject = faults, words
	default:
		return l, false
	}
	return l, true
}

func measureIn(c sheet.Column) measure {
	switch {
	case c.Percentage || saysPercent.MatchString(c.Words):
		return percentage
	case saysPerSecond.MatchString(c.Words):
		return eachSecond
	case saysShare.MatchString(c.Words):
		return share
	case saysCount.MatchString(c.Words):
		return count
	}
	return unstated
}

// findLosses returns the table's columns of errors and successes, from left to right.
func findLosses(table sheet.Table, options Options) (losses []loss) {
	for k, c := range table.Columns {
		if k != lossKind(c) {
			continue
		}
		// A timeout that never changes is a setting.
		if c.Name == "timeout" && options.role(c) == "" && len(distinct(table.Rows, c)) == 1 {
			continue
		}
		l, _ := options.lossIn(c)
		losses = append(losses, l)
	}
	slices.SortFunc(losses, func(a, b loss) int { return a.column.Index - b.column.Index })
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
			value, err = c.NotationOf(percent[1]).Number(percent[1])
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
func (l *loss) settleMeasure(index int, records []rowValues) error {
	var most, mostDue float64
	whole, signed := true, false
	for _, r := range records {
		if a := r.losses[index]; a != nil && a.measure == unstated {
			most, whole = max(most, a.value), whole && a.value == math.Trunc(a.value)
		} else if a != nil {
			signed = signed || a.measure == percentage
		}
		mostDue = max(mostDue, value(r.due))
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
