package record

import (
	"cmp"
	"fmt"
	"strconv"

	"kneepoint/images/kneepoint/internal/spec"
)

// Bound says how Knee.RPS relates to the true knee.
type Bound string

// The bounds.
const (
	// Exact means that trials passed below the knee and failed above it.
	Exact Bound = "exact"
	// AtLeast means that no failure limits the knee: it is RPS or more.
	AtLeast Bound = "at-least"
	// Below means that no pass supports the knee: it is under RPS, a rate that failed.
	Below Bound = "below"
)

// Iterations is the unit of a k6 script's knee.
const Iterations = "iterations"

// Knee is the outcome of a search. A figure that the trials don't support is nil.
type Knee struct {
	// RPS is the knee, or the limit on it when Bound is not Exact.
	RPS float64 `json:"rps"`
	// Unit is iterations where every rate counts a k6 script's, and absent for requests.
	Unit string `json:"unit,omitempty"`
	// Low and High are a confidence interval if Confidence is set, and otherwise a passing and a failing rate.
	Low    *float64      `json:"low"`
	High   *float64      `json:"high"`
	Bound  Bound         `json:"bound"`
	Method spec.Strategy `json:"method"`
	// Confidence is the probability that the knee lies from Low to High.
	Confidence *float64 `json:"confidence,omitempty"`
	// SafeRPS is the rate expected to pass nine trials in ten.
	SafeRPS *float64 `json:"safe_rps,omitempty"`
	// Noise is the trial-to-trial standard deviation of capacity, as a share of it.
	Noise *float64 `json:"noise,omitempty"`
	// LatencyMS and AchievedRPS are a sweep's aggregates at the knee.
	LatencyMS   *float64 `json:"latency_ms,omitempty"`
	AchievedRPS *float64 `json:"achieved_rps,omitempty"`
	// Trials counts the valid trials that the figures rest on.
	Trials int `json:"trials"`
	Noted
}

// Counted is what the knee's rates count.
func (k Knee) Counted() string { return cmp.Or(k.Unit, "requests") }

// String gives the knee in one line, with its bound or interval.
func (k Knee) String() string {
	rate := formatRate(k.RPS) + " " + k.Counted() + "/s"
	switch {
	case k.Bound == AtLeast:
		return "at least " + rate
	case k.Bound == Below:
		return "below " + rate
	case k.Low == nil || k.High == nil:
		return rate
	case k.Confidence != nil:
		return fmt.Sprintf("%s (%.0f%% interval %s to %s)", rate, *k.Confidence*100, formatRate(*k.Low), formatRate(*k.High))
	default:
		return fmt.Sprintf("%s (%s passed, %s failed; not a confidence interval)", rate, formatRate(*k.Low), formatRate(*k.High))
	}
}

func formatRate(rate float64) string { return strconv.FormatFloat(rate, 'f', -1, 64) }
