package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/deploy"
	"kneepoint/images/kneepoint/internal/deploy/placement"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

func (s Steps) chooseNodes(ctx context.Context, run *record.Result, reserved ...string) []error {
	p := &run.Plan
	nodes, err := s.Nodes.Nodes(ctx)
	if err != nil {
		return []error{err}
	}
	measured := p.NodeSelector
	if p.Deployment.AlreadyRuns() {
		if measured, err = s.nodesOfService(ctx, &p.Deployment, nodes); err != nil {
			return []error{err}
		}
	}
	chosen, notes, err := placement.Choose(nodes, placement.Request{
		Count: max(p.Deployment.Nodes, 1) * p.Search.LaneCount(), Reserved: reserved, Measured: measured, Load: p.LoadNodeSelector, Tolerations: p.Deployment.Tolerations,
		LoadArchitecture: loadArchitecture(*p), Share: p.ShareNodes, Outside: p.Outside, Monitoring: s.monitoringPods(ctx, run),
	})
	if lanes := p.Search.Lanes; err != nil && lanes > 1 {
		return []error{fmt.Errorf("%w; that is for %d lanes of %d node(s) each", err, lanes, p.Deployment.Nodes)}
	} else if err != nil {
		return []error{err}
	}
	chosen, problems := checkArchitecture(*p, chosen)
	run.Nodes = chosen
	run.AddNotes(notes...)
	p.Deployment.NodeNames, p.Deployment.LoadNodeNames = record.Hostnames(chosen.Measured), record.Hostnames(chosen.Load)
	if err := splitIntoLanes(run); err != nil {
		problems = append(problems, err)
	}
	return problems
}

// monitoringPods names, by node, the pods of the installed Jaeger and of kube-prometheus's Prometheus.
func (s Steps) monitoringPods(ctx context.Context, run *record.Result) map[string][]string {
	namespace := monitoringNamespace(run.Plan.Monitoring)
	pods, err := s.Pods.Pods(ctx, namespace, "app.kubernetes.io/name in (jaeger, prometheus)")
	if err != nil {
		run.Note(record.NoteMonitoring, "The pods of the namespace "+namespace+" can't be listed, so Jaeger or Prometheus may run on a measured node.")
	}
	byNode := map[string][]string{}
	for _, pod := range pods {
		byNode[pod.Spec.NodeName] = append(byNode[pod.Spec.NodeName], pod.Name)
	}
	return byNode
}

// monitoringNamespace is that of the Pushgateway's Service, which is installed beside Jaeger and Prometheus.
func monitoringNamespace(m spec.Monitoring) string {
	_, namespace := cluster.ServiceOf(m.PushgatewayURL)
	return cmp.Or(namespace, "monitoring")
}

// loadArchitecture is empty unless the generator's image is known to run on only one.
func loadArchitecture(p spec.Plan) string {
	if !p.Outside && p.Load.Generator == spec.WRK2 && strings.Contains(p.LoadImage, "deathstarbench/wrk2-client") {
		return "amd64"
	}
	return ""
}

// checkArchitecture refuses images that the nodes can't run, and keeps only the load nodes that can run the generator.
func checkArchitecture(p spec.Plan, nodes record.Placement) (record.Placement, []error) {
	notAMD64 := func(node record.Node) bool { return node.Architecture != "amd64" }
	problems := deploy.CheckArchitecture(p.Deployment, nodes.Measured)
	if loadArchitecture(p) == "" {
		return nodes, problems
	}
	if nodes.Lab {
		return nodes, append(problems, errors.New("generator: the lab has no wrk2: use generator=k6, or `make lab-up WRK2=/path/to/wrk`"))
	}
	if able := slices.DeleteFunc(slices.Clone(nodes.Load), notAMD64); len(able) > 0 {
		nodes.Load = able
		return nodes, problems
	}
	return nodes, append(problems, fmt.Errorf("generator: the published wrk2 image is amd64 only, and load node %s is %s: "+
		"use generator=k6, or give a wrk2-image built for it", nodes.Load[0].Name, nodes.Load[0].Architecture))
}
