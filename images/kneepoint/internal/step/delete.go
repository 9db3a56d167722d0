package step

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kneepoint/images/kneepoint/internal/kube"
	"kneepoint/images/kneepoint/internal/plan"
	"kneepoint/images/kneepoint/internal/promql"
	"kneepoint/images/kneepoint/internal/result"
	"kneepoint/images/kneepoint/internal/runs"
)

// Delete removes a run's record, its series and its finished pods. It keeps a record that a workflow or Cleanup still needs.
func (s Steps) Delete(ctx context.Context, id string) error {
	run, err := s.store().Header(ctx, id)
	if damaged, isDamaged := errors.AsType[runs.Damaged](err); isDamaged {
		run, err = result.Result{Run: id, WorkflowUID: damaged.WorkflowUID}, nil
		run.Plan.Monitoring.PushgatewayURL = plan.Defaults()["pushgateway-url"]
	}
	if err != nil {
		return err
	}
	deployed, err := s.Cluster.HasNamespace(ctx, run.WorkflowUID, plan.NamespaceOf(id))
	switch {
	case err != nil:
		return err
	case run.Status == result.Running:
		return fmt.Errorf("run %s has not ended: stop it with `argo stop %s`, or if its workflow has ended, run `kneepoint cleanup`", id, run.Workflow)
	case deployed:
		return fmt.Errorf("run %s still has a deployment: first `kubectl delete namespace %s`", id, plan.NamespaceOf(id))
	}

	// Monitoring may have been uninstalled, which must not make a result impossible to delete.
	if err := promql.Forget(ctx, run.Plan.Monitoring.PushgatewayURL, id); err != nil {
		s.say("Warning: the run's series may still be in the Pushgateway: %v", err)
	}
	if err := s.deletePods(ctx, run); err != nil {
		return fmt.Errorf("deleting the run's pods: %w", err)
	}
	return s.store().Delete(ctx, id)
}

// deletePods leaves a scale-out's pods until its last run is deleted, as its runs share one workflow.
func (s Steps) deletePods(ctx context.Context, run result.Result) error {
	siblings, damaged, err := s.store().List(ctx, run.WorkflowUID)
	if err != nil || len(siblings)+len(damaged) > 1 {
		return err
	}
	pods, err := s.Cluster.Pods(ctx, s.Cluster.Home, kube.ArgoWorkflowLabel)
	for _, pod := range pods {
		owner := metav1.GetControllerOf(&pod)
		beforeResuming := slices.ContainsFunc(run.Resumptions, func(r result.Resumption) bool {
			return r.Workflow == pod.Labels[kube.ArgoWorkflowLabel] && pod.CreationTimestamp.Time.Before(r.At)
		})
		finished := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
		if finished && (beforeResuming || (owner != nil && string(owner.UID) == run.WorkflowUID)) {
			err = errors.Join(err, s.Cluster.DeletePod(ctx, pod))
		}
	}
	return err
}
