package intake

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"kneepoint/images/kneepoint/internal/intake/sheet"
	"kneepoint/images/kneepoint/internal/spec"
)

// trialSheet is a table of trials, and what has been made of its columns.
type trialSheet struct {
	sheet.Table
	options Options
	// rateRank is the rank of the offered rate's heading.
	rateRank int
	losses   []loss
	// unread are the columns that mean nothing to the reader, and that the user hasn't set aside.
	unread []sheet.Column
	// sla has no latency if the file's own verdicts are used.
	sla spec.SLA
}

// readSheet returns the evidence on each system in a spreadsheet. There is one unless options.By is set.
func readSheet(text string, options Options) ([]evidence, error) {
	table, err := findTable(text, options)
	if err != nil {
		return nil, err
	}
	s := &trialSheet{Table: table, options: options, sla: options.SLA}
	s.adoptByCells()
	_, s.rateRank = options.classify(s.Columns[rateColumn])
	s.losses, s.unread = s.findLosses(), slices.DeleteFunc(s.Unread(), options.setAside)
	s.sla.Percentile = cmp.Or(s.sla.Percentile, s.Columns[latencyColumn].Percentile, spec.DefaultPercentile)
	rows, err := s.readRows()
	if err != nil {
		return nil, err
	}
	groups, err := s.split(rows)
	if err := cmp.Or(err, s.checkSLA()); err != nil {
		return nil, err
	}
	var systems []evidence
	for _, g := range groups {
		if err := errors.Join(s.checkUnread(g.rows), g.checkOneTable(options)); err != nil {
			return nil, err
		}
		e, err := rowJudge{trialSheet: s}.judgeAll(g.rows)
		if err != nil {
			return nil, err
		}
		e.group = g.values
		s.noteReading(&e)
		systems = append(systems, e)
	}
	return systems, nil
}

// noteReading says what was made of the file, where its headings alone don't.
func (s *trialSheet) noteReading(e *evidence) {
	if rate, achieved := s.Columns[rateColumn], s.Columns[achievedColumn]; achieved.Heading != "" && !rateHeading.SaysAchieved.MatchString(achieved.Words) {
		e.note("%.40q is read as the offered rate, and %.40q as the achieved.", rate.Heading, achieved.Heading)
	}
	// Kneepoint's own trials.csv, which alone counts the late, needs no explaining.
	if own := s.Columns.Has(lateColumn); !own {
		if len(s.losses) > 0 {
			e.note("Errors are read from %s.", s.describeLosses())
		}
		if i := slices.IndexFunc(s.losses, func(l loss) bool { return l.column.Name == "timeouts" }); i >= 0 {
			e.note("If the timeouts are wrk2's, which count slow connections and not requests, give --ignore %q.", s.losses[i].column.Heading)
		}
		if list := quoted(sheet.HeadingsOf(s.unread)); list != "" {
			e.note("These columns were not read: %s.", list)
		}
	}
	if len(s.Skipped) > 0 {
		lines := strconv.Itoa(s.Skipped[0].Line)
		for _, r := range s.Skipped[1:min(len(s.Skipped), 10)] {
			lines += fmt.Sprint(", ", r.Line)
		}
		e.note("%d comment(s), total(s) or unrelated table(s) were skipped, first on line(s) %s.", len(s.Skipped), lines)
	}
}
