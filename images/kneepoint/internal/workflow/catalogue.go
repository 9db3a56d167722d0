package workflow

import (
	"context"
	"fmt"
	"os"

	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/record"
)

// Request is what a template tells a step. Each step reads only what it needs.
type Request struct {
	Workflow, WorkflowUID, Run     string
	Template, Hostname, Node, Test string
	Lane, Round                    int
	Try                            bool
}

// Step is one subcommand of `kneepoint step`.
type Step struct {
	Name, Summary string
	Do            func(context.Context, Steps, Request) error
}

// All lists the steps, in the order in which a workflow first runs them.
func All() []Step {
	return []Step{
		{"check", "Validate the parameters and the cluster, and save the plan", method(Steps.Check)},
		{"claim", "Wait until no other run uses the nodes", ofRun(method(Steps.Claim))},
		{"survey", "Save the hardware of the pod's node", ofRun(whileOpen(func(ctx context.Context, s Steps, run record.Saved) error {
			return s.Survey(ctx, run.Common(), s.request.Hostname, os.DirFS("/"))
		}))},
		{"deploy", "Render, check and apply the application", ofRun(inTurn("deploy", withNodesToItself(method(Steps.Deploy))))},
		{"prepare", "Have the application write its data", ofRun(inTurn("prepare", method(Steps.Prepare)))},
		{"verify", "Have the application read its data back and take its snapshot, or read how the requests were answered", ofRun(inTurn("verify", tryTwice(method(Steps.Verify))))},
		{"idle", "Read the power of the idle nodes", ofRun(inTurn("idle", method(Steps.Idle)))},
		{"reset", "Replace the measured pods, and restore the snapshot", ofRun(inTurn("reset", tryTwice(withNodesToItself(method(Steps.Reset)))))},
		{"profile", "Start perf on the measured nodes, for a flame graph", ofRun(inTurn("profile", method(Steps.Profile)))},
		{"await-clients", "Offer a trial to the clients outside the cluster, and wait for their parts", ofRun(inTurn("await-clients", method(Steps.AwaitClients)))},
		{"record", "Judge and save a round's trials, and choose the next", ofRun(tryTwice(withPeers(func(ctx context.Context, s Steps, runs []record.Result) error {
			return s.Record(ctx, runs, s.request.Round)
		})))},
		{"reopen", "Open a run again after argo retry or a lost pod, or else say why it stopped", ofRun(method(Steps.Reopen))},
		{"knee", "Compute the knee from Prometheus", ofRun(tryTwice(method(Steps.Knee)))},
		{"report", "Write the report, result and traces for Argo's artifact repository", ofRun(method(Steps.Report))},
		{"annotate", "Push Grafana annotations", ofRun(method(Steps.Annotate))},
		{"compare", "Compare a study's variants, or a scale-out's sizes", ofRun(withPeers(method(Steps.Compare)))},
		{"finish", "Close the workflow's runs, and tear them down", method(Steps.Finish)},
		{"gate", "Fail if a knee is below min-knee, or a variant has none", method(Steps.Gate)},

		{"check-nodes", "Validate the parameters of node benchmarks and the cluster, and save the plan", method(Steps.CheckNodes)},
		{"schedule", "List the node benchmarks whose images have started", ofRun(tryTwice(whileOpen(method(Steps.Schedule))))},
		{"serve", "Start a node benchmark's servers, in place of the last one's", ofRun(whileOpen(func(ctx context.Context, s Steps, run nodebench.Result) error {
			return s.Serve(ctx, run, s.request.Test, s.request.Node)
		}))},
		{"score", "Save and publish the scores, and flag slow nodes", ofRun(tryTwice(method(Steps.Score)))},
	}
}

// runStep is a step on a saved run of one kind.
type runStep[Run record.Saved] = func(context.Context, Steps, Run) error

// method makes a step of a method of Steps, whose input is a Request or a saved run.
func method[Input any](do func(Steps, context.Context, Input) error) func(context.Context, Steps, Input) error {
	return func(ctx context.Context, s Steps, input Input) error { return do(s, ctx, input) }
}

// withPeers gives a step all the runs of its workflow: the one, or a study's.
func withPeers(do func(context.Context, Steps, []record.Result) error) runStep[record.Result] {
	return func(ctx context.Context, s Steps, run record.Result) error {
		runs, err := s.Runs.WithPeers(ctx, run)
		if err != nil {
			return err
		}
		return do(ctx, s, runs)
	}
}

// ofRun gives a step the saved run as its lane sees it, if that is still its workflow's.
func ofRun[Run record.Saved](do runStep[Run]) func(context.Context, Steps, Request) error {
	return func(ctx context.Context, s Steps, r Request) error {
		s.Runs = s.Runs.InLane(r.Lane)
		saved, err := s.Runs.Load(ctx, r.Run)
		if err != nil {
			return err
		}
		run, isOfKind := saved.(Run)
		if !isOfKind {
			return fmt.Errorf("run %s is of another template than this step", r.Run)
		}
		if err := checkOwner(saved.Common(), r.WorkflowUID); err != nil {
			return err
		}
		s.request = r
		return do(ctx, s, run)
	}
}
