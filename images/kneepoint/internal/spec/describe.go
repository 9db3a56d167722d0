package spec

import (
	"fmt"
	"strings"
	"time"
)

// Rough costs beyond the load, for the estimate of a run's length only.
const (
	setUpTime = 3 * time.Minute
	stepsTime = 20 * time.Second
	resetTime = 45 * time.Second
)

// Describe returns the plan and its length, for a person.
func (p Plan) Describe() string { return ScaleOut{p}.Describe() }

// Describe returns the sizes' plans, which differ only in their nodes, and their whole length.
func (s ScaleOut) Describe() string {
	p, d := s[0], s[0].Deployment
	nodes := strings.ReplaceAll(strings.Trim(fmt.Sprint(s.Sizes()), "[]"), " ", ", then ")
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
	lines := []string{
		"Application  " + application,
		fmt.Sprintf("Load         %s, from %d %s pod(s)", workload, p.Load.Pods, p.Load.Generator),
		fmt.Sprintf("SLA          %s", p.Load.SLA),
		fmt.Sprintf("Search       %s, with trials of %s; %s", p.Search.Strategy, Seconds(p.Search.DurationS), between),
		"Rates        " + p.describeRates(),
	}
	if price := p.System.PricePerHour; price > 0 {
		lines = append(lines, fmt.Sprintf("Price        $%g an hour for each node", price))
	}
	effort := SearchLength(p.Search)
	length := (time.Duration(len(s)) * p.length(effort)).Round(time.Minute)
	lines = append(lines, fmt.Sprintf("Length       about %d trials and %s", len(s)*effort.ExpectedTrials, strings.TrimSuffix(length.String(), "0s")))
	return strings.Join(lines, "\n")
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

func (p Plan) length(effort Effort) time.Duration {
	total := setUpTime + Seconds(effort.ExpectedLoadS) + time.Duration(effort.ExpectedTrials)*(stepsTime+p.Load.HandshakeTime())
	preparation := Seconds(p.WarmupS) + p.Load.HandshakeTime()
	if p.Reset {
		preparation += resetTime
	}
	return total + time.Duration(effort.ExpectedTrials-effort.ExpectedProbes)*preparation
}

// Seconds converts one of the plan's lengths.
func Seconds(seconds int) time.Duration { return time.Duration(seconds) * time.Second }
