package spec

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"kneepoint/images/kneepoint/internal/spec/units"
)

// PodsToHold is the fewest load pods, with room for mostInFlight requests each, that can
// hold more than the SLA allows in flight at this rate. With them, a request waits only behind late ones.
func PodsToHold(rate, mostInFlight int, sla SLA) int {
	return int(float64(rate)*sla.LatencyMS/1000)/max(mostInFlight, 1) + 1
}

// LongestLatency is the most that a histogram holds, and so the highest SLA.
const LongestLatency = time.Hour

// SLA is what a trial has to meet.
type SLA struct {
	LatencyMS  float64 `json:"latency_ms"`
	Percentile float64 `json:"percentile"`
	// ErrorBudget is the share of requests that may fail or go unanswered.
	// Zero means the share that the percentile allows; NoErrors allows none.
	ErrorBudget float64 `json:"error_budget,omitempty"`
}

// NoErrors is the ErrorBudget that allows no failed or unanswered request in a trial of any size.
const NoErrors = 1e-15

// DefaultPercentile is taken for an SLA that names none.
const DefaultPercentile = 99

// DefaultSLA is the benchmark template's, and what a generator's report is judged by.
var DefaultSLA = SLA{LatencyMS: 2000, Percentile: DefaultPercentile}

// With returns s with the parts of given that aren't zero in place of its own.
func (s SLA) With(given SLA) SLA {
	return SLA{
		LatencyMS:   cmp.Or(given.LatencyMS, s.LatencyMS),
		Percentile:  cmp.Or(given.Percentile, s.Percentile),
		ErrorBudget: cmp.Or(given.ErrorBudget, s.ErrorBudget),
	}
}

// Validate lists everything that is wrong with the SLA.
func (s SLA) Validate() []error {
	var p Checks
	p.Require(s.LatencyMS > 0 && s.LatencyMS < float64(LongestLatency.Milliseconds()), "sla", "the latency must be above 0 and under an hour, not %g ms", s.LatencyMS)
	p.Require(s.Percentile > 0 && s.Percentile <= 100, "sla-percentile", "must be above 0 and at most 100, not %g", s.Percentile)
	p.Require(s.ErrorBudget >= 0 && s.ErrorBudget < 1, "error-budget", "must be a share under 100%%, not %g%%", 100*s.ErrorBudget)
	return p
}

// Latency is the limit as a duration.
func (s SLA) Latency() time.Duration {
	return time.Duration(math.Round(s.LatencyMS * float64(time.Millisecond)))
}

// Budget is the share of requests that may be late, failed or unanswered.
func (s SLA) Budget() float64 { return (100 - s.Percentile) / 100 }

// LossBudget is the share of requests that may be failed or unanswered.
func (s SLA) LossBudget() float64 {
	if s.ErrorBudget > 0 {
		return s.ErrorBudget
	}
	return s.Budget()
}

// Allowed is how many of due requests may be late, failed or unanswered.
func (s SLA) Allowed(due int64) int64 { return wholeShare(s.Budget(), due) }

// AllowedLost is how many of due requests may be failed or unanswered.
func (s SLA) AllowedLost(due int64) int64 { return wholeShare(s.LossBudget(), due) }

// MinSamples is the fewest requests from which the percentile is judged: half
// of those that it takes for one of them to lie above it.
func (s SLA) MinSamples() int64 {
	if s.Budget() <= 0 {
		return 50
	}
	return max(10, int64(math.Round(min(0.5/s.Budget(), 1e12))))
}

// TolerableOverload is the most HiddenOverload that needs no warning.
const TolerableOverload = 0.1

// HiddenOverload is the share by which a rate may exceed capacity and still pass, as a queue may grow all through
// a trial and stay inside the limit.
func (s SLA) HiddenOverload(durationS float64) float64 { return s.LatencyMS / 1000 / durationS }

// ParseErrorBudget reads a share, of which 0 is NoErrors.
func ParseErrorBudget(text string) (float64, error) {
	share, err := units.ParseShare(text)
	return max(share, NoErrors), err
}

// String reads like "p99 within 2s".
func (s SLA) String() string { return fmt.Sprintf("p%g within %s", s.Percentile, s.Latency()) }

// wholeShare rounds down, but not by the last bit of a float: 0.1% of 1,000 is 1.
func wholeShare(share float64, count int64) int64 {
	return int64(math.Floor(share*float64(count) + 1e-6))
}
