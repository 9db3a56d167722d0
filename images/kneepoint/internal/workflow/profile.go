package workflow

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/samber/lo/parallel"
	corev1 "k8s.io/api/core/v1"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// Both end well inside their steps' deadlines, since a step that Argo ended would fail the run.
const (
	startProfilersTimeout = 8 * time.Minute
	recordProfileTimeout  = 7 * time.Minute
)

func (s Steps) checkProfiler(ctx context.Context, p spec.Plan) []error {
	if !p.FlameGraph {
		return nil
	}
	if nodes := p.Deployment.Nodes; nodes > spec.MaxProfiledNodes {
		return []error{fmt.Errorf("flame-graph: a result holds the profiles of %d nodes, not %d", spec.MaxProfiledNodes, nodes)}
	}
	if err := s.Profilers.CheckProfiler(ctx); err != nil {
		return []error{fmt.Errorf("flame-graph: %w", err)}
	}
	return nil
}

// Profile starts perf on the measured nodes, ahead of the profiled trial's load. What went wrong is for record to save.
func (s Steps) Profile(ctx context.Context, lane record.Result) error {
	ctx, cancel := context.WithTimeout(ctx, startProfilersTimeout)
	defer cancel()
	turn, nodes := lo.FirstOrEmpty(lane.Round.Turns), record.NodeNames(lane.Nodes.Measured)
	// The longer that perf may have to record, the less often it samples. Any clients have only just sent a trial.
	lane.Plan.ClientTimeoutS = 0
	failures := s.Profilers.StartProfilers(ctx, cluster.ProfileOrder{
		Run: lane.Run, WorkflowUID: lane.WorkflowUID, Nodes: nodes,
		Window: spec.Seconds(turn.DurationS), Longest: loadDeadline(lane.Plan, turn) + startProfilersTimeout,
	})
	for _, failure := range failures {
		s.say("Warning: %s", failure)
	}
	s.say("perf is recording on %d of %d node(s)", len(nodes)-len(failures), len(nodes))
	return nil
}

// recordProfiles is Record's part in a round of profiled trials. Whatever went wrong in one costs its run only the flame graph.
func (s Steps) recordProfiles(ctx context.Context, runs []record.Result, round int) (trials []record.Trial, err error) {
	bounded, cancel := context.WithTimeout(ctx, recordProfileTimeout)
	defer cancel()
	// At once, so that one variant's lost node doesn't use up the others' time.
	failures := parallel.Map(runs, func(run record.Result, _ int) error {
		turn := lo.FirstOrEmpty(run.Round.Turns)
		if run.Round.Number != round || !isProfiled(turn) || !awaitsProfile(run) {
			return nil
		}
		profile, err := s.collectProfile(bounded, run, turn)
		if profile == nil {
			return err
		}
		return s.Runs.SaveProfile(ctx, run.Run, *profile)
	})
	for i, run := range runs {
		if failures[i] != nil {
			err = s.giveUpProfile(ctx, &runs[i], run.Round.Turns[0].Lane, failures[i])
		} else {
			runs[i], err = s.Runs.Get(ctx, run.Run)
		}
		if err != nil {
			return nil, err
		}
		if profile := runs[i].Profile; runs[i].HasCurrentProfile() && !run.HasCurrentProfile() {
			trials = append(trials, profile.Trial)
			s.sayTrial(run.InLane(profile.Trial.Lane), profile.Trial)
			for _, missing := range profile.NotMeasured {
				s.say("  Warning: %s", missing)
			}
		}
	}
	s.stopProfilers(ctx, runs[0])
	return trials, nil
}

// giveUpProfile notes why a run has no flame graph. What failed in its lane is then no failure of the run.
func (s Steps) giveUpProfile(ctx context.Context, run *record.Result, lane int, cause error) error {
	note := noProfileNote(cause)
	s.say("Warning: %s", note.Text)
	err := s.Runs.InLane(lane).Update(ctx, run.Run, func(saved *record.Result) {
		saved.AddNotes(note)
		saved.Failure = ""
	})
	if err == nil {
		*run, err = s.Runs.Get(ctx, run.Run)
	}
	return err
}

// collectProfile returns nil after a turn that only set the deployment up.
func (s Steps) collectProfile(ctx context.Context, run record.Result, turn record.Turn) (*record.Profile, error) {
	lane := run.InLane(turn.Lane)
	switch {
	case lane.Failure != "":
		return nil, errors.New(lane.Failure)
	case turn.SetUp && lane.State == "":
		return nil, errors.New("a step that was deploying the application again was lost")
	case turn.SetUp:
		return nil, nil
	}
	trial, parts, err := s.judge(ctx, run, turn)
	if err != nil {
		return nil, err
	}
	if !trial.End.After(trial.Start) {
		return nil, errors.New("its trial sent no load: " + strings.Join(trial.Reasons, "; "))
	}
	trial.Usage, trial.Power = s.measureUsage(ctx, lane, trial, parts)
	pods, err := s.measuredPods(ctx, lane.Plan.Deployment)
	if err != nil {
		return nil, err
	}
	workloads := lo.SliceToMap(pods, func(pod corev1.Pod) (string, string) {
		return string(pod.UID), usagePod(lane.Plan.Deployment, pod).Service
	})
	profile := &record.Profile{Trial: trial}
	profile.Nodes, profile.NotMeasured = s.Profilers.CollectProfiles(ctx, run.Run, record.NodeNames(lane.Nodes.Measured), trial.Start, trial.End, workloads)
	if len(profile.Nodes) == 0 {
		return nil, errors.New(strings.TrimSuffix(strings.Join(profile.NotMeasured, " "), "."))
	}
	return profile, nil
}

// stopProfilers can't fail a run, as each of its pods also has a deadline.
func (s Steps) stopProfilers(ctx context.Context, run record.Result) {
	if err := s.Profilers.StopProfilers(ctx, run.WorkflowUID); err != nil {
		s.say("Warning: the profilers' pods were not removed: %v", err)
	}
}
