package publish

import (
	"cmp"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/nodebench"
)

// Prometheus drops an empty label, so these stand for the node of a test of the cluster, and the mode of one across the network.
const allNodes, networkMode = "(all)", "network"

const testGauge = "kneepoint_node_test_info"

// isLastingScore is true of the series that Condense keeps. Without its failed tests, the dashboard would say that a run had none.
func (s heldSeries) isLastingScore() bool {
	return slices.Contains([]string{"kneepoint_node_run_info", "kneepoint_node_score", "kneepoint_node_score_slow_ratio"}, s.name) ||
		s.name == testGauge && s.labels["status"] != string(nodebench.Measured)
}

// addScores stands in for addKneeRun in a run of node benchmarks, which the knee's dashboards must not list.
func (g gauges) addScores(run nodebench.Result) {
	g.set("kneepoint_node_run_info", "A run of node benchmarks.", prometheus.Labels{
		"workflow": run.Workflow, "system": run.Plan.System.Name, "baseline_node": run.Benchmarks.BaselineNode,
	}, 1)
	for _, s := range run.Scores {
		labels := prometheus.Labels{
			"test": s.Test, "mode": cmp.Or(s.Mode, networkMode), "node": cmp.Or(s.Node, allNodes), "unit": s.Unit, "better": s.Better,
		}
		g.set(testGauge, "What became of a test.", lo.Assign(labels, prometheus.Labels{"status": string(s.Status)}), 1)
		if s.Summary == nil {
			continue
		}
		set := func(name, help string, value *float64) {
			g.setIfKnown("kneepoint_node_score"+name, help, labels, value, 1)
		}
		set("", "Mean over the iterations, in the label unit.", &s.Summary.Mean)
		set("_min", "Lowest iteration.", &s.Summary.Min)
		set("_max", "Highest iteration.", &s.Summary.Max)
		set("_low", "Low end of the mean's 95% interval.", s.Summary.Low)
		set("_high", "High end of the mean's 95% interval.", s.Summary.High)
		set("_relative", "The mean against the baseline node's. Above 1 is better.", run.Relative(s))
		set("_per_dollar", "The mean over the price of an hour.", s.PerDollar)
		if slow := nodebench.SlowIn(run.Slow, s); slow != nil {
			set("_slow_ratio", "Speed as a share of a twin's, only for a node that is flagged as slow.", &slow.Ratio)
		}
		if run.Power != nil {
			powered := lo.Assign(labels, prometheus.Labels{"scope": string(run.Power.Scope), "source": run.ShownMeter().Source})
			g.setIfKnown("kneepoint_node_score_watts", "Mean power during the iterations.", powered, s.Watts, 1)
			g.setIfKnown("kneepoint_node_score_per_watt", "The mean over the watts.", powered, s.PerWatt, 1)
		}
	}
}
