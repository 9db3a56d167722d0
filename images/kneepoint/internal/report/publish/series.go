// Package publish gives a run to the dashboards: its series to the Pushgateway, and its annotations to Grafana.
package publish

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/observe"
	"kneepoint/images/kneepoint/internal/record"
)

const (
	job          = "kneepoint"
	runningGauge = "kneepoint_run_running"
)

// Push replaces the run's series in the Pushgateway, so pushing twice adds nothing and repairs a Pushgateway
// that has lost them. It returns the stamp by which AwaitScrape recognises this push.
func Push(ctx context.Context, gatewayURL string, run record.Saved) (stamp float64, err error) {
	stamp = observe.UnixSeconds(time.Now())
	if err := seriesOf(run, stamp).replace(ctx, gatewayURL, run.Common().Run); err != nil {
		return 0, err
	}
	return stamp, nil
}

func seriesOf(run record.Saved, stamp float64) gauges {
	series := gauges{}
	series.set(observe.PushedGauge, "When the run's series were last pushed.", nil, stamp)
	series.set(startedGauge, "When the run began, which tells it from another of its name.", nil, observe.UnixSeconds(run.Common().Started))
	if nodes, is := run.(nodebench.Result); is {
		series.addScores(nodes)
	} else {
		series.addKneeRun(run.Common())
	}
	return series
}

type gauges map[string]*prometheus.GaugeVec

func (g gauges) addKneeRun(run record.Result) {
	g.addRun(run)
	g.addAlertInputs(run)
	for _, t := range run.Trials {
		g.addTrial(t)
	}
	g.addDescription(run)
	g.addEfficiency(run)
	g.addUsage(run)
	g.addPaths(run)
}

func (g gauges) addRun(run record.Result) {
	p := run.Plan
	g.set("kneepoint_run_info", "What the run measures.", prometheus.Labels{
		"app": p.Deployment.AppName(), "workload": p.Load.Workload, "generator": p.Load.Generator, "search": string(p.Search.Strategy),
		"nodes": strconv.Itoa(p.Deployment.Nodes), "app_namespace": p.Deployment.MeasuredNamespace(), "workflow": run.Workflow,
	}, 1)
	g.set("kneepoint_run_sla_seconds", "The SLA's latency limit.", nil, p.Load.SLA.LatencyMS/1000)
	g.set("kneepoint_run_sla_percentile", "The SLA's percentile.", nil, p.Load.SLA.Percentile)
	if run.Knee != nil {
		bound := g.addKnee("kneepoint_knee", *run.Knee)
		g.setIfKnown("kneepoint_knee_safe_rps", "The rate expected to pass nine trials in ten.", bound, run.Knee.SafeRPS, 1)
	} else if run.Status == record.Running {
		// The name differs so that no query takes this for the run's answer.
		if soFar := knee.Provisional(run); soFar != nil {
			g.addKnee("kneepoint_provisional_knee", *soFar)
		}
	}
}

func (g gauges) addKnee(prefix string, knee record.Knee) (bound prometheus.Labels) {
	bound = prometheus.Labels{"bound": string(knee.Bound)}
	g.set(prefix+"_rps", "The knee, or a limit on it unless bound is exact.", bound, knee.RPS)
	g.setIfKnown(prefix+"_low_rps", "Low end of the knee's interval or bracket.", bound, knee.Low, 1)
	g.setIfKnown(prefix+"_high_rps", "High end of the knee's interval or bracket.", bound, knee.High, 1)
	return bound
}

func (g gauges) addTrial(t record.Trial) {
	labels := trialLabels(t)
	g.set("kneepoint_trial_info", "The trial's verdict, and the alerts that fired during it.",
		lo.Assign(labels, prometheus.Labels{"verdict": string(t.Verdict), "alerts": strings.Join(t.Alerts, ", ")}), 1)
	set := func(name, help string, value float64) { g.set("kneepoint_trial_"+name, help, labels, value) }
	set("duration_seconds", "Planned length of the trial.", float64(t.DurationS))
	set("valid", "0 if the trial says nothing about the application. It then has no other figures.", oneIf(t.Verdict != record.Invalid))
	if t.Verdict == record.Invalid {
		return
	}
	set("offered_rps", "Rate that was asked for.", float64(t.Rate))
	set("start_timestamp_seconds", "Start of the measured window.", observe.UnixSeconds(t.Start))
	set("end_timestamp_seconds", "End of the measured window.", observe.UnixSeconds(t.End))
	set("due_requests", "Requests that were judged.", float64(t.Due))
	set("late_requests", "Requests answered after the SLA's limit.", float64(t.Late))
	set("failed_requests", "Requests that got an error.", float64(t.Failed))
	set("unanswered_requests", "Requests that were dropped or got no reply.", float64(t.Unanswered))
	set("unserved_requests", "Backlog at the end of the trial.", float64(t.Unserved))
	set("allowed_missed_requests", "How many may be late, failed or unanswered.", float64(t.Allowed))
	set("allowed_lost_requests", "How many may be failed or unanswered.", float64(t.AllowedLost))
	if over := t.OverOwnSLA(0); len(over) > 0 {
		set("types_over_sla", "Request types that missed an SLA of their own, which fails the trial.", float64(len(over)))
	}
	if t.Broken {
		set("broken", "1 if the application crashed or lost data, which fails the trial whatever its counts.", 1)
	}
	g.setIfKnown("kneepoint_trial_achieved_rps", "Replies a second, of any status.", labels, t.AchievedRPS, 1)
	g.setIfKnown("kneepoint_trial_sla_latency_seconds", "Latency of replies at the SLA's percentile.", labels, t.SLAPercentileMS, 1000)
	g.setIfKnown("kneepoint_trial_p50_seconds", "Median latency of replies.", labels, t.P50MS, 1000)
	g.setIfKnown("kneepoint_trial_p99_seconds", "99th percentile latency of replies.", labels, t.P99MS, 1000)
}

func trialLabels(t record.Trial) prometheus.Labels {
	return prometheus.Labels{"trial": strconv.Itoa(t.Number), "rate": strconv.Itoa(t.Rate), "phase": string(t.Phase)}
}

func (g gauges) set(name, help string, labels prometheus.Labels, value float64) {
	if g[name] == nil {
		g[name] = prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, slices.Sorted(maps.Keys(labels)))
	}
	g[name].With(labels).Set(value)
}

func (g gauges) setIfKnown(name, help string, labels prometheus.Labels, value *float64, divisor float64) {
	if value != nil {
		g.set(name, help, labels, *value/divisor)
	}
}
