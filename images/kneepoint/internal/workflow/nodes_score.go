package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report"
	"kneepoint/images/kneepoint/internal/report/publish"
)

const (
	costingTimeout = 4 * time.Minute
	testLabel      = "kneepoint.io/test"
	nodeAnnotation = "kneepoint.io/node"
)

// Score saves a score for every test, flags the nodes that are slower than their twins, and publishes the result.
// It fails only if nothing at all was measured, or so that Reopen repeats a test whose pod was lost.
func (s Steps) Score(ctx context.Context, run nodebench.Result) error {
	// Argo may repeat the step after it has completed the run.
	if run.Status != record.Complete {
		var err error
		if run, err = s.completeScores(ctx, run); err != nil {
			return err
		}
	}
	s.publish(ctx, run)
	s.say("%s", report.Table(run))
	if run.CountScores(nodebench.Measured) == 0 {
		return fmt.Errorf("no test gave a figure: see `kneepoint runs get %s`", run.Run)
	}
	return s.output(map[string]any{
		"run": run.Run, "summary": run.Summary(), "dashboard": publish.RunLink(run),
		"slow-nodes": strings.Join(run.SlowNodes(), ","), "failed": strconv.Itoa(run.CountScores(nodebench.Failed)),
	})
}

func (s Steps) completeScores(ctx context.Context, run nodebench.Result) (nodebench.Result, error) {
	if err := checkOpen(run); err != nil {
		return run, err
	}
	if err := s.collectScores(ctx, run); err != nil {
		return run, err
	}
	saved, err := s.Runs.Load(ctx, run.Run)
	if err != nil {
		return run, err
	}
	if run = saved.(nodebench.Result); s.repeatsLostTests(ctx, run) {
		return run, fmt.Errorf("the pods of %d test(s) left no scores, so the step reopen runs them again", len(turnsLeft(run)))
	}
	if err = s.settleMissing(ctx, run); err == nil {
		run.Scores, err = s.Runs.Scores(ctx, run.Run)
	}
	if err != nil {
		return run, err
	}

	run.Status, run.Finished = record.Complete, time.Now().UTC()
	run.Slow = run.FindSlow()
	noteLimits(&run)
	if len(run.Twins()) > 1 {
		run.Note(record.NoteNodes, "The nodes differ in architecture, CPU model, CPU count or instance type. Each is checked only against its own kind, "+
			"and price-per-hour, idle-watts and peak-watts, which describe one kind, are not used.")
	}
	return run, s.Runs.Replace(ctx, run)
}

// noteLimits says which nodes could not be checked, and which figures may not be the nodes' own.
func noteLimits(run *nodebench.Result) {
	for _, twins := range run.Twins() {
		if len(twins) == 1 && len(run.Nodes.Measured) > 1 {
			run.Notef(record.NoteNodes, "Node %s has no twin, so it can't be flagged as slow.", run.Nodes.Named(twins[0])[0])
		}
	}
	for _, test := range run.Benchmarks.Tests {
		measured := slices.ContainsFunc(run.Scores, func(s nodebench.Score) bool { return s.Test == test.Name && s.Status == nodebench.Measured })
		if measured && test.Caveat != "" {
			run.Note(record.NoteTest, test.Name+": "+test.Caveat)
		}
	}
}

func keyOf(s nodebench.Score) string { return nodebench.Key(s.Test, s.Node) }

// settleMissing saves the reason for each test that left no scores.
func (s Steps) settleMissing(ctx context.Context, run nodebench.Result) error {
	pods, failure := s.podsSinceResumption(ctx, run, testLabel)
	saved := run.Settled()
	for _, t := range turnsOf(run) {
		switch {
		case saved[t.key()]:
		case t.job.Test.Skip != "":
			failure = errors.Join(failure, s.saveUnmeasured(ctx, run, t, nodebench.Skipped, t.job.Test.Skip))
		default:
			failure = errors.Join(failure, s.saveUnmeasured(ctx, run, t, nodebench.Failed, "its pod saved no scores: "+fateOf(t, pods)))
		}
	}
	return failure
}

func fateOf(t turn, pods []corev1.Pod) string {
	for _, pod := range pods {
		if pod.Labels[testLabel] == t.job.Test.Name && pod.Annotations[nodeAnnotation] == t.node {
			return cmp.Or(cluster.PodTrouble(pod), "it is "+string(pod.Status.Phase))
		}
	}
	return "it never started, or was deleted"
}

// collectScores copies new scores out of the run's namespace, which will be torn down, and adds their costs.
func (s Steps) collectScores(ctx context.Context, run nodebench.Result) error {
	fresh, err := s.Runs.In(run.Plan.Deployment.Namespace).Scores(ctx, run.Run)
	if err != nil {
		return err
	}
	saved := run.Settled()
	fresh = slices.DeleteFunc(fresh, func(s nodebench.Score) bool { return saved[keyOf(s)] })
	if unpowered := s.addCosts(ctx, run, fresh); unpowered != nil {
		err = s.Runs.Update(ctx, run.Run, func(saved *record.Result) {
			if saved.NoteOf(record.NoteNoPower) == "" {
				saved.Note(record.NoteNoPower, "Some scores have no watts: "+unpowered.Error()+".")
			}
		})
	}
	for _, scores := range lo.PartitionBy(fresh, keyOf) {
		err = errors.Join(err, s.saveScores(ctx, run, scores))
	}
	return err
}
