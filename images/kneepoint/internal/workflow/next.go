package workflow

import (
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"kneepoint/images/kneepoint/internal/load"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// The last task of each chain in the template next.
const (
	toTrial  = "next"
	toResult = "annotate"
	toPause  = "pause"
)

// next tells the templates what to do next.
type next struct {
	// Name is shown in Argo's graph, which allows letters, digits, - and . alone.
	Name   string `json:"name"`
	Target string `json:"target"`
	// Deploy is set by claim, if trials remain and the run has no pods.
	Deploy   bool   `json:"deploy"`
	Trial    string `json:"trial,omitempty"`
	Rate     string `json:"rate,omitempty"`
	Duration string `json:"duration,omitempty"`
	Warmup   string `json:"warmup,omitempty"`
	Reset    bool   `json:"reset"`
	Deadline string `json:"deadline,omitempty"`
	// Memory is what each load pod asks for.
	Memory string `json:"memory,omitempty"`
}

// handover begins a round.
func (u upcoming) handover(p spec.Plan) next {
	if u.Done {
		return next{Name: kneeLabel(*u.Knee), Target: toResult}
	}
	duration, warmup := spec.Seconds(u.DurationS), spec.Seconds(u.WarmupS)
	return next{
		Name:     fmt.Sprintf("trial-%d.%s.%d-rps", u.Number, u.Phase, u.Rate),
		Target:   toTrial,
		Trial:    strconv.Itoa(u.Number),
		Rate:     strconv.Itoa(u.Rate),
		Duration: inSeconds(duration),
		Warmup:   inSeconds(warmup),
		Reset:    u.Reset,
		Deadline: inSeconds(p.Load.LoadTime(duration, warmup) + deadlineMargin),
		Memory:   new(loadRequests(p, u.Rate)[corev1.ResourceMemory]).String(),
	}
}

// handoverInRound follows a trial, and ends the round if that is full.
func (u upcoming) handoverInRound(p spec.Plan) next {
	if !u.Done && u.Number%trialsPerRound == 1 {
		return next{Name: "end-of-round", Target: toPause}
	}
	return u.handover(p)
}

// verdictLabel has capitals for all but a pass, as every label in the graph is green.
func verdictLabel(t record.Trial) string {
	verdict := string(t.Verdict)
	if t.Verdict != record.Pass {
		verdict = strings.ToUpper(verdict)
	}
	return fmt.Sprintf("%s.%d-rps", verdict, t.Rate)
}

func kneeLabel(knee record.Knee) string {
	if knee.Bound == record.Exact {
		return fmt.Sprintf("knee.%.0f-rps", knee.RPS)
	}
	return fmt.Sprintf("knee.%s.%.0f-rps", knee.Bound, knee.RPS)
}

// With spec.MaxTrials, this keeps the templates' recursion well under Argo's limit of 100.
const trialsPerRound = 40

// loadRequests is what each load pod asks for at a rate. The template load has the same figure for the CPU.
func loadRequests(p spec.Plan, rate int) corev1.ResourceList {
	const mebibyte = 1 << 20
	memory := (load.MemoryBytes(p.Load, rate) + mebibyte - 1) / mebibyte * mebibyte
	return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("400m"), corev1.ResourceMemory: *resource.NewQuantity(memory, resource.BinarySI)}
}
