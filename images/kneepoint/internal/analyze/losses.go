package analyze

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/search"
	"kneepoint/images/kneepoint/internal/sheet"
	"kneepoint/images/kneepoint/internal/trial"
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
	errors := role == ErrorsRole || (understood && errorHeading.MatchString(words))
	switch {
	case role == SuccessesRole:
	case errors && saysNotOK.MatchString(words):
		l.class = notOK
	case errors && saysStatus.MatchString(words):
		l.class, l.subject = statuses, strings.Join(saysStatus.FindAllString(words, -1), " ")
	case errors && saysUnsent.MatchString(words):
		l.class, l.subject = unsent, saysUnsent.FindString(words)[:4]
	case errors && (saysFault.MatchString(words) || (saysError.MatchString(words) && saysPlace.MatchString(words))):
		l.class, l.subject = faults, saysPlace.FindString(words)+strings.TrimSuffix(saysFault.FindString(words), "s")
	case errors && saysError.MatchString(words):
		l.class = anyErrors
	case (errors || (understood && successHeading.MatchString(words))) && saysSuccess.MatchString(words):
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
func (l *loss) settleMeasure(index int, records []record) error {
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
	case good && most <= 100 && (l.measure == share || !whole || mostDue == 0 || mostDue > 100):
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

// tally weighs a row's errors against its requests.
type tally struct {
	losses []loss
	sla    trial.SLA
}

// requests is how many requests the row's counts are out of, or zero if nothing tells.
func (t tally) requests(r record) float64 {
	var good, bad *float64
	for i, l := range t.losses {
		switch a := r.losses[i]; {
		case a == nil || cmp.Or(a.measure, l.measure) != count:
		case l.class == successes:
			good = &a.value
		default:
			bad = new(value(bad) + a.value)
		}
	}
	switch {
	case value(r.due) > 0:
		return *r.due
	case good != nil && bad != nil:
		return *good + *bad
	}
	return float64(r.rate) * value(r.durationS)
}

// shareOf is the share of the row's requests that the column at an index calls lost.
func (t tally) shareOf(index int, r record) (float64, error) {
	l, a := t.losses[index], r.losses[index]
	if a == nil || (a.value == 0 && l.class != successes) {
		return 0, nil
	}
	part := a.value
	switch perSecond := a.value / cmp.Or(value(r.achievedRPS), float64(r.rate)); cmp.Or(a.measure, l.measure) {
	case percentage:
		part /= 100
	case eachSecond:
		part = perSecond
	case percentageOrEachSecond:
		if part /= 100; search.TooManyLost(part, t.sla) != search.TooManyLost(perSecond, t.sla) {
			return 0, fmt.Errorf("%g in column %.40q may be a percentage or a number a second: add %% or /s to the heading", a.value, l.column.Heading)
		}
	case count:
		requests := t.requests(r)
		if requests == 0 {
			return 0, fmt.Errorf("column %.40q counts %.0f requests, but out of how many? Give --duration or --column requests=HEADING", l.column.Heading, a.value)
		}
		part /= requests
		// Out of the planned requests, a few missing successes are only the generator's start and end.
		if l.class == successes && requests == float64(r.rate)*value(r.durationS) && r.due == nil && part >= search.ServedShare {
			part = 1
		}
	}
	if l.class == successes {
		return max(0, 1-part), nil
	}
	return part, nil
}

// lost is the share of the row's requests that failed or went unanswered. Columns that may count the same requests
// aren't added. If it returns an error, the share leaves out the column that the error is about.
func (t tally) lost(r record) (lost float64, problem error) {
	type key struct {
		class   class
		subject string
	}
	bySubject := map[key]float64{}
	for i, l := range t.losses {
		part, err := t.shareOf(i, r)
		problem = cmp.Or(problem, err)
		bySubject[key{l.class, l.subject}] = max(bySubject[key{l.class, l.subject}], part)
	}
	sums := map[class]float64{}
	for k, part := range bySubject {
		// A 503 is among the 5xx.
		if k.class != statuses || strings.HasSuffix(k.subject, "xx") || bySubject[key{statuses, k.subject[:1] + "xx"}] == 0 {
			sums[k.class] += part
		}
	}
	wrong := max(sums[notOK], sums[statuses])
	failed := max(sums[anyErrors], wrong) + sums[faults]
	// Errors that are the sum of the other columns, or are headed as the total, hold the faults already.
	isTotal := func(l loss) bool { return l.class == anyErrors && strings.Contains(l.column.Words, "total") }
	if (wrong > 0 && math.Abs(sums[anyErrors]-wrong-sums[faults]) < 1e-12) || slices.ContainsFunc(t.losses, isTotal) {
		failed = max(sums[anyErrors], wrong+sums[faults])
	}
	return max(failed, sums[successes]) + sums[unsent], problem
}

// describe says how each column was read, so that a wrong reading can be seen.
func (t tally) describe() string {
	var readings []string
	for _, l := range t.losses {
		reading := fmt.Sprintf("%.40q (%s)", l.column.Heading, l.measure)
		if l.class == successes {
			reading = fmt.Sprintf("%.40q (successes, %s)", l.column.Heading, l.measure)
		}
		readings = append(readings, reading)
	}
	return strings.Join(readings, ", ")
}
