package workflow

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/deploy/placement"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/nodebench/suite"
	"kneepoint/images/kneepoint/internal/plumbing/textfile"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// toolImages names, by a part of the image's name, the tools that run from their makers' own images.
var toolImages = map[string]string{
	"redis/memtier_benchmark": "memtier", "fortio/fortio": "fortio", "deathstarbench/wrk2-client": "wrk2", "library/cassandra": "cassandra",
}

// CheckNodes is Check for the node-benchmarks template.
func (s Steps) CheckNodes(ctx context.Context, r Request) error {
	workflow, err := s.submission(ctx, r.Workflow)
	if err != nil {
		return err
	}
	var run nodebench.Result
	if id := strings.TrimSpace(workflow.Parameters["resume"]); id != "" {
		run, err = s.resumeNodes(ctx, workflow, id)
	} else {
		run, err = s.beginNodes(ctx, workflow)
	}
	if err != nil {
		return err
	}
	s.sayNodePlan(run)
	handover, err := nodeSetupOf(run, workflow)
	if err != nil {
		return err
	}
	if err := s.announce(ctx, workflow, run); err != nil {
		return err
	}
	return s.output(map[string]any{"setup": handover, "surveys": record.Hostnames(surveyedNodes(run.Nodes)), "pulls": pullsOf(run)})
}

func (s Steps) beginNodes(ctx context.Context, workflow cluster.Workflow) (nodebench.Result, error) {
	run := nodebench.Result{Result: s.newRun(workflow)}
	var problems params.Problems
	run.Plan, run.Benchmarks, problems = suite.ParsePlan(workflow.Parameters, func(configMap string) (string, error) {
		content, err := s.Inputs.File(ctx, configMap)
		if err != nil {
			return "", err
		}
		return textfile.Decode(content)
	})
	problems = slices.Concat(problems, s.chooseEachNode(ctx, &run), s.checkPullSecret(ctx, run.Plan), checkArtifacts(workflow, &run.Result))
	unreachable := s.checkMonitoring(ctx, run.Plan.Monitoring)
	if len(unreachable) == 0 && len(run.Nodes.Measured) > 0 {
		prometheus, target, err := s.observed(ctx, run.Result)
		if err == nil {
			err = s.chooseMeter(ctx, prometheus, target.Hosts(), &run.Result)
		}
		if err != nil {
			problems = append(problems, err)
		}
	}
	if problems = append(problems, unreachable...); len(problems) > 0 {
		return run, problems
	}
	return create(ctx, s.Runs, run, runIDs(workflow, longestRunID))
}

func (s Steps) chooseEachNode(ctx context.Context, run *nodebench.Result) (problems []error) {
	p, benchmarks := &run.Plan, &run.Benchmarks
	nodes, err := s.Nodes.Nodes(ctx)
	if err != nil {
		return []error{err}
	}
	request := placement.Request{Count: benchmarks.NodeCount, Measured: p.NodeSelector, Load: p.LoadNodeSelector, Tolerations: p.Deployment.Tolerations}
	chosen, notes, err := placement.ChooseEach(nodes, request, slices.ContainsFunc(benchmarks.Tests, func(t nodebench.Test) bool { return t.Scope != nodebench.OnNode }))
	if err != nil {
		return []error{err}
	}
	run.Nodes, p.Deployment.Nodes = chosen, len(chosen.Measured)
	run.AddNotes(notes...)
	if benchmarks.Iterations == 1 {
		run.Note(record.NoteNoInterval, "One iteration gives no interval, and can't show that a node is slower than its twins.")
	}
	for i, test := range benchmarks.Tests {
		benchmarks.Tests[i].Skip = whySkipped(test, chosen)
	}

	names := record.NodeNames(chosen.Measured)
	if benchmarks.BaselineNode == "" {
		benchmarks.BaselineNode = names[0]
	} else if !slices.Contains(names, benchmarks.BaselineNode) {
		problems = append(problems, fmt.Errorf("baseline-node: %q is not one of the measured nodes, %s", benchmarks.BaselineNode, strings.Join(names, ", ")))
	}
	if count := len(benchmarks.Tests) * len(names); count > params.MaxNodeTests {
		problems = append(problems, fmt.Errorf("suites: %d tests on %d nodes are over the limit of %d for one workflow: choose fewer suites or nodes",
			len(benchmarks.Tests), len(names), params.MaxNodeTests))
	}
	if len(benchmarks.Tests) > 0 && !slices.ContainsFunc(benchmarks.Tests, func(t nodebench.Test) bool { return t.Skip == "" }) {
		problems = append(problems, fmt.Errorf("suites: every test would be skipped; for %s, %s", benchmarks.Tests[0].Name, benchmarks.Tests[0].Skip))
	}
	return problems
}

func whySkipped(test nodebench.Test, nodes record.Placement) string {
	if test.Scope != nodebench.OnNode && len(nodes.Load) == 0 {
		return "the cluster has no node to spare for the client"
	}
	for _, image := range test.Images() {
		for part, tool := range toolImages {
			switch {
			case !strings.Contains(image, part):
			case nodes.Lab:
				return fmt.Sprintf("the lab has no %s: pack the program with scripts/lab.sh pack, and give %s-image", tool, tool)
			case tool == "wrk2" && len(nodes.Load) > 0 && nodes.Load[0].Architecture != "amd64":
				return "the published wrk2 image is amd64 only: give a wrk2-image for the client node"
			}
		}
	}
	return test.Skip
}

func (s Steps) sayNodePlan(run nodebench.Result) {
	s.say("Run          %s\nMeasured     %s\nClient       %s", run.Run, listNodes(run.Nodes.Measured), listNodes(run.Nodes.Load))
	var length time.Duration
	left := turnsLeft(run)
	for _, job := range run.Jobs() {
		if job.Test.Skip != "" {
			s.say("Skipped      %s: %s", job.Test.Name, job.Test.Skip)
			continue
		}
		turns := lo.CountBy(left, func(t turn) bool { return t.job.Test.Name == job.Test.Name })
		if turns == 0 {
			s.say("Kept         %s", job.Test.Name)
			continue
		}
		if job.Test.Scope == nodebench.OnNode {
			turns = len(job.ThreadModes())
		}
		length += spec.Seconds(turns * job.Iterations * job.Test.Seconds)
		s.say("Test         %s: %d iterations of %d s", job.Test.Name, job.Iterations, job.Test.Seconds)
	}
	s.say("Length       about %s of load, or less on nodes with one thread a core", length)
}
