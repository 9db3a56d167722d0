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
)

// Delete removes a run's record, its series and its finished pods. It keeps a record that a workflow or Cleanup still needs.
func (s Steps) Delete(ctx context.Context, id string) error {
	saved, err := s.Runs.Header(ctx, id)
	if damaged, isDamaged := errors.AsType[cluster.Damaged](err); isDamaged {
		damaged.Run = id
		saved = standIn(damaged)
	} else if err != nil {
		return err
	}
	run := saved.Common()
	run.Plan.Assign(id)
	namespace, name, err := s.anyNamespace(ctx, run)
	switch {
	case err != nil:
		return err
	case run.Status == record.Running:
		return fmt.Errorf("run %s has not ended: stop it with `argo stop %s`, or if its workflow has ended, run `kneepoint cleanup`", id, run.Workflow)
	case namespace.Exists:
		return fmt.Errorf("run %s still has a deployment: first `kubectl delete namespace %s`", id, name)
	}

	// Monitoring may have been uninstalled, which must not make a result impossible to delete.
	if err := publish.Forget(ctx, run.Plan.Monitoring.PushgatewayURL, id); err != nil {
		s.say("Warning: the run's series may still be in the Pushgateway: %v", err)
	}
	if err := s.deletePods(ctx, run); err != nil {
		return fmt.Errorf("deleting the run's pods: %w", err)
	}
	return s.Runs.Delete(ctx, id)
}

// deletePods leaves a study's pods until its last run is deleted, as its runs share one workflow.
func (s Steps) deletePods(ctx context.Context, run record.Result) error {
	siblings, damaged, err := s.Runs.List(ctx, run.WorkflowUID)
	if err != nil || len(siblings)+len(damaged) > 1 {
		return err
	}
	pods, err := s.Pods.Pods(ctx, s.Home, cluster.ArgoWorkflowLabel)
	for _, pod := range pods {
		owner := metav1.GetControllerOf(&pod)
		beforeResuming := slices.ContainsFunc(run.Resumptions, func(r record.Resumption) bool {
			return r.Workflow == pod.Labels[cluster.ArgoWorkflowLabel] && pod.CreationTimestamp.Time.Before(r.At)
		})
		finished := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
		if finished && (beforeResuming || (owner != nil && string(owner.UID) == run.WorkflowUID)) {
			err = errors.Join(err, s.Pods.DeletePod(ctx, pod))
		}
	}
	return err
}
