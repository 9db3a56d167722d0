package workflow

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
)

// Record judges and saves a trial, publishes it, and chooses the next. Run again, it leaves the saved trial as it is.
func (s Steps) Record(ctx context.Context, run record.Result, number int) error {
	if number == len(run.Trials)+1 {
		judged, parts, err := s.judge(ctx, run)
		if err != nil {
			return err
		}
		if err := s.observeAndSave(ctx, run, &judged, parts); err != nil {
			return err
		}
		if err := s.fitToIterations(ctx, &run, judged, parts); err != nil {
			return err
		}
		run.Trials = append(run.Trials, judged)
	}
	if number != len(run.Trials) {
		return fmt.Errorf("trial %d can't be recorded, as run %s has %d saved", number, run.Run, len(run.Trials))
	}
	latest := run.Trials[number-1]
	s.sayTrial(latest)
	if len(latest.Restarts) > 0 {
		if err := s.notePods(ctx, run, func(saved *record.Result) { saved.AddNotes(latest.RestartNote()) }); err != nil {
			return err
		}
	}
	s.publish(ctx, run)

	if err := checkSetAside(run); err != nil {
		return err
	}
	coming, err := upcomingTrial(run)
	if err != nil && latest.Verdict == record.Invalid {
		return fmt.Errorf("%w; the last trial was invalid because: %s", err, strings.Join(latest.Reasons, "; "))
	}
	if err == nil && !coming.Done {
		err = s.checkStillLoadable(ctx, run)
	}
	if err != nil {
		return err
	}
	if coming.Reset {
		s.beginReset(ctx, run)
	}
	return s.output(map[string]any{"next": coming.handoverInRound(run.Plan), "verdict": latest.Summary(), "label": verdictLabel(latest)})
}

func (s Steps) observeAndSave(ctx context.Context, run record.Result, t *record.Trial, parts []record.Part) error {
	s.observe(ctx, run, t, parts)
	if err := s.Runs.SaveGeneratorOutput(ctx, run.Run, t.Number, parts); err != nil {
		t.Warnings = append(t.Warnings, "the generator's output was not saved: "+err.Error())
	}
	return s.Runs.SaveTrial(ctx, run.Run, *t)
}

// judge gives the verdict on the trial that has just run.
func (s Steps) judge(ctx context.Context, run record.Result) (record.Trial, []record.Part, error) {
	p := run.Plan
	asked, err := upcomingTrial(run)
	if err != nil {
		return record.Trial{}, nil, err
	}
	parts, err := s.Runs.In(p.Deployment.Namespace).Parts(ctx, asked.Number)
	if err != nil {
		return record.Trial{}, nil, err
	}
	pods, err := s.measuredPods(ctx, p.Deployment)
	if err != nil {
		return record.Trial{}, nil, err
	}

	outcome := knee.Judge(record.TrialSpec{
		Rate: asked.Rate, DurationS: float64(asked.DurationS), Pods: p.Load.Pods, SLA: p.Load.SLA, Probe: asked.Phase == record.Probe,
	}, parts)
	if len(parts) < p.Load.Pods {
		outcome.Because(record.ReasonLoadPod, s.loadPodTroubles(ctx, run, asked.Number)...)
	}
	marks := cluster.RestartMarks(pods)
	judged := record.Trial{
		Number:    asked.Number,
		Phase:     asked.Phase,
		Rate:      asked.Rate,
		DurationS: asked.DurationS,
		WarmupS:   asked.WarmupS,
		Restarts:  cluster.Restarted(run.Pods, marks),
		Recorded:  time.Now().UTC(),
		Outcome:   outcome,
	}
	// A store that restarted has lost its data anyway.
	if outcome.Verdict != record.Invalid && len(judged.Restarts) == 0 {
		if err := s.checkDataAfter(ctx, run, &judged); err != nil {
			judged.Disruptions = []string{"the data could not be checked: " + err.Error()}
		}
	}
	if err := checkSameSize(run, pods); err != nil {
		judged.Disruptions = append(judged.Disruptions, err.Error())
	}
	err = s.excuseDisruption(ctx, run, &judged, marks)
	return judged, parts, err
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

func (s Steps) sayTrial(t record.Trial) {
	s.say("Trial %d (%s): %s", t.Number, t.Phase, t.Summary())
	for _, warning := range t.Warnings {
		s.say("  Warning: %s", warning)
	}
	if len(t.Alerts) > 0 {
		s.say("  Alerts: %s", strings.Join(t.Alerts, ", "))
	}
	if len(t.Restarts) > 0 {
		s.say("  Restarted: %s", strings.Join(t.Restarts, ", "))
	}
}
