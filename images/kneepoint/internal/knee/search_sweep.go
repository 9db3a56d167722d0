package knee

import (
	"maps"
	"slices"

	"github.com/samber/lo"
	"gonum.org/v1/gonum/stat"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// Point is one rate of a sweep, with its repeats combined.
type Point struct {
	Rate    int `json:"rate"`
	Valid   int `json:"valid"`
	Invalid int `json:"invalid"`
	// Missed counts the valid trials that failed.
	Missed int `json:"missed"`
	// Lost counts those whose latency can't be taken at its word: they have none, lost too many requests,
	// weren't served, or failed although it is inside the SLA.
	Lost int `json:"lost"`
	// LatencyMS is the aggregate over the valid trials, and nil unless they all have a latency.
	LatencyMS *float64 `json:"latency_ms"`
	// AchievedRPS is the geometric mean over the valid trials, and nil unless they all have one.
	AchievedRPS *float64 `json:"achieved_rps"`
	// Verdict is Invalid if no trial was valid. It is Pass if none is lost, at most half missed and LatencyMS is within the SLA.
	Verdict record.Verdict `json:"verdict"`

	fellShort int
}

// Points combines trials by rate, in rising order, under the SLA and Aggregate of config.
// Invalid trials are left out. If config has no SLA, a rate passes only if all its trials did.
func Points(config spec.Search, trials []Observation) []Point {
	byRate := lo.GroupBy(trials, func(t Observation) int { return t.Rate })
	var points []Point
	for _, rate := range slices.Sorted(maps.Keys(byRate)) {
		points = append(points, combine(config, byRate[rate]))
	}
	return points
}

func combine(config spec.Search, repeats []Observation) Point {
	point := Point{Rate: repeats[0].Rate, Verdict: record.Invalid}
	var latencies, throughputs []float64
	for _, t := range repeats {
		if t.Verdict == record.Invalid {
			point.Invalid++
			continue
		}
		point.Valid++
		failed := t.Checked(config.SLA).Verdict == record.Fail
		if failed {
			point.Missed++
		}
		if t.FellShort() {
			point.fellShort++
		}
		if t.Lost || t.FellShort() || (config.SLA.LatencyMS > 0 && (t.LatencyMS == nil || (failed && !Over(t.LatencyMS, config.SLA)))) {
			point.Lost++
		}
		if t.LatencyMS != nil {
			latencies = append(latencies, *t.LatencyMS)
		}
		if t.AchievedRPS != nil {
			throughputs = append(throughputs, *t.AchievedRPS)
		}
	}
	if point.Valid == 0 {
		return point
	}
	if len(throughputs) == point.Valid {
		point.AchievedRPS = new(geomean(throughputs))
	}
	if len(latencies) == point.Valid {
		point.LatencyMS = new(geomean(latencies))
		if config.Aggregate == spec.Worst {
			point.LatencyMS = new(slices.Max(latencies))
		}
	}
	passed := point.Missed == 0
	if config.SLA.LatencyMS > 0 {
		passed = point.Lost == 0 && 2*point.Missed <= point.Valid && !Over(point.LatencyMS, config.SLA)
	}
	point.Verdict = record.Fail
	if passed {
		point.Verdict = record.Pass
	}
	return point
}

// geomean is exact when all values are equal.
func geomean(values []float64) float64 {
	return min(max(stat.GeometricMean(values, nil), slices.Min(values)), slices.Max(values))
}

type sweep struct {
	config spec.Search
	trials []Observation
	rounds int
	// invalidRuns counts the rounds in which a rate was invalid, since its last valid trial.
	invalidRuns map[int]int
}

func newSweep(config spec.Search) *sweep {
	return &sweep{config: config, invalidRuns: map[int]int{}}
}

func (s *sweep) add(round []Observation) {
	s.rounds++
	s.trials = append(s.trials, round...)
	for _, t := range lo.UniqBy(round, func(t Observation) int { return t.Rate }) {
		s.invalidRuns[t.Rate]++
	}
	for _, t := range validOnly(round) {
		delete(s.invalidRuns, t.Rate)
	}
}

// next takes an unfinished rate for a failure, so that no lane runs a rate that StopAfterFailures may yet rule out.
func (s *sweep) next() Step {
	points := lo.KeyBy(Points(s.config, s.trials), func(p Point) int { return p.Rate })
	highestValid := lo.Max(lo.Map(validOnly(s.trials), func(t Observation, _ int) int { return t.Rate }))
	var rates []int
	failing, lanes := 0, s.config.LaneCount()
	for _, rate := range s.config.OfferedRates() {
		point := points[rate]
		unfinished := point.Valid < s.config.Repeats && s.invalidRuns[rate] <= s.config.MaxInvalid
		if unfinished {
			rates = append(rates, slices.Repeat([]int{rate}, min(s.config.Repeats-point.Valid, lanes-len(rates)))...)
		}
		// A generator that can't offer this rate can't offer the higher ones either.
		if len(rates) == lanes || (point.Verdict == record.Invalid && (!unfinished || rate > highestValid)) {
			break
		}
		failing++
		if point.Verdict == record.Pass && !unfinished {
			failing = 0
		} else if failing == s.config.StopAfterFailures {
			break
		}
	}
	return newStep(s.config, record.Deciding, rates, s.rounds)
}

func (s *sweep) lanes() laneComparison { return compareLanes(validOnly(s.trials)) }

func (s *sweep) knee() (record.Knee, error) {
	points := Points(s.config, s.trials)
	var best Point
	var lowestFail, failAbove, highestPass, valid int
	for _, point := range points {
		valid += point.Valid
		switch point.Verdict {
		case record.Pass:
			highestPass = point.Rate
			if lowestFail == 0 || s.config.Rule == spec.HighestPass {
				best, failAbove = point, 0
			}
		case record.Fail:
			if lowestFail == 0 {
				lowestFail = point.Rate
			}
			if failAbove == 0 {
				failAbove = point.Rate
			}
		}
	}
	if valid == 0 {
		return record.Knee{}, ErrNoValidTrial
	}
	knee := between(best.Rate, failAbove)
	knee.Method, knee.Trials, knee.LatencyMS, knee.AchievedRPS = spec.Sweep, valid, best.LatencyMS, best.AchievedRPS
	if lowestFail != 0 && lowestFail < highestPass {
		knee.Notef(record.NoteSearch, "%d/s failed although %d passed, so first-break and highest-pass disagree.", lowestFail, highestPass)
	}
	for _, point := range points {
		if point.Rate == failAbove {
			s.explainFailure(&knee, point)
		}
		switch {
		case point.Valid == 0:
			knee.Notef(record.NoteSearch, "No trial at %d/s was valid, so that rate is left out.", point.Rate)
		case point.Valid < s.config.Repeats:
			knee.Notef(record.NoteSearch, "Only %d of %d repeats at %d/s gave a valid trial.", point.Valid, s.config.Repeats, point.Rate)
		}
	}
	if knee.Bound == record.AtLeast && len(s.config.OfferedRates()) < len(s.config.Rates) {
		knee.Notef(record.NoteSearch, "Rates above the maximum of %d/s were not offered.", s.config.MaxRPS)
	}
	s.lanes().noteIncluded(&knee)
	return knee, nil
}

// explainFailure says why a rate failed, if its latency doesn't show it.
func (s *sweep) explainFailure(knee *record.Knee, point Point) {
	const quick = "%d/s fails although its latency is inside the SLA: %d of its %d trial(s) "
	switch {
	case s.config.SLA.LatencyMS == 0 || point.LatencyMS == nil || Over(point.LatencyMS, s.config.SLA):
	case point.fellShort > 0:
		knee.Notef(record.NoteSearch, quick+"achieved under %g%% of it. Either the service or the generator could not keep up.",
			point.Rate, point.fellShort, point.Valid, 100*ServedShare)
	case point.Lost > 0:
		knee.Notef(record.NoteSearch, quick+"had too many errors or were marked as failed.", point.Rate, point.Lost, point.Valid)
	default:
		knee.Notef(record.NoteSearch, quick+"missed the limit, which the geometric mean hides.", point.Rate, point.Missed, point.Valid)
	}
}
