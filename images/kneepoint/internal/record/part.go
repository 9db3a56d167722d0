package record

import (
	"time"

	"kneepoint/images/kneepoint/internal/spec"
)

// Counts sorts the requests of a measured window. Requests that were in flight
// and younger than the SLA when it ended are in none of the first four.
type Counts struct {
	// Due is every request that is judged, whether or not it was sent.
	Due int64 `json:"due"`
	// Late requests were answered after the SLA's latency.
	Late int64 `json:"late"`
	// Failed requests got a wrong status, a wrong body or a broken connection.
	Failed int64 `json:"failed"`
	// Unanswered requests had no reply and were older than the SLA, whether or not they were sent.
	Unanswered int64 `json:"unanswered"`
	// Unserved is the backlog at the end, of any age, beyond what a server that keeps up has in flight.
	Unserved int64 `json:"unserved"`
}

// Missed is the number of requests that count against the percentile.
func (c Counts) Missed() int64 { return c.Late + c.Failed + c.Unanswered }

// Pacing is the evidence on whether the generator kept its schedule.
type Pacing struct {
	// HeldBack counts missed requests for which the generator alone is to blame.
	HeldBack int64 `json:"held_back,omitempty"`
	// NoRoom counts those of HeldBack that waited for room under k6's limit on requests in flight.
	NoRoom int64 `json:"no_room,omitempty"`
	// Delayed counts requests sent more than DelayLimit after they were due.
	Delayed int64 `json:"delayed,omitempty"`
	// Burst is the most requests that were overdue at once.
	Burst int64 `json:"burst,omitempty"`
	// Unsent counts requests that the generator had not got to when the window ended.
	Unsent int64 `json:"unsent,omitempty"`
}

// Generator describes the program that offered the load, and how hard it worked.
type Generator struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	// Fork is giltene, dsb or kinvolk for wrk2.
	Fork    string `json:"fork,omitempty"`
	Threads int    `json:"threads,omitempty"`
	// Connections is absent where the generator opens as many as it needs.
	Connections int `json:"connections,omitempty"`
	// MostInFlight is k6's limit on one pod's requests in flight.
	MostInFlight int `json:"most_in_flight,omitempty"`
	// CPUCores is the mean number of cores used, and CPULimit the most that it could have used.
	CPUCores *float64 `json:"cpu_cores,omitempty"`
	CPULimit *float64 `json:"cpu_limit,omitempty"`
	// RunnableShare is the share of the time that wrk2's threads ran or waited for a CPU.
	RunnableShare *float64 `json:"runnable_share,omitempty"`
	// PausedShare is the share of a wrk2 run that its pod spent in pauses, beyond the DelayLimit of each.
	PausedShare *float64 `json:"paused_share,omitempty"`
	// ThrottledShare is the share of scheduler periods in which a CPU quota stopped it.
	ThrottledShare *float64 `json:"throttled_share,omitempty"`
}

// Part is what one load pod saw.
type Part struct {
	// Index runs from 0 to one less than the number of pods.
	Index     int       `json:"index"`
	Generator Generator `json:"generator"`
	// Client is set if the part was sent from outside the cluster.
	Client *Client `json:"client,omitempty"`
	// Spec is what was asked of the whole trial, so that a part in a file can be judged.
	Spec TrialSpec `json:"spec,omitzero"`
	// Rate is this pod's share of the trial's rate.
	Rate int `json:"rate"`
	// Start and End bound the measured window.
	Start time.Time `json:"start,omitzero"`
	End   time.Time `json:"end,omitzero"`
	// StartLagMS runs from the opening of the start barrier to Start. Unlike
	// Start, it compares between nodes whose clocks differ.
	StartLagMS float64 `json:"start_lag_ms,omitempty"`

	Counts
	Pacing
	// Errors counts the failed requests by kind, such as "status 500" or WrongBody.
	Errors map[string]int64 `json:"errors,omitempty"`
	// Replies counts the replies of any status that came in the window.
	Replies int64 `json:"replies"`
	// Histogram is the encoded Histogram of latencies.
	Histogram string `json:"histogram,omitempty"`
	// Requests has each request type's figures, where there are several, or one with its own SLA.
	Requests []RequestFigures `json:"requests,omitempty"`
	Timeline *Timeline        `json:"timeline,omitempty"`
	// Iteration is what the pod saw of a k6 script's.
	Iteration spec.Iteration `json:"iteration,omitzero"`
	// Aborted means that the pod stopped early because the trial could no longer pass.
	Aborted bool `json:"aborted,omitempty"`
	// IdleLatencyMS is how long a request took before any queue had built up.
	IdleLatencyMS *float64 `json:"idle_latency_ms,omitempty"`
	// Spinning means that the generator's CPU went on connections that the application had closed.
	Spinning bool `json:"spinning,omitempty"`

	// Problems make the trial invalid.
	Problems []string `json:"problems,omitempty"`
	// RanOut is what the generator ran out of, where that is one of the Problems.
	RanOut   []Resource `json:"ran_out,omitempty"`
	Warnings []string   `json:"warnings,omitempty"`
	// Log is what the generator printed. Beyond about 64 KiB, its middle is left out.
	Log string `json:"log,omitempty"`
}
