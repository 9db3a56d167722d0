package intake

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/intake/sheet"
	"kneepoint/images/kneepoint/internal/spec"
)

// Each column goes by its usual name. Those of errors and successes are in losses.go.
const (
	rateColumn     sheet.Kind = "rate"
	latencyColumn  sheet.Kind = "p99_ms"
	judgedColumn   sheet.Kind = "sla_percentile_ms"
	verdictColumn  sheet.Kind = "verdict"
	phaseColumn    sheet.Kind = "phase"
	laneColumn     sheet.Kind = "lane"
	durationColumn sheet.Kind = "duration_s"
	achievedColumn sheet.Kind = "achieved_rps"
	dueColumn      sheet.Kind = "due"
	lateColumn     sheet.Kind = "late"
	abortedColumn  sheet.Kind = "aborted"
)

// The ranks of headings for the offered rate. The lowest is taken, and the next may be the achieved rate.
const (
	namedRank = iota
	offeredRank
	// rateRank is "rate" or "load (rps)", and unitRank a bare "rps", which is as often achieved as offered.
	rateRank
	unitRank
)

// A table may have several columns of errors and of successes, so these two kinds only say what a user has named.
const (
	namedErrors    sheet.Kind = "errors"
	namedSuccesses sheet.Kind = "successes"
)

// roles are what a user may say that a column holds.
var roles = map[string]sheet.Kind{
	"rate": rateColumn, "p99": latencyColumn, "achieved": achievedColumn, "requests": dueColumn, "errors": namedErrors, "successes": namedSuccesses,
}

// Named is a heading whose role the user gave.
type Named struct {
	role    sheet.Kind
	heading string
}

// ParseNamed reads ROLE=HEADING.
func ParseNamed(text string) (Named, error) {
	role, heading, _ := strings.Cut(text, "=")
	named := Named{roles[strings.ToLower(strings.TrimSpace(role))], strings.TrimSpace(heading)}
	if named.role == "" || named.heading == "" {
		return named, fmt.Errorf("want rate, p99, achieved, errors, successes or requests, then = and a heading, not %.40q", text)
	}
	return named, nil
}

func isHeading(c sheet.Column, heading string) bool {
	return strings.EqualFold(strings.Join(strings.Fields(c.Heading), " "), strings.Join(strings.Fields(heading), " "))
}

func among(c sheet.Column, headings []string) bool {
	return slices.ContainsFunc(headings, func(heading string) bool { return isHeading(c, heading) })
}

func (o Options) role(c sheet.Column) sheet.Kind {
	named, _ := lo.Find(o.Columns, func(n Named) bool { return isHeading(c, n.heading) })
	return named.role
}

// setAside reports that the user has said to ignore the column, or to group by it.
func (o Options) setAside(c sheet.Column) bool { return among(c, o.Ignore) || among(c, o.By) }

// findTable reads the table of trials.
func findTable(text string, options Options) (sheet.Table, error) {
	find := func(notRate int) (sheet.Table, error) {
		return sheet.Find(text, sheet.Format{
			Holds: "trials", MostRows: spec.HistoryLimit, Rate: rateColumn, WholeRate: true, Timed: []sheet.Kind{latencyColumn, judgedColumn, durationColumn},
			Columns: func(headings []string) (sheet.Columns, error) { return findColumns(headings, options, notRate) },
		})
	}
	table, err := find(-1)
	// A target is a rate in one table, and a URL in another.
	if rate := table.Columns[rateColumn]; err == nil && rate.Name == "target" && options.role(rate) == "" && !sheet.Numeric(table.Rows[0].Cell(rate)) {
		table, err = find(rate.Index)
	}
	if errors.Is(err, sheet.ErrNoHeader) {
		err = fmt.Errorf("%w: want a result.json, or a table with the columns rate and p99_ms, or --column rate=HEADING and --column p99=HEADING", err)
	}
	if err != nil {
		return table, err
	}
	if latency, found := table.Columns[latencyColumn]; found {
		// Only JMeter calls a percentile a line, and it gives milliseconds.
		if strings.HasSuffix(latency.Words, "pct line") {
			latency.Unit = cmp.Or(options.LatencyUnit, time.Millisecond)
		}
		latency.Unit = cmp.Or(latency.Unit, options.LatencyUnit)
		table.Columns[latencyColumn] = latency
	}
	return table, options.checkHeadings(table)
}

// checkHeadings refuses a flag that names no column, which would otherwise do nothing.
func (o Options) checkHeadings(table sheet.Table) error {
	wanted := slices.DeleteFunc(slices.Concat(o.By, o.Ignore), func(heading string) bool { return strings.EqualFold(heading, tableHeading) })
	for _, named := range o.Columns {
		wanted = append(wanted, named.heading)
	}
	for _, heading := range wanted {
		if !slices.ContainsFunc(table.Headings, func(c sheet.Column) bool { return isHeading(c, heading) }) {
			return fmt.Errorf("no column is headed %.40q: the header has %s", heading, quoted(table.Header.Cells))
		}
	}
	return nil
}

func findColumns(headings []string, options Options, notRate int) (sheet.Columns, error) {
	percentile := cmp.Or(options.SLA.Percentile, spec.DefaultPercentile)
	var otherPercentiles []string
	var plainRates []sheet.Column
	var losses []loss
	found, twins := sheet.Match(headings, func(c sheet.Column) (sheet.Kind, int) {
		k, rank := options.classify(c)
		switch l, isLoss := options.lossIn(c); {
		case c.Index == notRate:
			return "", 0
		case isLoss:
			losses = append(losses, l)
			return "", 0
		case k == rateColumn && rank >= rateRank:
			plainRates = append(plainRates, c)
		case k == "" && c.Percentile != 0 && c.Percentile != percentile:
			otherPercentiles = append(otherPercentiles, c.Heading)
		}
		return k, rank
	})
	judged := found.Has(latencyColumn) || found.Has(verdictColumn)
	switch {
	case !found.Has(rateColumn) && !judged:
		return nil, sheet.ErrNoHeader
	case !found.Has(rateColumn) && found.Has(achievedColumn):
		return nil, fmt.Errorf("%.40q is the rate that was achieved, and no column gives the rate that was offered: name it with --column rate=HEADING",
			found[achievedColumn].Heading)
	case !found.Has(rateColumn):
		return nil, fmt.Errorf("no column is named rate: name the offered rate with --column rate=HEADING. The header has %s", quoted(headings))
	case !judged && len(otherPercentiles) > 0:
		return nil, fmt.Errorf("no column holds p%g: choose one of %s with --percentile, or name it with --column p99=HEADING", percentile, quoted(otherPercentiles))
	case !judged:
		return nil, fmt.Errorf("no column is named p%g_ms: name it with --column p99=HEADING, and give each trial a row. The header has %s", percentile, quoted(headings))
	case twins != nil:
		return nil, fmt.Errorf("%w, choose with --column or --ignore, or give each trial a row of its own", twins)
	case len(losses) > mostLossColumns:
		return nil, fmt.Errorf("the limit is %d columns of errors and successes", mostLossColumns)
	}
	// Beside the offered rate, a plain "rps" is what came of it.
	for _, c := range plainRates {
		if c.Index != found[rateColumn].Index && !found.Has(achievedColumn) {
			found[achievedColumn] = c
		}
	}
	for _, l := range losses {
		if l.class == successes && l.measure == eachSecond && !found.Has(achievedColumn) {
			found[achievedColumn] = l.column
		} else {
			found[lossKind(l.column)] = l.column
		}
	}
	return found, nil
}

// classify returns the kind of a column, or "", and its rank among those of that kind.
func (o Options) classify(c sheet.Column) (sheet.Kind, int) {
	switch role := o.role(c); {
	case role != "":
		return role, namedRank
	case o.setAside(c):
		return "", 0
	case slices.Contains([]sheet.Kind{verdictColumn, phaseColumn, laneColumn, dueColumn, lateColumn, abortedColumn}, sheet.Kind(c.Name)):
		return sheet.Kind(c.Name), 1
	case rateHeading.RequestCount.MatchString(c.Words):
		return dueColumn, 2 + c.Index
	case rateHeading.TrialLength.MatchString(c.Stem):
		return durationColumn, len(c.Stem)
	case c.Stem == "slapercentile" && o.SLA.Percentile == 0:
		// It is the run's own percentile, whichever that was, so it yields only to one that the user names.
		return latencyColumn, 1
	case c.Stem == "slapercentile":
		return judgedColumn, 0
	case c.Percentile == cmp.Or(o.SLA.Percentile, spec.DefaultPercentile):
		return latencyColumn, 2
	}
	return classifyRate(c.Words)
}

func classifyRate(words string) (sheet.Kind, int) {
	switch {
	case !rateHeading.Any.MatchString(words):
	case rateHeading.Offered.MatchString(words) && rateHeading.SaysOffered.MatchString(words):
		return rateColumn, offeredRank
	case rateHeading.Plain.MatchString(words) && !rateHeading.HasUnit.MatchString(words):
		// A load alone may be the machine's.
	case rateHeading.Plain.MatchString(words) && rateHeading.SaysRate.MatchString(words):
		return rateColumn, rateRank
	case rateHeading.Plain.MatchString(words):
		return rateColumn, unitRank
	case rateHeading.Achieved.MatchString(words) && rateHeading.SaysAchieved.MatchString(words):
		return achievedColumn, 1
	case rateHeading.Achieved.MatchString(words):
		return achievedColumn, 2
	}
	return "", 0
}

// quoted lists a short piece of each of the first few texts.
func quoted(texts []string) string {
	const most = 12
	pieces := lo.Map(lo.Compact(texts), func(text string, _ int) string { return fmt.Sprintf("%.30q", text) })
	if len(pieces) > most {
		pieces = append(pieces[:most], "...")
	}
	return strings.Join(pieces, ", ")
}
