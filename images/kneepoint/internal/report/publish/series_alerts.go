package publish

import (
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

const (
	// stepSlack covers starting a trial's pods, restoring its data and recording it.
	stepSlack        = 10 * time.Minute
	preparationSlack = time.Hour
)

// addAlertInputs adds what the rules in alerts/ need to know of a run.
func (g gauges) addAlertInputs(run record.Result) {
	running := run.Status == record.Running
	g.set(runningGauge, "1 until the run is complete or has ended without a knee.", nil, oneIf(running))
	if !running {
		return
	}
	g.set("kneepoint_run_stuck_after_seconds", "How long after this push the next is overdue.", nil, stuckAfter(run).Seconds())
	for _, lane := range run.EachLane()[1:] {
		g.set("kneepoint_run_lane_info", "The namespace of each lane after the first, while the run is going.",
			prometheus.Labels{"app_namespace": lane.Plan.Deployment.Namespace}, 1)
	}
	watched := map[string][]record.Node{"measured": run.MeasuredInAllLanes(), "load": run.Nodes.Load}
	// While a variant waits, the work on its nodes is another variant's.
	if run.InStudy() && len(run.Round.Turns) == 0 {
		clear(watched)
	}
	for role, nodes := range watched {
		for _, node := range nodes {
			g.set("kneepoint_run_watched_node", "A node that the running run uses.", prometheus.Labels{"node": node.Name, "role": role}, 1)
		}
	}
	if len(run.Trials) == 0 {
		return
	}
	latest := run.Trials[len(run.Trials)-1]
	labels := prometheus.Labels{"trial": strconv.Itoa(latest.Number)}
	g.set("kneepoint_latest_trial_broke_sla", "1 if the running run's latest trial failed.", labels, oneIf(latest.Verdict == record.Fail))
	g.set("kneepoint_latest_trial_generator_saturated", "1 if the latest trial was invalid because its generator lacked CPU.", labels, oneIf(latest.GeneratorLackedCPU()))
}

// stuckAfter is longer than a healthy run takes to record its next trial.
func stuckAfter(run record.Result) time.Duration {
	p := run.Plan
	limit := p.Load.LoadTime(spec.Seconds(p.Search.DurationS), spec.Seconds(p.WarmupS)) + spec.Seconds(p.RolloutTimeoutS+p.ClientTimeoutS) + stepSlack
	if len(run.Trials) > 0 {
		return limit
	}
	limit += spec.Seconds(p.RolloutTimeoutS + p.Power.IdleS)
	if p.Deployment.Application().HasData() || p.Deployment.Own != nil {
		limit += preparationSlack
	}
	return limit
}

func oneIf(condition bool) float64 { return lo.Ternary(condition, 1.0, 0.0) }
