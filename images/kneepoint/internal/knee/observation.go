package knee

import (
	"cmp"
	"fmt"
	"math"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// Tolerance is the share by which a figure may exceed its limit and still equal it.
// A geometric mean goes through logarithms, so that of 2000 and 2000 is not exactly 2000.
const Tolerance = 1e-9

// ServedShare is how much of its rate a trial must achieve. The rest allows for a generator's start and end.
const ServedShare = 0.95

// Observation is what a search needs to know of a finished trial.
type Observation struct {
	Rate int `json:"rate"`
	// DurationS is the planned length, even if the trial was aborted.
	DurationS int            `json:"duration_s"`
	Verdict   record.Verdict `json:"verdict"`
	// Phase is empty only in a user's own history, where it is derived from the trials before this one.
	Phase record.Phase `json:"phase,omitempty"`
	// Lane counts from 1, and is 0 where there is only one.
	Lane int `json:"lane,omitempty"`
	// LatencyMS is the latency at the SLA's percentile. The other strategies go by Verdict; a sweep also uses this and the fields below.
	LatencyMS   *float64 `json:"latency_ms,omitempty"`
	AchievedRPS *float64 `json:"achieved_rps,omitempty"`
	// Lost is set when the failed and unanswered requests alone are over the SLA's budget.
	Lost bool `json:"lost,omitempty"`
}

func (t Observation) validate() error {
	switch {
	case t.Verdict != record.Pass && t.Verdict != record.Fail && t.Verdict != record.Invalid:
		return fmt.Errorf("unknown verdict %q: use pass, fail or invalid", t.Verdict)
	case t.Phase != "" && t.Phase != record.Probe && t.Phase != record.Deciding:
		return fmt.Errorf("unknown phase %q: use probe or deciding", t.Phase)
	case t.Rate < 1 || t.Rate > spec.RateLimit:
		return fmt.Errorf("the rate must be from 1 to %d, not %d", spec.RateLimit, t.Rate)
	case t.Lane < 0 || t.Lane > spec.LaneLimit:
		return fmt.Errorf("the lane must be from 1 to %d, not %d", spec.LaneLimit, t.Lane)
	case t.DurationS < 0:
		return fmt.Errorf("the duration %d s is negative", t.DurationS)
	case t.LatencyMS != nil && (!finite(*t.LatencyMS) || *t.LatencyMS < 0):
		return fmt.Errorf("%v ms is not a latency", *t.LatencyMS)
	case t.AchievedRPS != nil && (!finite(*t.AchievedRPS) || *t.AchievedRPS < 0):
		return fmt.Errorf("%v requests/s is not a throughput", *t.AchievedRPS)
	}
	return nil
}

func validOnly(trials []Observation) []Observation {
	return lo.Filter(trials, func(t Observation, _ int) bool { return t.Verdict != record.Invalid })
}

func withVerdict(trials []Observation, verdict record.Verdict) []Observation {
	return lo.Filter(trials, func(t Observation, _ int) bool { return t.Verdict == verdict })
}

func finite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }

// FellShort reports that the trial achieved well short of its rate. A generator that drops what it can't send
// measures a fine latency on the rest. Requests that were queued at the end, for the trial's latency, are no shortfall.
func (t Observation) FellShort() bool {
	needed := ServedShare
	if t.LatencyMS != nil && t.DurationS > 0 {
		needed -= *t.LatencyMS / 1000 / float64(t.DurationS)
	}
	return t.AchievedRPS != nil && *t.AchievedRPS*(1+Tolerance) < needed*float64(t.Rate)
}

// Checked fails a trial that is called a pass although it was too slow, lost too many requests or wasn't served.
// A failure always stands.
func (t Observation) Checked(sla spec.SLA) Observation {
	if t.Verdict == record.Pass && (t.Lost || t.FellShort() || Over(t.LatencyMS, sla)) {
		t.Verdict = record.Fail
	}
	return t
}

// Over reports that there are both a latency and a limit, and that the latency is above the limit.
func Over(latencyMS *float64, sla spec.SLA) bool {
	return latencyMS != nil && sla.LatencyMS > 0 && *latencyMS > sla.LatencyMS*(1+Tolerance)
}

// TooManyLost reports that a share of failed and unanswered requests breaks the SLA.
// They count against the percentile too, however wide the error budget is.
func TooManyLost(share float64, sla spec.SLA) bool {
	sla.Percentile = cmp.Or(sla.Percentile, spec.DefaultPercentile)
	return share > min(sla.LossBudget(), sla.Budget())*(1+Tolerance)
}

// noteErrorFloor warns against reading errors that don't go away at a lower rate as a lack of capacity.
func noteErrorFloor(k *record.Knee, trials []Observation, sla spec.SLA) {
	lost, quick, lowest := map[int]bool{}, map[int]bool{}, spec.RateLimit
	for _, t := range trials {
		if t.Verdict != record.Invalid {
			lost[t.Rate] = lost[t.Rate] || t.Lost
			quick[t.Rate] = quick[t.Rate] || (t.LatencyMS != nil && !Over(t.LatencyMS, sla))
			lowest = min(lowest, t.Rate)
		}
	}
	for _, tooMany := range lost {
		if !tooMany {
			return
		}
	}
	if k.Bound == record.Below && len(lost) > 1 && quick[lowest] {
		k.Notef(record.NoteErrorFloor, "There are too many errors at every rate, even at the lowest, where replies were quick. "+
			"That is no sign of saturation: look for a fault in the service or the test that doesn't depend on load.")
	}
}
