package publish

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// workflowNamespace is where the templates are installed.
const workflowNamespace = "kneepoint"

// addDescription adds the words and addresses that the dashboards show.
func (g gauges) addDescription(run record.Result) {
	g.set("kneepoint_run_system_info", "What the run ran on, and how far it got.",
		prometheus.Labels{"system": run.Plan.System.Name, "hardware": hardwareOf(run), "status": string(run.Status)}, 1)
	for _, node := range run.MeasuredInAllLanes() {
		g.set("kneepoint_run_node_info", "A measured node.", prometheus.Labels{"node": node.Name}, 1)
	}
	if d := run.Diagnosis; d != nil {
		g.set("kneepoint_run_diagnosis_info", "What limits throughput.", prometheus.Labels{"cause": d.Cause, "subject": d.Subject, "sentence": d.Sentence}, 1)
	}

	// A result that names no addresses gets a port-forward's.
	m := run.Plan.Monitoring
	g.set("kneepoint_run_links_info", "The run's pages in Argo and Jaeger.", prometheus.Labels{
		"argo":   cmp.Or(m.ArgoLink, params.Defaults()["argo-link"]) + "/workflows/" + workflowNamespace + "/" + run.Workflow,
		"jaeger": cmp.Or(m.JaegerLink, params.Defaults()["jaeger-link"]) + "/search?service=" + run.Plan.Deployment.Application().Traces.Service,
	}, 1)
}

func hardwareOf(run record.Result) string {
	kinds := lo.UniqMap(run.Nodes.Measured, func(node record.Node, _ int) string {
		return fmt.Sprintf("%s, %d CPUs", cmp.Or(node.InstanceType, run.Hardware[node.Name].CPUModel, node.Architecture), node.CPUs)
	})
	if run.Nodes.Lab {
		return "lab, one shared machine: " + strings.Join(kinds, "; ")
	}
	return strings.Join(kinds, "; ")
}
