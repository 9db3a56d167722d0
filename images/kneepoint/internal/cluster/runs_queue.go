package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kneepoint/images/kneepoint/internal/record"
)

// One ConfigMap holds the whole queue, so the API server orders the runs and no clock is trusted.
// Argo's mutexes can't do this: a template has a fixed number of them, and a run any number of nodes.
const (
	queueName = "kneepoint.queue"
	queueKey  = "claims.json"
)

// Claim is a run's place in the queue for nodes.
type Claim struct {
	Run         string   `json:"run"`
	Workflow    string   `json:"workflow"`
	WorkflowUID string   `json:"workflow_uid"`
	Measured    []string `json:"measured"`
	Load        []string `json:"load"`
}

// ClaimOf returns the claim of one workflow's runs. A study makes a single claim, so that no other run can come between
// its variants and wait for one while another waits for it.
func ClaimOf(runs ...record.Result) Claim {
	claim := Claim{Run: runs[0].Run, Workflow: runs[0].Workflow, WorkflowUID: runs[0].WorkflowUID}
	if runs[0].InStudy() {
		claim.Run = runs[0].Study.ID
	}
	for _, run := range runs {
		claim.Measured = record.AppendNew(claim.Measured, record.NodeNames(run.MeasuredInAllLanes())...)
		claim.Load = record.AppendNew(claim.Load, record.NodeNames(run.Nodes.Load)...)
	}
	return claim
}

func (c Claim) is(other Claim) bool { return c.Run == other.Run && c.WorkflowUID == other.WorkflowUID }

// Excludes reports whether either claim has pods on a node that the other measures.
func (c Claim) Excludes(other Claim) bool { return c.disturbs(other) || other.disturbs(c) }

// disturbs allows a shared load node, since a generator that lacks CPU makes its own trial invalid.
func (c Claim) disturbs(other Claim) bool {
	return slices.ContainsFunc(slices.Concat(c.Measured, c.Load), func(node string) bool { return slices.Contains(other.Measured, node) })
}

// ahead returns the claims that this one must wait for, or would have to if it joined the queue now.
func (c Claim) ahead(queue []Claim) []Claim {
	if place := slices.IndexFunc(queue, c.is); place >= 0 {
		c, queue = queue[place], queue[:place]
	}
	return slices.DeleteFunc(slices.Clone(queue), func(earlier Claim) bool { return !c.Excludes(earlier) })
}

// Enqueue adds a claim unless it has a place already, and returns the earlier claims that it must wait for.
func (s Runs) Enqueue(ctx context.Context, claim Claim) (ahead []Claim, err error) {
	err = s.changeQueue(ctx, func(queue []Claim) []Claim {
		if !slices.ContainsFunc(queue, claim.is) {
			queue = append(queue, claim)
		}
		ahead = claim.ahead(queue)
		return queue
	})
	return ahead, err
}

// Dequeue removes a claim, if it is there.
func (s Runs) Dequeue(ctx context.Context, claim Claim) error {
	return s.changeQueue(ctx, func(queue []Claim) []Claim { return slices.DeleteFunc(queue, claim.is) })
}

// changeQueue saves the queue if change adds or removes a claim.
func (s Runs) changeQueue(ctx context.Context, change func([]Claim) []Claim) error {
	raced := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	return retryWrite(raced, func() error {
		var queue []Claim
		stored, err := s.configMaps().Get(ctx, queueName, metav1.GetOptions{})
		isNew := apierrors.IsNotFound(err)
		if isNew {
			stored = &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: queueName}}
		} else if err != nil {
			return err
		} else if err := json.Unmarshal([]byte(stored.Data[queueKey]), &queue); err != nil {
			return fmt.Errorf("ConfigMap %s is damaged; delete it while no run is going: %w", queueName, err)
		}

		length := len(queue)
		if queue = change(queue); len(queue) == length {
			return nil
		}
		encoded, err := json.Marshal(queue)
		if err != nil {
			return err
		}
		stored.Data = map[string]string{queueKey: string(encoded)}
		if isNew {
			_, err = s.configMaps().Create(ctx, stored, metav1.CreateOptions{})
		} else {
			_, err = s.configMaps().Update(ctx, stored, metav1.UpdateOptions{})
		}
		return err
	})
}
