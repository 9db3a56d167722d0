package intake

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/knee"
)

// requests is how many requests the row's counts are out of, or zero if nothing tells.
func (s *trialSheet) requests(r trialRow) float64 {
	var good, bad *float64
	for i, l := range s.losses {
		switch a := r.losses[i]; {
		case a == nil || cmp.Or(a.measure, l.measure) != count:
		case l.class == successes:
			good = &a.value
		default:
			bad = new(lo.FromPtr(bad) + a.value)
		}
	}
	switch {
	case lo.FromPtr(r.due) > 0:
		return *r.due
	case good != nil && bad != nil:
		return *good + *bad
	}
	return float64(r.rate) * lo.FromPtr(r.durationS)
}

// shareOf is the share of the row's requests that the column at an index calls lost.
func (s *trialSheet) shareOf(index int, r trialRow) (float64, error) {
	l, a := s.losses[index], r.losses[index]
	if a == nil || (a.value == 0 && l.class != successes) {
		return 0, nil
	}
	part := a.value
	switch perSecond := a.value / cmp.Or(lo.FromPtr(r.achievedRPS), float64(r.rate)); cmp.Or(a.measure, l.measure) {
	case percentage:
		part /= 100
	case eachSecond:
		part = perSecond
	case percentageOrEachSecond:
		if part /= 100; knee.TooManyLost(part, s.sla) != knee.TooManyLost(perSecond, s.sla) {
			return 0, fmt.Errorf("%g in column %.40q may be a percentage or a number a second: add %% or /s to the heading", a.value, l.column.Heading)
		}
	case count:
		requests := s.requests(r)
		if requests == 0 {
			return 0, fmt.Errorf("column %.40q counts %.0f requests, but out of how many? Give --duration or --column requests=HEADING", l.column.Heading, a.value)
		}
		part /= requests
		// Out of the planned requests, a few missing successes are only the generator's start and end.
		if l.class == successes && requests == float64(r.rate)*lo.FromPtr(r.durationS) && r.due == nil && part >= knee.ServedShare {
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
func (s *trialSheet) lost(r trialRow) (lost float64, problem error) {
	type key struct {
		class   class
		subject string
	}
	bySubject := map[key]float64{}
	for i, l := range s.losses {
		part, err := s.shareOf(i, r)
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
	if (wrong > 0 && math.Abs(sums[anyErrors]-wrong-sums[faults]) < 1e-12) || slices.ContainsFunc(s.losses, isTotal) {
		failed = max(sums[anyErrors], wrong+sums[faults])
	}
	return max(failed, sums[successes]) + sums[unsent], problem
}

// describeLosses says how each column was read, so that a wrong reading can be seen.
func (s *trialSheet) describeLosses() string {
	var readings []string
	for _, l := range s.losses {
		reading := fmt.Sprintf("%.40q (%s)", l.column.Heading, l.measure)
		if l.class == successes {
			reading = fmt.Sprintf("%.40q (successes, %s)", l.column.Heading, l.measure)
		}
		readings = append(readings, reading)
	}
	return strings.Join(readings, ", ")
}
