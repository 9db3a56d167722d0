package workflow

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"

	corev1 "k8s.io/api/core/v1"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/deploy"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/nodebench/server"
	"kneepoint/images/kneepoint/internal/record"
)

// noteImages adds the digests of the pods' images to the run.
func (s Steps) noteImages(ctx context.Context, run nodebench.Result, pods []corev1.Pod) error {
	return s.Runs.Update(ctx, run.Run, func(saved *record.Result) {
		images := lo.OmitByValues(cluster.Images(pods), []string{""})
		// One image may have another digest on each architecture.
		if len(lo.UniqBy(surveyedNodes(run.Nodes), func(n record.Node) string { return n.Architecture })) == 1 {
			noteChangedImages(saved, images)
		}
		saved.Images = lo.Assign(saved.Images, images)
	})
}

// Serve replaces the previous test's servers with those of the next. It also saves the scores so far for good.
func (s Steps) Serve(ctx context.Context, run nodebench.Result, test, node string) error {
	turns := turnsOf(run)
	i := slices.IndexFunc(turns, func(t turn) bool { return t.key() == nodebench.Key(test, node) })
	if i < 0 {
		return fmt.Errorf("the run has no test %q of node %q", test, node)
	}
	if err := s.collectScores(ctx, run); err != nil {
		s.say("Warning: the scores so far will be saved later: %v", err)
	}
	if err := s.startServers(ctx, run, turns[i]); err != nil {
		return errors.Join(err, s.saveUnmeasured(ctx, run, turns[i], nodebench.Failed, "its server did not start: "+err.Error()))
	}
	return nil
}

func (s Steps) startServers(ctx context.Context, run nodebench.Result, t turn) error {
	ctx, cancel := context.WithTimeout(ctx, serveLimit(t.job))
	defer cancel()
	namespace, options := t.job.Namespace, run.Plan.Deployment
	if err := s.Workloads.RemoveStatefulSets(ctx, namespace); err != nil {
		return err
	}
	site := server.Site{
		Node: t.node, Nodes: run.Nodes, Tolerations: options.Tolerations, PullSecret: options.PullSecret,
		KneepointImage: options.KneepointImage, WorkflowNamespace: s.Home,
	}
	for i, wanted := range t.job.Test.Servers {
		objects, err := server.Objects(t.job, i, site)
		if err == nil {
			err = deploy.CheckPolicies(ctx, objects)
		}
		if err == nil {
			err = s.Workloads.Apply(ctx, namespace, objects)
		}
		if err == nil {
			err = s.Workloads.AwaitReady(ctx, namespace)
		}
		if err != nil {
			return err
		}
		s.say("%s is ready, in %d pod(s)", wanted.Name, t.job.Replicas(wanted))
	}
	pods, err := s.Pods.Pods(ctx, namespace, "")
	if err != nil {
		return err
	}
	return s.noteImages(ctx, run, pods)
}

func (s Steps) saveUnmeasured(ctx context.Context, run nodebench.Result, t turn, status nodebench.Status, reason string) error {
	s.say("%s %s: %s: %s", t.job.Test.Name, t.node, status, reason)
	return s.saveScores(ctx, run, nodebench.Unmeasured(t.job, t.node, status, reason))
}

func (s Steps) saveScores(ctx context.Context, run nodebench.Result, scores []nodebench.Score) error {
	for i := range scores {
		scores[i].Resumption = len(run.Resumptions)
	}
	return s.Runs.SaveScores(ctx, run.Run, scores)
}
