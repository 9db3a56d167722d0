package workflow

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/publish"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// Delete removes a run's record, its series and its finished pods. It keeps a record that a workflow or Cleanup still needs.
func (s Steps) Delete(ctx context.Context, id string) error {
	run, err := s.store().Header(ctx, id)
	if damaged, isDamaged := errors.AsType[cluster.Damaged](err); isDamaged {
		run, err = record.Result{Run: id, WorkflowUID: damaged.WorkflowUID}, nil
		run.Plan.Monitoring.PushgatewayURL = params.Defaults()["pushgateway-url"]
	}
	if err != nil {
		return err
	}
	deployed, err := s.Cluster.HasNamespace(ctx, run.WorkflowUID, spec.NamespaceOf(id))
	switch {
	case err != nil:
		return err
	case run.Status == record.Running:
		return fmt.Errorf("run %s has not ended: stop it with `argo stop %s`, or if its workflow has ended, run `kneepoint cleanup`", id, run.Workflow)
	case deployed:
		return fmt.Errorf("run %s still has a deployment: first `kubectl delete namespace %s`", id, spec.NamespaceOf(id))
	}

	// Monitoring may have been uninstalled, which must not make a result impossible to delete.
	if err := publish.Forget(ctx, run.Plan.Monitoring.PushgatewayURL, id); err != nil {
		s.say("Warning: the run's series may still be in the Pushgateway: %v", err)
	}
	if err := s.deletePods(ctx, run); err != nil {
		return fmt.Errorf("deleting the run's pods: %w", err)
	}
	return s.store().Delete(ctx, id)
}

// deletePods leaves a scale-out's pods until its last run is deleted, as its runs share one workflow.
func (s Steps) deletePods(ctx context.Context, run record.Result) error {
	siblings, damaged, err := s.store().List(ctx, run.WorkflowUID)
	if err != nil || len(siblings)+len(damaged) > 1 {
		return err
	}
	pods, err := s.Cluster.Pods(ctx, s.Cluster.Home, cluster.ArgoWorkflowLabel)
	for _, pod := range pods {
		owner := metav1.GetControllerOf(&pod)
		beforeResuming := slices.ContainsFunc(run.Resumptions, func(r record.Resumption) bool {
			return r.Workflow == pod.Labels[cluster.ArgoWorkflowLabel] && pod.CreationTimestamp.Time.Before(r.At)
		})
		finished := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
		if finished && (beforeResuming || (owner != nil && string(owner.UID) == run.WorkflowUID)) {
			err = errors.Join(err, s.Cluster.DeletePod(ctx, pod))
		}
	}
	return err
}
