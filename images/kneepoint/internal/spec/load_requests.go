package spec

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/load"
)

// The workloads of a user's own application.
const (
	RequestList = "request-list"
	K6Script    = "k6-script"
	LuaScript   = "lua-script"
)

// MaxRequestTypes keeps a trial's record, and the number of wrk2's processes, small.
const MaxRequestTypes = 20

// RequestType is one kind of request in a mix.
type RequestType struct {
	Name string `json:"name"`
	// Weight is zero for a k6 script, which mixes its requests itself.
	Weight float64 `json:"weight,omitempty"`
	// LatencyMS, if set, is the type's own SLA, at the run's percentile.
	LatencyMS float64 `json:"latency_ms,omitempty"`
}

// Iteration describes a k6 script's iterations on the idle application.
type Iteration struct {
	// LengthS is the longest that one took, its sleeps included, and Requests the most that one sent.
	// MeanS is at least their mean length.
	LengthS  float64 `json:"length_s"`
	MeanS    float64 `json:"mean_s"`
	Requests int     `json:"requests"`
}

// IsOwn reports whether the requests come from a user's folder.
func (c Load) IsOwn() bool {
	return slices.Contains([]string{RequestList, K6Script, LuaScript}, c.Workload)
}

// Unit is what the rate counts.
func (c Load) Unit() string { return lo.Ternary(c.Workload == K6Script, "iteration", "request") }

// Types returns the request types that are known before any is sent, in the order in which the scripts number them.
func (c Load) Types() []RequestType {
	if c.Requests != nil || c.Workload != load.Mixed {
		return c.Requests
	}
	return []RequestType{{Name: load.ReadHomeTimeline, Weight: 6}, {Name: load.ReadUserTimeline, Weight: 3}, {Name: load.ComposePost, Weight: 1}}
}

// SLAOf is the SLA that holds for one type.
func (c Load) SLAOf(request RequestType) SLA { return c.SLA.With(SLA{LatencyMS: request.LatencyMS}) }

// LoosestSLA has the longest time that any request may take.
func (c Load) LoosestSLA() SLA {
	sla := c.SLA
	for _, request := range c.Requests {
		sla.LatencyMS = max(sla.LatencyMS, request.LatencyMS)
	}
	return sla
}

// Shares are the types' parts of the rate, which add up to 1.
func Shares(types []RequestType) []float64 {
	total := lo.SumBy(types, func(request RequestType) float64 { return request.Weight })
	return lo.Map(types, func(request RequestType, _ int) float64 { return request.Weight / total })
}

// DescribeRequests reads like "list 90%, order 10% within 1s". It is empty for a workload that is as its name says.
func (c Load) DescribeRequests() string {
	shares := Shares(c.Requests)
	return strings.Join(lo.Map(c.Requests, func(request RequestType, i int) string {
		text := request.Name
		if !math.IsNaN(shares[i]) {
			text += fmt.Sprintf(" %.4g%%", 100*shares[i])
		}
		if request.LatencyMS > 0 {
			text += " within " + c.SLAOf(request).Latency().String()
		}
		return text
	}), ", ")
}

// IsNearlyWhole reports whether wrk2, which takes only whole rates, can send a rate to within 5%.
func IsNearlyWhole(rate float64) bool { return math.Abs(math.Round(rate)-rate) <= 0.05*rate }

// CheckShares says why wrk2 can't send one pod's rate in the right mix, if it can't. A type with its own SLA needs its own process.
func (c Load) CheckShares(podRate int) error {
	for i, share := range Shares(c.Requests) {
		if rate := share * float64(podRate); c.Generator == WRK2 && c.Requests[i].LatencyMS > 0 && !IsNearlyWhole(rate) {
			return fmt.Errorf("at %d/s from a load pod, %s comes %.2g times a second, and wrk2 needs a whole rate for a type with its own SLA: "+
				"use generator=k6, or rates at which it comes at least 10 times", podRate, c.Requests[i].Name, rate)
		}
	}
	return nil
}
