package intake

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// rowJudge judges the rows of a spreadsheet: by their latency if there is an SLA, and else by their own verdicts.
// Either way a row fails if it had too many errors or wasn't served.
type rowJudge struct {
	*trialSheet
	// looser means that the rows were counted under a stricter SLA than this one.
	looser bool
	// slowestPass is the highest latency of a row that the file calls a pass.
	slowestPass float64
}

// checkSLA refuses an SLA, or the lack of one, under which the rows can't be judged.
func (s *trialSheet) checkSLA() error {
	switch {
	case s.sla.LatencyMS > 0 && !s.Columns.Has(latencyColumn):
		return fmt.Errorf("--sla needs a column named p%g_ms, or --column p99=HEADING: without --sla, the file's verdicts are used", s.sla.Percentile)
	case s.sla.LatencyMS > 0:
		return errors.Join(s.sla.Validate()...)
	case !s.Columns.Has(verdictColumn):
		return errors.New("the file has no verdict column, so give the latency limit, as in --sla 2s")
	case s.options.Aggregate == spec.Geomean, s.options.SLA != spec.SLA{}:
		return errors.New("--aggregate geomean, --percentile and --error-budget need the latency limit too, as in --sla 2s")
	}
	return nil
}

func (j rowJudge) judgeAll(rows []trialRow) (evidence, error) {
	e := evidence{config: j.config(rows)}
	for _, r := range rows {
		if r.verdict == record.Pass && r.phase != record.Probe {
			j.slowestPass = max(j.slowestPass, lo.FromPtr(r.latencyMS))
		}
	}
	j.looser = slices.ContainsFunc(rows, func(r trialRow) bool {
		return j.sla.LatencyMS > 0 && r.verdict == record.Fail && r.latencyMS != nil && !knee.Over(r.latencyMS, j.sla) && j.wasLate(r)
	})
	j.achievedFromCounts(rows, &e)
	changed, stood := 0, 0
	for _, r := range rows {
		t, undecided, err := j.judge(r)
		if err != nil {
			return evidence{}, fmt.Errorf("line %d: %w", r.row.Line, err)
		}
		switch {
		case undecided:
			e.leaveUndecided(fmt.Sprintf("line %d: the trial was aborted or had requests waiting, too early to tell whether it meets %s", r.row.Line, j.sla.Latency()))
			changed++
		case r.verdict != "" && t.Verdict != r.verdict:
			changed++
		case r.verdict == record.Fail && r.late == nil && j.sla.LatencyMS > 0 && t.LatencyMS != nil && !knee.Over(t.LatencyMS, j.sla):
			stood++
		}
		e.trials = append(e.trials, t)
	}
	if changed > 0 {
		e.note("%d row(s) get another verdict than the file gives them, from their latency, errors or achieved rate.", changed)
		e.withoutProbes = true
	}
	if stood > 0 {
		e.note("%d row(s) inside the latency limit are marked as failed, and that stands. To judge them by their figures, give --ignore %.40q.",
			stood, j.Columns[verdictColumn].Heading)
	}
	if j.sla.LatencyMS == 0 && j.options.strategy(e.config.Strategy) == spec.Sweep {
		e.note("With no --sla the file's verdicts are used, and a rate passes only if all its valid trials did.")
	}
	// The file doesn't say which percentile its sla_percentile_ms is.
	if j.Columns[latencyColumn].Stem == "slapercentile" {
		e.config.SLA.Percentile = 0
	}
	return e, nil
}

// achievedFromCounts gives the rows an achieved rate if the file has none, but has counts of requests.
// Those must fit the offered rate in some row, or they count something else.
func (j rowJudge) achievedFromCounts(rows []trialRow, e *evidence) {
	counts := j.Columns[dueColumn]
	if j.Columns.Has(achievedColumn) || counts.Name == string(dueColumn) {
		return
	}
	var implied *float64
	fits := func(r trialRow) bool {
		return math.Abs(lo.FromPtr(r.countedRPS(r.durationS))/float64(r.rate)-1) <= 1-knee.ServedShare
	}
	if slices.ContainsFunc(rows, fits) {
		e.note("The achieved rate is %.40q divided by the duration.", counts.Heading)
	} else if implied = impliedDuration(rows); implied != nil {
		e.note("The achieved rate is %.40q divided by %.3g s, the length that the two lowest rates imply.", counts.Heading, *implied)
	} else {
		return
	}
	for i, r := range rows {
		rows[i].achievedRPS = r.countedRPS(cmp.Or(implied, r.durationS))
	}
}

// impliedDuration is for rows with no duration. If the counts of the two lowest rates are in proportion to them,
// the trials were of one length. Otherwise it is nil.
func impliedDuration(rows []trialRow) *float64 {
	counted := slices.DeleteFunc(slices.Clone(rows), func(r trialRow) bool { return lo.FromPtr(r.due) == 0 || r.durationS != nil })
	slices.SortStableFunc(counted, func(a, b trialRow) int { return a.rate - b.rate })
	counted = slices.CompactFunc(counted, func(a, b trialRow) bool { return a.rate == b.rate })
	if len(counted) < 2 || *counted[0].due == *counted[1].due {
		return nil
	}
	first, second := *counted[0].due/float64(counted[0].rate), *counted[1].due/float64(counted[1].rate)
	if math.Abs(second/first-1) > 1-knee.ServedShare {
		return nil
	}
	return new(min(first, second))
}

func (r trialRow) countedRPS(durationS *float64) *float64 {
	if r.due == nil || durationS == nil {
		return nil
	}
	return new(*r.due / *durationS)
}

// config describes the search that the rows came from. Only the adaptive one has probes.
func (j rowJudge) config(rows []trialRow) spec.Search {
	config := spec.Search{Strategy: spec.Sweep, MaxInvalid: spec.DefaultMaxInvalid, DurationS: 1}
	if j.sla.LatencyMS > 0 {
		config.SLA = j.sla
	} else {
		config.Aggregate = spec.Worst
	}
	valid := 0
	for _, r := range rows {
		config.DurationS = max(config.DurationS, wholeSeconds(r.durationS))
		if r.phase == record.Probe {
			config.Strategy = spec.Adaptive
		} else if r.verdict != record.Invalid {
			valid++
		}
	}
	config.DecidingTrials = min(max(valid, spec.MinDecidingTrials), spec.TrialLimit)
	return config
}

// judge gives a row's verdict. If undecided, the row can't answer this SLA.
func (j rowJudge) judge(r trialRow) (t knee.Observation, undecided bool, err error) {
	t = knee.Observation{
		Rate: r.rate, DurationS: wholeSeconds(r.durationS), Verdict: r.verdict, Phase: cmp.Or(r.phase, record.Deciding),
		Lane: r.lane, LatencyMS: r.latencyMS, AchievedRPS: r.achievedRPS,
	}
	// wrk2 prints a latency of zero when nothing was answered.
	measured := lo.FromPtr(r.latencyMS) > 0
	if !measured || r.aborted {
		t.LatencyMS = nil
	}
	// A verdict beside a count of the late is Kneepoint's own, which has weighed everything under the run's SLA.
	counted := r.late != nil && r.verdict != ""
	if r.verdict == record.Invalid || (r.verdict != "" && r.phase == record.Probe) || (counted && (j.sla.LatencyMS == 0 || !measured)) {
		return t, counted && j.looser && r.verdict == record.Fail && r.phase != record.Probe, nil
	}
	lost, doubt := j.lost(r)
	t.Lost = knee.TooManyLost(lost, j.sla)
	if counted {
		t, undecided = j.judgeCounted(r, t)
		return t, undecided, nil
	}

	t.Verdict = cmp.Or(r.verdict, record.Pass)
	switch t = t.Checked(j.sla); {
	case r.verdict == "" && j.sla.LatencyMS == 0:
		return t, false, errors.New("the verdict is empty: fill it in, or give --sla")
	case knee.Over(r.latencyMS, j.sla):
		t.Verdict = record.Fail
	case t.Verdict == record.Fail:
	case !measured && j.sla.LatencyMS > 0:
		return t, false, fmt.Errorf("column %.40q has no latency: fill it in, remove the row, or mark it fail or invalid in a verdict column",
			j.Columns[latencyColumn].Heading)
	default:
		return t, r.aborted, doubt
	}
	return t, false, nil
}

// judgeCounted judges a row of trials.csv again. Its counts tell whether it failed for lateness, which another SLA may forgive.
func (j rowJudge) judgeCounted(r trialRow, t knee.Observation) (_ knee.Observation, undecided bool) {
	slow := knee.Over(r.latencyMS, j.sla)
	// The file's verdict knows of budgets and causes that its columns don't show.
	if j.options.SLA.ErrorBudget == 0 && (r.judgedLatencyMS == nil || *r.judgedLatencyMS == *r.latencyMS) {
		t.Lost = r.verdict == record.Fail && (t.Lost || !j.wasLate(r))
	}
	t.Verdict = record.Pass
	if slow || t.Lost {
		t.Verdict = record.Fail
	}
	// Requests that were late, or only waiting when the trial ended, might have met a looser limit.
	var failed float64
	waiting := false
	for i, l := range j.losses {
		part, _ := j.shareOf(i, r) // A count that can't be weighed shows nothing.
		if l.class == unsent {
			waiting = waiting || part > 0
		} else {
			failed += part
		}
	}
	mayPass := j.looser && !knee.TooManyLost(failed, j.sla) && (r.aborted || (t.Lost && !slow && (waiting || *r.late > 0)))
	return t, mayPass || (r.aborted && t.Verdict == record.Pass)
}

// wasLate reports that a failed row's late requests alone explain its verdict.
// The run's percentile may have been higher than this one, and have allowed fewer.
func (j rowJudge) wasLate(r trialRow) bool {
	lost, _ := j.lost(r) // A count that can't be weighed shows nothing.
	return lo.FromPtr(r.late) > j.sla.Budget()*lo.FromPtr(r.due) || (lo.FromPtr(r.late) > 0 && lost == 0 && lo.FromPtr(r.latencyMS) > j.slowestPass)
}

func wholeSeconds(durationS *float64) int {
	return int(math.Round(min(lo.FromPtr(durationS), math.MaxInt32)))
}
