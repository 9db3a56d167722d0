package record

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"kneepoint/images/kneepoint/internal/spec"
)

// Verdict is the result of a trial.
type Verdict string

// The verdicts.
const (
	Pass Verdict = "pass"
	// Fail means that the application missed the SLA.
	Fail Verdict = "fail"
	// Invalid means that the trial says nothing about the application.
	Invalid Verdict = "invalid"
)

// TrialSpec is what was asked of a trial.
type TrialSpec struct {
	// Rate is the total over all pods.
	Rate      int      `json:"rate"`
	DurationS float64  `json:"duration_s"`
	Pods      int      `json:"pods"`
	SLA       spec.SLA `json:"sla"`
	// Probe marks a short trial that also fails if it leaves a backlog.
	Probe bool `json:"probe,omitempty"`
}

// Outcome is a judged trial. Unless it is invalid, it passed exactly when it is not Broken,
// Missed() <= Allowed, Failed+Unanswered <= AllowedLost, no type is OverOwnSLA and, for a probe,
// Unserved <= Allowed. Figures that were not measured are nil.
type Outcome struct {
	Verdict Verdict  `json:"verdict"`
	Reasons []string `json:"reasons"`
	// ReasonCodes has the code of each reason.
	ReasonCodes []Code    `json:"reason_codes,omitempty"`
	Warnings    []string  `json:"warnings,omitempty"`
	Spec        TrialSpec `json:"spec"`
	// RanOut is what the generator ran out of, where that made the trial invalid.
	RanOut []Resource `json:"ran_out,omitempty"`

	Start      time.Time `json:"start,omitzero"`
	End        time.Time `json:"end,omitzero"`
	OfferedRPS float64   `json:"offered_rps"`
	// AchievedRPS counts replies of any status.
	AchievedRPS *float64 `json:"achieved_rps"`
	Aborted     bool     `json:"aborted,omitempty"`

	Counts
	Pacing
	// Errors counts the failed requests by kind, such as "status 500" or WrongBody.
	Errors      map[string]int64 `json:"errors,omitempty"`
	Allowed     int64            `json:"allowed"`
	AllowedLost int64            `json:"allowed_lost"`
	// Lost means that failed and unanswered requests exceed the error budget,
	// so that the percentiles, which hold replies only, flatter the application.
	Lost bool `json:"lost"`
	// Broken means that the application crashed or lost data at this rate, and did so again when the trial was repeated.
	Broken bool `json:"broken,omitempty"`

	P50MS           *float64 `json:"p50_ms"`
	P90MS           *float64 `json:"p90_ms"`
	P99MS           *float64 `json:"p99_ms"`
	P999MS          *float64 `json:"p999_ms"`
	MaxMS           *float64 `json:"max_ms"`
	MeanMS          *float64 `json:"mean_ms"`
	StdDevMS        *float64 `json:"stddev_ms"`
	SLAPercentileMS *float64 `json:"sla_percentile_ms"`
	// Histogram is the encoded Histogram of all pods' latencies.
	Histogram string `json:"histogram,omitempty"`

	// Requests has each request type's figures, where there are several, or one with its own SLA.
	Requests []RequestFigures `json:"requests,omitempty"`
	Timeline *Timeline        `json:"timeline,omitempty"`

	// Generator describes the busiest pod's.
	Generator Generator `json:"generator"`
	// Clients sent the load, with load-from=outside.
	Clients []Client `json:"clients,omitempty"`
}

// Summary is the outcome in one line.
func (o Outcome) Summary() string {
	line := fmt.Sprintf("%s: offered %g/s", o.Verdict, o.OfferedRPS)
	if o.AchievedRPS != nil {
		line += fmt.Sprintf(", achieved %.1f/s", *o.AchievedRPS)
	}
	if o.SLAPercentileMS != nil {
		line += fmt.Sprintf(", p%g %.2f ms", o.Spec.SLA.Percentile, *o.SLAPercentileMS)
	}
	if len(o.Reasons) > 0 {
		line += "; " + strings.Join(o.Reasons, "; ")
	}
	return line
}

// AppendNew appends the items that the list lacks.
func AppendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Overrule sets a verdict, and drops the reasons for another.
func (o *Outcome) Overrule(verdict Verdict) {
	o.Verdict, o.Reasons, o.ReasonCodes = verdict, []string{}, nil
}

// Because adds reasons of one code to the verdict, each once.
func (o *Outcome) Because(code Code, reasons ...string) {
	for _, reason := range reasons {
		if !slices.Contains(o.Reasons, reason) {
			o.Reasons, o.ReasonCodes = append(o.Reasons, reason), append(o.ReasonCodes, code)
		}
	}
}

// Invalidate overrules the verdict, if there are reasons to.
func (o *Outcome) Invalidate(code Code, reasons ...string) {
	if len(reasons) > 0 && o.Verdict != Invalid {
		o.Overrule(Invalid)
	}
	o.Because(code, reasons...)
}
