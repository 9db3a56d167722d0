package intake

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"kneepoint/images/kneepoint/internal/intake/sheet"
)

// readSheet returns the evidence on each system in a spreadsheet. There is one unless options.By is set.
func readSheet(text string, options Options) ([]evidence, error) {
	table, err := findTable(text, options)
	if err != nil {
		return nil, err
	}
	adoptByCells(&table, options)
	losses := findLosses(table, options)
	records, err := readRecords(table, losses, options)
	if err != nil {
		return nil, err
	}
	groups, err := split(table, records, options)
	if err != nil {
		return nil, err
	}
	judge, err := newRowJudge(table.Columns, losses, options)
	if err != nil {
		return nil, err
	}

	unread := slices.DeleteFunc(table.Unread(), options.setAside)
	var found []evidence
	for _, g := range groups {
		if err := errors.Join(checkUnread(table, unread, losses, g.records, options), g.checkOneTable(options)); err != nil {
			return nil, err
		}
		e, err := judge.judgeAll(g.records)
		if err != nil {
			return nil, err
		}
		e.group = g.values
		e.noteReading(table, judge, unread)
		found = append(found, e)
	}
	return found, nil
}

// noteReading says what was made of the file, where its headings alone don't.
func (e *evidence) noteReading(table sheet.Table, judge rowJudge, unread []sheet.Column) {
	if rate, achieved := table.Columns[rateColumn], table.Columns[achievedColumn]; achieved.Heading != "" && !saysAchieved.MatchString(achieved.Words) {
		e.note("%.40q is read as the offered rate, and %.40q as the achieved.", rate.Heading, achieved.Heading)
	}
	// Kneepoint's own trials.csv, which alone counts the late, needs no explaining.
	if own := table.Columns.Has(lateColumn); !own {
		if len(judge.losses) > 0 {
			e.note("Errors are read from %s.", judge.describe())
		}
		if i := slices.IndexFunc(judge.losses, func(l loss) bool { return l.column.Name == "timeouts" }); i >= 0 {
			e.note("If the timeouts are wrk2's, which count slow connections and not requests, give --ignore %q.", judge.losses[i].column.Heading)
		}
		var headings []string
		for _, c := range unread {
			headings = append(headings, c.Heading)
		}
		if list := quoted(headings); list != "" {
			e.note("These columns were not read: %s.", list)
		}
	}
	if len(table.Skipped) > 0 {
		lines := strconv.Itoa(table.Skipped[0].Line)
		for _, r := range table.Skipped[1:min(len(table.Skipped), 10)] {
			lines += fmt.Sprint(", ", r.Line)
		}
		e.note("%d comment(s), total(s) or unrelated table(s) were skipped, first on line(s) %s.", len(table.Skipped), lines)
	}
}
