package spec

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Describe returns the plan and its length, for a person.
func (p Plan) Describe() string { return Study{{Plan: p}}.Describe() }

// Describe returns the baseline's plan, how each other variant's differs, and their whole length.
func (s Study) Describe() string {
	lines := s[0].Plan.describe()
	for i := 0; i < len(s) && len(s) > 1; i++ {
		lines = append(lines, "Variant      "+s[i].Name+": "+s.describeVariant(i))
	}
	forecast, search := s.Forecast(), s[0].Plan.Search
	length := fmt.Sprintf("Length       about %d trials and %s", forecast.Trials, inMinutes(forecast.Length))
	if forecast.Cut {
		length += ", to fit the time limit"
	}
	lines = append(lines, length)
	if !slices.ContainsFunc(s, func(variant Variant) bool { return variant.Plan.Search.Strategy != Adaptive }) {
		halfWidth, of := search.ExpectedHalfWidth(forecast.Deciding), "knee"
		if len(s) > 1 {
			halfWidth, of = halfWidth*math.Sqrt2, "ratio"
		}
		interval := fmt.Sprintf("Interval     about %.1f%% either side of the %s, if capacity varies by 3%% between trials", 100*halfWidth, of)
		if search.Precision > 0 {
			interval += fmt.Sprintf("; the search ends at %.4g%%", 100*search.Precision)
		}
		lines = append(lines, interval)
	}
	return strings.Join(lines, "\n")
}

// describeVariant gives the parameters in which the variants differ, and those that this one takes turns with.
func (s Study) describeVariant(variant int) string {
	p := s[variant].Plan
	var own, sharers []string
	for _, name := range slices.Sorted(maps.Keys(p.Parameters)) {
		differs := slices.ContainsFunc(s, func(other Variant) bool { return other.Plan.Parameters[name] != p.Parameters[name] })
		if differs && name != "system-name" {
			own = append(own, name+"="+p.Parameters[name])
		}
	}
	for i, other := range s {
		if i != variant && p.Shares(other.Plan) {
			sharers = append(sharers, other.Name)
		}
	}
	turns := "runs at once with the others"
	if len(sharers) > 0 {
		turns = "alternates with " + strings.Join(sharers, ", ")
	}
	if s.IsParked(variant) {
		turns += ", on new pods for every trial"
	}
	return cmp.Or(strings.Join(own, " "), "the same parameters") + "; " + turns
}

func (p Plan) describe() []string {
	d := p.Deployment
	nodes := strconv.Itoa(d.Nodes)
	if d.AlreadyRuns() && d.NodeNames == nil {
		nodes = "its own"
	}
	application := fmt.Sprintf("%s on %s node(s); %s", d.App, nodes, d.Fill(d.Application().Summary, nil))
	if d.Own != nil && d.Own.Digest == "" {
		application = fmt.Sprintf("%s on %s node(s); only the cluster has its folder", d.App, nodes)
	}
	between := "nothing is reset"
	if p.Reset {
		between = p.DescribeReset() + " for each full-length trial"
	}
	workload := p.Load.Workload
	if draw := p.Load.PageDraw(); draw != "" {
		workload += fmt.Sprintf(" with %s pages", draw)
	}
	if requests := p.Load.DescribeRequests(); requests != "" {
		workload += " (" + requests + ")"
	}
	senders := "pod(s)"
	if p.Outside {
		senders = "client(s) outside the cluster"
	}
	lines := []string{
		"Application  " + application,
		fmt.Sprintf("Load         %s, from %d %s %s", workload, p.Load.Pods, p.Load.Generator, senders),
		fmt.Sprintf("SLA          %s", p.Load.SLA),
		fmt.Sprintf("Search       %s, with trials of %s; %s", p.Search.Strategy, Seconds(p.Search.DurationS), between),
		"Rates        " + p.describeRates(),
	}
	if p.FlameGraph {
		lines = append(lines, "Flame graph  of one more trial, at the safe rate")
	}
	if price := p.System.PricePerHour; price > 0 {
		lines = append(lines, fmt.Sprintf("Price        $%g an hour for each node", price))
	}
	if lanes := p.Search.Lanes; lanes > 1 {
		lines = append(lines, fmt.Sprintf("Lanes        %d at once, on %d measured nodes in all", lanes, lanes*d.Nodes))
	}
	return lines
}

// DescribeReset says what a reset gives a trial.
func (p Plan) DescribeReset() string {
	switch own := p.Deployment.Own; {
	case own == nil:
		return "new pods and the seeded data"
	case own.Reset == ResetJob:
		return "the reset Job"
	}
	return "new pods"
}

func (p Plan) describeRates() string {
	text := fmt.Sprintf("starting at %d %ss/s", min(p.Search.StartRPS, p.Search.MaxRPS), p.Load.Unit())
	if rates := p.Search.Rates; p.Search.Strategy == Sweep {
		text = fmt.Sprintf("%d, from %d to %d %ss/s", len(rates), rates[0], rates[len(rates)-1], p.Load.Unit())
	}
	if p.Search.MaxRPS < MaxRate {
		text += fmt.Sprintf("; none above %d is offered", p.Search.MaxRPS)
	}
	return text
}

// Seconds converts one of the plan's lengths.
func Seconds(seconds int) time.Duration { return time.Duration(seconds) * time.Second }
