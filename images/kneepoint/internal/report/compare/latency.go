package compare

import (
	"fmt"
	"math"
	"slices"

	"github.com/samber/lo"
	"gonum.org/v1/gonum/stat"

	"kneepoint/images/kneepoint/internal/intake/systemsheet"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
)

// Latency combines each figure over some full-length trials. A CSV row has only P99MS.
type Latency struct {
	Rate     int      `json:"rate,omitempty"`
	Trials   int      `json:"trials,omitempty"`
	P50MS    *float64 `json:"p50_ms"`
	P90MS    *float64 `json:"p90_ms"`
	P99MS    *float64 `json:"p99_ms"`
	P999MS   *float64 `json:"p999_ms"`
	MeanMS   *float64 `json:"mean_ms"`
	StdDevMS *float64 `json:"stddev_ms"`
	// P99Range is the doubt about P99MS, where the trials show its scatter.
	P99Range knee.Range `json:"p99_range,omitzero"`
	// BestP99MS and WorstP99MS are single trials'.
	BestP99MS  *float64 `json:"best_p99_ms,omitempty"`
	WorstP99MS *float64 `json:"worst_p99_ms,omitempty"`
}

// figure is one of a trial's latencies.
type figure = func(record.Trial) *float64

func p99(t record.Trial) *float64 { return t.P99MS }

func latencyOf(trials []record.Trial, rate int, combine func([]record.Trial, figure) *float64) *Latency {
	each := record.Measured(trials, p99)
	if len(each) == 0 {
		return nil
	}
	return &Latency{
		Rate: rate, Trials: len(trials),
		P50MS:    combine(trials, func(t record.Trial) *float64 { return t.P50MS }),
		P90MS:    combine(trials, func(t record.Trial) *float64 { return t.P90MS }),
		P999MS:   combine(trials, func(t record.Trial) *float64 { return t.P999MS }),
		MeanMS:   combine(trials, func(t record.Trial) *float64 { return t.MeanMS }),
		StdDevMS: combine(trials, func(t record.Trial) *float64 { return t.StdDevMS }),
		P99MS:    combine(trials, p99), BestP99MS: new(slices.Min(each)), WorstP99MS: new(slices.Max(each)),
	}
}

func latencyAtKnee(run record.Result) *Latency {
	latency := latencyOf(knee.LatencyTrials(run), int(math.Round(run.Knee.RPS)), knee.MedianLatency)
	if latency == nil {
		return nil
	}
	if run.Knee.LatencyMS != nil && run.Plan.Load.SLA.Percentile == 99 {
		latency.P99MS = run.Knee.LatencyMS
	}
	scatter := knee.Range{Low: latency.BestP99MS, High: latency.WorstP99MS}
	if latency.Trials > 1 && latency.P99MS != nil && scatter.Holds(*latency.P99MS) {
		latency.P99Range = scatter
	}
	return latency
}

// latencyAt returns nil unless the percentiles of every trial of the rate can be believed: leaving out the others would flatter.
func (s System) latencyAt(rate int) *Latency {
	trials := s.trialsAt(rate)
	if len(trials) == 0 || slices.ContainsFunc(trials, func(t record.Trial) bool { return !believable(t) }) {
		return nil
	}
	latency := latencyOf(trials, rate, geometricMean)
	// An adaptive search seldom repeats a rate, but its other trials near the knee show how far one trial can stray.
	alike := trials
	if near := knee.LatencyTrials(*s.saved); len(trials) == 1 && slices.ContainsFunc(near, func(t record.Trial) bool { return t.Rate == rate }) {
		alike = near
	}
	logs := lo.Map(record.Measured(alike, p99), func(ms float64, _ int) float64 { return math.Log(max(ms, systemsheet.Smallest)) })
	if len(logs) > 1 {
		factor := knee.Margin(stat.StdDev(logs, nil)/math.Sqrt(float64(len(trials))), float64(len(logs)-1))
		latency.P99Range = knee.Interval(new(*latency.P99MS/factor), new(*latency.P99MS*factor))
	}
	return latency
}

// geometricMean is nil unless every trial has the figure.
func geometricMean(trials []record.Trial, of figure) *float64 {
	switch values := record.Measured(trials, of); {
	case len(values) < len(trials) || slices.Min(values) < 0:
		return nil
	case len(values) == 1:
		return &values[0]
	default:
		return new(stat.GeometricMean(values, nil))
	}
}

// believable is false for a trial whose percentiles leave out much of what was due.
func believable(t record.Trial) bool {
	return t.Verdict != record.Invalid && !t.Aborted && !t.Lost && t.P99MS != nil && *t.P99MS > 0
}

// trialsAt returns a run's valid full-length trials of one rate. A probe is too short for its p99 to be a result.
func (s System) trialsAt(rate int) []record.Trial {
	return record.Where(s.saved.Trials, func(t record.Trial) bool {
		return t.Rate == rate && t.Verdict != record.Invalid && t.Phase != record.Probe
	})
}

// findCommonRate sets each run's latency at the wanted rate, or else at the highest at which all of them always passed.
// It never interpolates, as p99 can grow a hundredfold between two rates.
func (c *Comparison) findCommonRate(wanted int) error {
	runs := c.runs()
	if wanted == 0 {
		// A run in which nothing passed would leave the others with no common rate.
		runs = slices.DeleteFunc(runs, func(s *System) bool { return len(knee.Lightest(*s.saved)) == 0 })
	}
	switch {
	case len(runs) == 0 && wanted > 0:
		return fmt.Errorf("--at-rate needs the trials of a result.json, as a CSV row has no latency at %d/s", wanted)
	case len(runs) == 0 || (len(runs) == 1 && wanted == 0):
		return nil
	}
	if wanted == 0 {
		wanted = highestSharedPass(runs)
	}
	switch {
	case wanted == 0:
		c.note("No rate has passing full-length trials in every run, so latencies are not compared. Sweeps of the same rates share some.")
		return nil
	case !slices.ContainsFunc(runs, func(s *System) bool { return len(s.trialsAt(wanted)) > 0 }):
		return fmt.Errorf("--at-rate: the runs have no full-length trials of %d/s to compare: %s offered %v", wanted, runs[0].Name, ratesOf(runs[0].saved.Trials))
	}
	c.CommonRate = &wanted
	for _, s := range runs {
		if s.AtCommonRate = s.latencyAt(wanted); s.AtCommonRate == nil {
			s.note("It has no p99 at %d/s: its full-length trials there were not run, were cut short, or lost requests.", wanted)
		}
	}
	return nil
}

func highestSharedPass(runs []*System) int {
	failed := func(t record.Trial) bool { return t.Verdict != record.Pass }
	for _, rate := range slices.Backward(ratesOf(runs[0].saved.Trials)) {
		if !slices.ContainsFunc(runs, func(s *System) bool { return s.latencyAt(rate) == nil || slices.ContainsFunc(s.trialsAt(rate), failed) }) {
			return rate
		}
	}
	return 0
}

// ratesOf returns the rates of the full-length trials.
func ratesOf(trials []record.Trial) (rates []int) {
	for _, t := range trials {
		if t.Phase != record.Probe {
			rates = append(rates, t.Rate)
		}
	}
	slices.Sort(rates)
	return slices.Compact(rates)
}
