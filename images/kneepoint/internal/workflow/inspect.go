package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/deploy"
	"kneepoint/images/kneepoint/internal/deploy/placement"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// inspect checks the plan against the cluster, and fills in the run's nodes. It changes nothing outside.
func (s Steps) inspect(ctx context.Context, workflow cluster.Workflow, run *record.Result) []error {
	p := &run.Plan
	// Reaching monitoring can take a timeout, which shouldn't add to the others.
	monitoring := make(chan []error, 1)
	go func(m spec.Monitoring) { monitoring <- s.checkMonitoring(ctx, m) }(p.Monitoring)

	problems := slices.Concat(s.chooseNodes(ctx, run), s.checkPullSecret(ctx, *p), checkArtifacts(workflow, run), s.checkLoadPods(ctx, *p),
		deploy.CheckAddressFamily(p.Deployment, os.Getenv("KUBERNETES_SERVICE_HOST")), deploy.CheckWorkloads(p.Deployment))
	if p.Deployment.Application().HasData() {
		run.Data = &record.Data{}
		if _, err := s.hookFile(ctx, *p); err != nil {
			problems = append(problems, err)
		}
	}
	unreachable := <-monitoring
	if len(unreachable) == 0 && len(run.Nodes.Measured) > 0 {
		problems = append(problems, s.checkSeries(ctx, run)...)
	}
	return append(problems, unreachable...)
}

func (s Steps) checkPullSecret(ctx context.Context, p spec.Plan) []error {
	if name := p.Deployment.PullSecret; name != "" {
		if _, err := s.Inputs.Secret(ctx, name); err != nil {
			return []error{fmt.Errorf("pull-secret: %w", err)}
		}
	}
	return nil
}

// checkOverlay ties a sound plan's overlay to one commit, and refuses what it renders as deploy would.
func (s Steps) checkOverlay(ctx context.Context, p *spec.Plan) error {
	// Only deploy's image has Helm.
	if err := deploy.PinOverlay(ctx, &p.Deployment); err != nil || p.Deployment.Overlay == "" || p.Deployment.NeedsHelm() {
		return err
	}
	_, err := s.manifests(ctx, *p)
	return err
}

// checkArtifacts lets a run go on without artifacts, unless Argo would have every pod wait for the repository's Secret.
func checkArtifacts(workflow cluster.Workflow, run *record.Result) []error {
	switch repository := workflow.Artifacts; {
	case repository.Problem != nil && repository.ArchivesLogs:
		return []error{fmt.Errorf("no step could start, as Argo archives logs: %w", repository.Problem)}
	case repository.Problem != nil:
		run.Notef(record.NoteNoArtifacts, "The workflow has no artifacts, and `kneepoint runs get` has the same files. %v.", repository.Problem)
	}
	return nil
}

func (s Steps) checkLoadPods(ctx context.Context, p spec.Plan) (problems []error) {
	highest, _ := p.HighestKnownRate()
	refusals, err := s.Causes.LimitsAgainst(ctx, p.Load.Pods, loadRequests(p, highest))
	if err != nil {
		s.say("Warning: whether a quota would refuse the load pods is unknown: %v", err)
	}
	for _, refusal := range refusals {
		problems = append(problems, errors.New("load-pods: they would be refused, as "+refusal))
	}
	return problems
}

func (s Steps) chooseNodes(ctx context.Context, run *record.Result) []error {
	p := &run.Plan
	nodes, err := s.Nodes.Nodes(ctx)
	if err != nil {
		return []error{err}
	}
	chosen, notes, err := placement.Choose(nodes, placement.Request{
		Count: max(p.Deployment.Nodes, 1), Measured: p.NodeSelector, Load: p.LoadNodeSelector, Tolerations: p.Deployment.Tolerations,
		LoadArchitecture: loadArchitecture(*p), Share: p.ShareNodes, Monitoring: s.monitoringPods(ctx, run),
	})
	if err != nil {
		return []error{err}
	}
	chosen, problems := checkArchitecture(*p, chosen)
	run.Nodes = chosen
	run.AddNotes(notes...)
	p.Deployment.NodeNames, p.Deployment.LoadNodeNames = record.Hostnames(chosen.Measured), record.Hostnames(chosen.Load)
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
	if p.Load.Generator == spec.WRK2 && strings.Contains(p.LoadImage, "deathstarbench/wrk2-client") {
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
