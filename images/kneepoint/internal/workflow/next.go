package workflow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/load"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// The last task of each chain in the templates measure and next.
const (
	toRecord     = "next"
	toLoad       = "load"
	toLoadPods   = "load-pod"
	toClients    = "await-clients"
	toSetUp      = "get-ready"
	toResult     = "annotate"
	toComparison = "compare"
	toPause      = "pause"
)

// With spec.MaxTrials, a pause after this many rounds keeps the templates' recursion well under Argo's limit of 100.
const roundsBeforePause = 40

// longestLabel is what Argo takes for a name in its graph, which may have letters, digits, - and . alone.
const longestLabel = 63

// next tells the templates what to do next.
type next struct {
	// Name is shown in Argo's graph.
	Name   string `json:"name"`
	Target string `json:"target"`
	Round  string `json:"round"`
	// Deploy is set if trials remain and the run has no pods.
	Deploy   bool   `json:"deploy"`
	Trial    string `json:"trial,omitempty"`
	Stream   string `json:"stream,omitempty"`
	Rate     string `json:"rate,omitempty"`
	Duration string `json:"duration,omitempty"`
	Warmup   string `json:"warmup,omitempty"`
	Reset    bool   `json:"reset"`
	// Profile has perf started before the load.
	Profile  bool   `json:"profile,omitempty"`
	Deadline string `json:"deadline,omitempty"`
	// Memory is what each load pod asks for.
	Memory string `json:"memory,omitempty"`
	// Branches take the place of a trial where there are several deployments. Argo loops over their Indexes.
	Branches []branch `json:"branches,omitempty"`
	Indexes  string   `json:"indexes"`
}

// branch is one deployment's part of a fan-out, with the JSON inputs of the template that its Task runs.
type branch struct {
	Name    string `json:"name"`
	Task    string `json:"task"`
	Setup   string `json:"setup"`
	Surveys string `json:"surveys"`
	Next    string `json:"next"`
}

// handOverRound describes the turns that are saved with the runs.
func handOverRound(runs []record.Result, number int) (round next, err error) {
	// A profiled trial is always a branch, which the workflow can go on without.
	if run := runs[0]; run.RunsAlone() && !isProfileRound(runs) {
		round = handOverTurn(run.Plan, run.Round.Turns[0])
		round.Target, round.Round, round.Deploy = toRecord, strconv.Itoa(number), len(run.Pods) == 0
		return round, nil
	}
	round = next{Name: fmt.Sprint("round-", number), Target: toRecord, Round: strconv.Itoa(number)}
	if isProfileRound(runs) {
		round.Name = "flame-graph"
	}
	for _, run := range runs {
		for _, turn := range run.Round.Turns {
			err = errors.Join(err, round.add(run.InLane(turn.Lane), false, handOverTurn(run.Plan, turn)))
		}
	}
	return round, err
}

func handOverTurn(p spec.Plan, turn record.Turn) next {
	if turn.SetUp {
		return next{Name: "set-up", Target: toSetUp, Deploy: true}
	}
	duration, warmup := spec.Seconds(turn.DurationS), spec.Seconds(turn.WarmupS)
	return next{
		Name:     fmt.Sprintf("trial-%d.%s.%d-rps", turn.Trial, turn.Phase, turn.Rate),
		Target:   lo.If(p.Outside, toClients).ElseIf(p.Load.Pods == 1, toLoad).Else(toLoadPods),
		Trial:    strconv.Itoa(turn.Trial),
		Stream:   strconv.Itoa(turn.Stream),
		Rate:     strconv.Itoa(turn.Rate),
		Duration: inSeconds(duration),
		Warmup:   inSeconds(warmup),
		Reset:    turn.Reset,
		Deadline: inSeconds(loadDeadline(p, turn)),
		Profile:  isProfiled(turn),
		Memory:   new(loadRequests(p, turn.Rate)[corev1.ResourceMemory]).String(),
	}
}

// handOverResults follows the last round: a run's knee, or each variant's and then their comparison.
func (s Steps) handOverResults(ctx context.Context, runs []record.Result) (next, error) {
	if !runs[0].InStudy() {
		return handOverResult(runs[0]), nil
	}
	workflow, err := s.Workflows.Workflow(ctx, runs[0].Workflow)
	results := next{Name: "results", Target: toComparison}
	for _, run := range runs {
		if run.Status != record.Incomplete {
			err = errors.Join(err, results.add(run, workflow.Artifacts.Usable, handOverResult(run)))
		}
	}
	return results, err
}

func handOverResult(run record.Result) next {
	name := "knee"
	if found, err := knee.Estimate(run.Plan.Search, knee.History(run)); err == nil {
		name = kneeLabel(found)
	}
	return next{Name: name, Target: toResult}
}

func (n *next) add(lane record.Result, artifacts bool, work next) error {
	handover, setupErr := setupOf(lane, artifacts)
	setup, encodeErr := json.Marshal(handover)
	surveys, surveysErr := json.Marshal(record.Hostnames(lo.Ternary(lane.Lane > 1, lane.Nodes.Measured, surveyedNodes(lane.Nodes))))
	task, taskErr := json.Marshal(work)
	n.Branches = append(n.Branches, branch{
		Name: cmp.Or(deploymentLabel(lane), "measured-nodes"), Task: lo.Ternary(work.Deploy, "set-up", "next"), Setup: string(setup), Surveys: string(surveys), Next: string(task),
	})
	indexes, indexErr := json.Marshal(lo.Range(len(n.Branches)))
	n.Indexes = string(indexes)
	return errors.Join(setupErr, encodeErr, surveysErr, taskErr, indexErr)
}

// deploymentLabel is empty for a run that is alone.
func deploymentLabel(lane record.Result) string {
	var parts []string
	if lane.InStudy() {
		parts = append(parts, "variant-"+spec.Slug(lane.Study.Variant))
	}
	if lane.Lane != 0 {
		parts = append(parts, fmt.Sprint("lane-", lane.Lane))
	}
	return strings.Join(parts, ".")
}

// verdictsLabel has capitals for all but a pass, as every label in the graph is green. Too many for a label are counted.
func verdictsLabel(trials []record.Trial) string {
	word := func(t record.Trial) string {
		return lo.Ternary(t.Verdict == record.Pass, string(t.Verdict), strings.ToUpper(string(t.Verdict)))
	}
	label := strings.Join(lo.Map(trials, func(t record.Trial, _ int) string { return fmt.Sprintf("%s.%d-rps", word(t), t.Rate) }), ".")
	if len(label) > longestLabel {
		label = strings.Join(lo.Map(lo.PartitionBy(trials, word), func(alike []record.Trial, _ int) string {
			return fmt.Sprintf("%d-%s", len(alike), word(alike[0]))
		}), ".")
	}
	return cmp.Or(label, "no-trial")
}

func kneeLabel(knee record.Knee) string {
	if knee.Bound == record.Exact {
		return fmt.Sprintf("knee.%.0f-rps", knee.RPS)
	}
	return fmt.Sprintf("knee.%s.%.0f-rps", knee.Bound, knee.RPS)
}

// loadRequests is what each load pod asks for at a rate. The template load has the same figure for the CPU.
func loadRequests(p spec.Plan, rate int) corev1.ResourceList {
	const mebibyte = 1 << 20
	memory := (load.MemoryBytes(p.Load, rate) + mebibyte - 1) / mebibyte * mebibyte
	return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("400m"), corev1.ResourceMemory: *resource.NewQuantity(memory, resource.BinarySI)}
}

// loadDeadline is the longest that a trial's load may take, with the wait for any clients.
func loadDeadline(p spec.Plan, turn record.Turn) time.Duration {
	return p.Load.LoadTime(spec.Seconds(turn.DurationS), spec.Seconds(turn.WarmupS)) + spec.Seconds(p.ClientTimeoutS) + deadlineMargin
}
