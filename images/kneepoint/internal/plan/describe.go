package plan

import (
	"fmt"
	"strings"
	"time"

	"kneepoint/images/kneepoint/internal/search"
)

// Rough costs beyond the load, for the estimate of a run's length only.
const (
	setUpTime = 3 * time.Minute
	stepsTime = 20 * time.Second
	resetTime = 45 * time.Second
)

// Describe returns the plan and its length, for a person.
func (p Plan) Describe() string {
	d := p.Deployment
	application := fmt.Sprintf("calibration, which serves %d requests/s", d.CalibrationCapacity)
	if p.Seeded() {
		application = fmt.Sprintf("%s on %d node(s); %s stores: MongoDB %s, Redis %s, Memcached %s",
			d.App, d.Nodes, d.Stores, d.MongoDB, d.Redis, d.Memcached)
	}
	between := "nothing is reset"
	if p.Reset {
		between = "new pods and the seeded data for each full-length trial"
	}
	workload := p.Load.Workload
	if draw := p.Load.PageDraw(); draw != "" {
		workload += fmt.Sprintf(" with %s pages", draw)
	}
	effort := search.Length(p.Search)
	return strings.Join([]string{
		"Application  " + application,
		fmt.Sprintf("Load         %s, from %d %s pod(s)", workload, p.Load.Pods, p.Load.Generator),
		fmt.Sprintf("SLA          %s", p.Load.SLA),
		fmt.Sprintf("Search       %s, with trials of %s; %s", p.Search.Strategy, Seconds(p.Search.DurationS), between),
		fmt.Sprintf("Length       about %d trials and %s", effort.ExpectedTrials, p.length(effort)),
	}, "\n")
}

func (p Plan) length(effort search.Effort) string {
	total := setUpTime + Seconds(effort.ExpectedLoadS) + time.Duration(effort.ExpectedTrials)*stepsTime
	preparation := Seconds(p.WarmupS)
	if p.Reset {
		preparation += resetTime
	}
	total += time.Duration(effort.ExpectedTrials-effort.ExpectedProbes) * preparation
	return strings.TrimSuffix(total.Round(time.Minute).String(), "0s")
}

// Seconds converts one of the plan's lengths.
func Seconds(seconds int) time.Duration { return time.Duration(seconds) * time.Second }
