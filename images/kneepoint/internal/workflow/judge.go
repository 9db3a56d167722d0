package workflow

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// judge gives the verdict on a trial that has just run.
func (s Steps) judge(ctx context.Context, whole record.Result, asked record.Turn) (record.Trial, []record.Part, error) {
	run := whole.InLane(asked.Lane)
	p := run.Plan
	if !run.RunsAlone() || run.Failure != "" || isProfiled(asked) {
		if obstacle := s.whyNoLoad(ctx, run, asked); obstacle != nil {
			unrun := trialOf(asked, knee.Judge(specOf(p, asked), nil))
			unrun.Disruptions = []string{obstacle.Error()}
			unrun.Overrule(record.Invalid)
			unrun.Because(record.ReasonDisrupted, unrun.Disruptions...)
			return unrun, nil, nil
		}
	}
	parts, err := s.Runs.In(p.Deployment.Namespace).Parts(ctx, asked.Trial)
	if err != nil {
		return record.Trial{}, nil, err
	}
	pods, err := s.measuredPods(ctx, p.Deployment)
	if err != nil {
		return record.Trial{}, nil, err
	}

	outcome := knee.Judge(specOf(p, asked), parts)
	if len(parts) < p.Load.Pods {
		outcome.Because(record.ReasonLoadPod, s.loadPodTroubles(ctx, run, asked.Trial)...)
	}
	marks := cluster.RestartMarks(pods)
	judged := trialOf(asked, outcome)
	judged.Restarts = cluster.Restarted(run.Pods, marks)
	// A store that restarted has lost its data anyway.
	if outcome.Verdict != record.Invalid && len(judged.Restarts) == 0 {
		if err := s.checkDataAfter(ctx, run, &judged); err != nil {
			judged.Disruptions = []string{"the data could not be checked: " + err.Error()}
		}
	}
	if err := checkSameSize(run, pods); err != nil {
		judged.Disruptions = append(judged.Disruptions, err.Error())
	}
	err = s.excuseDisruption(ctx, run, &judged, marks, recentDoubts(whole))
	return judged, parts, err
}

func specOf(p spec.Plan, asked record.Turn) record.TrialSpec {
	return record.TrialSpec{Rate: asked.Rate, DurationS: float64(asked.DurationS), Pods: p.Load.Pods, SLA: p.Load.SLA, Probe: asked.Phase == record.Probe}
}

func trialOf(asked record.Turn, outcome record.Outcome) record.Trial {
	return record.Trial{
		Number: asked.Trial, Lane: asked.Lane, Phase: asked.Phase, Rate: asked.Rate, DurationS: asked.DurationS, WarmupS: asked.WarmupS,
		Recorded: time.Now().UTC(), Outcome: outcome,
	}
}

// whyNoLoad says what kept a deployment from its trial, if anything did.
func (s Steps) whyNoLoad(ctx context.Context, lane record.Result, asked record.Turn) error {
	switch {
	case lane.Failure != "":
		return errors.New(lane.Failure)
	case asked.Reset && !slices.ContainsFunc(lane.Resets, func(reset record.Reset) bool { return reset.BeforeTrial == asked.Trial }):
		return errors.New("the pod of its reset was lost, or passed its deadline")
	}
	return s.checkNamespace(ctx, lane)
}

func (s Steps) loadPods(ctx context.Context, run string, number int) ([]corev1.Pod, error) {
	return s.Pods.Pods(ctx, s.Home, labels.Set{cluster.RunLabel: run, cluster.TrialLabel: strconv.Itoa(number)}.String())
}

// loadPodTroubles says what became of the load pods that saved nothing, as far as Kubernetes still knows.
func (s Steps) loadPodTroubles(ctx context.Context, run record.Result, number int) []string {
	pods, err := s.loadPods(ctx, run.Run, number)
	if err != nil {
		return []string{"the load pods could not be listed: " + err.Error()}
	}
	var troubles []string
	if len(pods) < run.Plan.Load.Pods {
		if refusal := s.Causes.Refusal(ctx, run.Workflow, run.WorkflowUID); refusal != "" {
			troubles = append(troubles, refusal)
		}
	}
	for _, pod := range pods {
		if trouble := cluster.PodTrouble(pod); trouble != "" {
			troubles = append(troubles, fmt.Sprintf("load pod %s: %s", pod.Name, trouble))
		}
	}
	return troubles
}
