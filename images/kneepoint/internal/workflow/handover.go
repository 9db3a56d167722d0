package workflow

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/deploy/placement"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/load"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

const (
	// With plan.MaxTrials, this keeps the templates' recursion well under Argo's limit of 100.
	trialsPerRound = 40
	// A step's deadline leaves it time to name its own failure.
	deadlineMargin = 5 * time.Minute
)

// setup is the output of check that the later templates read. Argo's expressions take it apart, and
// would print a large number in exponent form, so every value but a condition is a string.
type setup struct {
	Run             string `json:"run"`
	Record          string `json:"record"`
	Namespace       string `json:"namespace"`
	Prepare         bool   `json:"prepare"`
	Idle            bool   `json:"idle"`
	Artifacts       bool   `json:"artifacts"`
	Placement       string `json:"placement"`
	Tolerations     string `json:"tolerations"`
	DeployImage     string `json:"deploy_image"`
	LoadImage       string `json:"load_image"`
	Parts           string `json:"parts"`
	RolloutDeadline string `json:"rollout_deadline"`
	// Suffix ends the names of the workflow's outputs for one size of a scale-out.
	Suffix string `json:"suffix"`
}

func setupOf(run record.Result, workflow cluster.Workflow) (setup, error) {
	p := run.Plan
	patch, err := placement.PodSpecPatch(run.Nodes.Load, p.Deployment.Tolerations)
	if err != nil {
		return setup{}, err
	}
	tolerations, err := placement.PodSpecPatch(nil, p.Deployment.Tolerations)
	if err != nil {
		return setup{}, err
	}
	parts := make([]int, p.Load.Pods)
	for i := range parts {
		parts[i] = i
	}
	partList, err := json.Marshal(parts)
	return setup{
		Run:             run.Run,
		Record:          cluster.RecordName(run.Run),
		Namespace:       p.Deployment.Namespace,
		Prepare:         p.Deployment.Application().HasData(),
		Idle:            run.Power != nil && !run.Power.Estimated && p.Power.IdleS > 0,
		Artifacts:       workflow.Artifacts.Usable,
		Placement:       patch,
		Tolerations:     tolerations,
		DeployImage:     p.DeployImage,
		LoadImage:       p.LoadImage,
		Parts:           string(partList),
		RolloutDeadline: inSeconds(2*spec.Seconds(p.RolloutTimeoutS) + restoreTimeout + deadlineMargin),
	}, err
}

// upcoming is a trial that has yet to run.
type upcoming struct {
	knee.Step
	Number  int
	Reset   bool
	WarmupS int
}

// upcomingTrial follows from the saved run alone, so record can tell again what its load pods were asked for.
func upcomingTrial(run record.Result) (upcoming, error) {
	p, past := run.Plan, run.Trials
	step, err := knee.Next(p.Search, knee.History(run))
	coming := upcoming{Step: step, Number: len(past) + 1}
	if err == nil {
		err = checkEnough(run, step)
	}
	if step.Done || err != nil {
		return coming, err
	}
	var previous *record.Trial
	if onThesePods := run.SinceResumption(); len(onThesePods) > 0 {
		previous = &onThesePods[len(onThesePods)-1]
	}
	// A store that restarted has lost its data, which even a plan without resets must mend.
	damaged := previous != nil && len(previous.Restarts)+len(previous.Disruptions)+len(previous.DataLoss) > 0
	// A probe needs no equal start, only no backlog.
	backlog := previous != nil && previous.Verdict != record.Pass
	coming.Reset = damaged || (p.Reset && (step.Phase == record.Deciding || backlog))
	// Even without a reset, the application's connection pools go cold between trials.
	if step.Phase == record.Deciding || coming.Reset || previous == nil {
		coming.WarmupS = p.WarmupS
	}
	return coming, nil
}

// checkEnough keeps a run from closing with fewer trials than its knee needs. Such a run can be resumed.
func checkEnough(run record.Result, step knee.Step) error {
	planned, found := run.Plan.Search.WithDefaults().DecidingTrials, step.Knee
	switch {
	case !step.Done && len(run.SinceResumption()) >= spec.MaxTrials:
		return fmt.Errorf("the search needs more than the %d trials that one workflow can hold", spec.MaxTrials)
	// A generator that runs out above every pass gives a true lower bound, but not one that runs out around the knee.
	case step.Done && found.Method == spec.Adaptive && found.Bound == record.Exact && found.Trials < planned:
		return fmt.Errorf("only %d of the %d deciding trials gave a verdict", found.Trials, planned)
	case step.Done && found.Method != spec.Sweep && endsOnAnOfferableRate(knee.History(run)):
		return errors.New("the generator failed at a rate that it had already offered, so the search was cut short")
	}
	return nil
}

// endsOnAnOfferableRate reports whether the last trial was invalid, though another at that rate or above was valid.
func endsOnAnOfferableRate(trials []knee.Observation) bool {
	last := trials[len(trials)-1]
	return last.Verdict == record.Invalid &&
		slices.ContainsFunc(trials, func(t knee.Observation) bool { return t.Verdict != record.Invalid && t.Rate >= last.Rate })
}

// loadRequests is what each load pod asks for at a rate. The template load has the same figure for the CPU.
func loadRequests(p spec.Plan, rate int) corev1.ResourceList {
	const mebibyte = 1 << 20
	memory := (load.MemoryBytes(p.Load, rate) + mebibyte - 1) / mebibyte * mebibyte
	return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("400m"), corev1.ResourceMemory: *resource.NewQuantity(memory, resource.BinarySI)}
}

func inSeconds(duration time.Duration) string { return fmt.Sprintf("%.0fs", duration.Seconds()) }
