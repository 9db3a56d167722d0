package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kneepoint/images/kneepoint/internal/spec"
)

// copyLabel marks a Job that StartJobs made, with its stage.
const copyLabel = "kneepoint.io/copy"

// StartJobs runs a copy of each of a stage's Jobs, in place of the last copies. A Job itself can run only once.
func (c *Cluster) StartJobs(ctx context.Context, namespace string, stage spec.Stage) error {
	jobs := c.Client.BatchV1().Jobs(namespace)
	originals, err := jobs.List(ctx, metav1.ListOptions{LabelSelector: spec.StageLabel + "=" + string(stage)})
	if err != nil || len(originals.Items) == 0 {
		return err
	}
	withPods := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
	if err := jobs.DeleteCollection(ctx, withPods, metav1.ListOptions{LabelSelector: copyLabel + "=" + string(stage)}); err != nil {
		return err
	}
	for _, original := range originals.Items {
		job := batchv1.Job{
			ObjectMeta: metav1.ObjectMeta{GenerateName: original.Name + "-", Labels: map[string]string{copyLabel: string(stage)}}, Spec: original.Spec,
		}
		// Kubernetes added the selector and these labels, which tie pods to the original.
		job.Spec.Suspend, job.Spec.Selector, job.Spec.ManualSelector = nil, nil, nil
		job.Spec.Template.Labels = lo.OmitBy(job.Spec.Template.Labels, func(name, _ string) bool {
			return strings.HasSuffix(name, "controller-uid") || strings.HasSuffix(name, "job-name")
		})
		if _, err := jobs.Create(ctx, &job, metav1.CreateOptions{}); err != nil {
			return fmt.Errorf("starting Job %s: %w", original.Name, err)
		}
	}
	return nil
}

// unfinishedJobs describes the Jobs that are still going. One that has failed for good is a hopeless error.
func (c *Cluster) unfinishedJobs(ctx context.Context, namespace string, pods []corev1.Pod) (going []string, err error) {
	jobs, err := c.Client.BatchV1().Jobs(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	for _, job := range jobs.Items {
		has := func(wanted batchv1.JobConditionType) (batchv1.JobCondition, bool) {
			return lo.Find(job.Status.Conditions, func(c batchv1.JobCondition) bool { return c.Type == wanted && c.Status == corev1.ConditionTrue })
		}
		if failure, failed := has(batchv1.JobFailed); failed {
			why := failure.Message
			if i := slices.IndexFunc(pods, func(pod corev1.Pod) bool {
				return pod.Labels[batchv1.JobNameLabel] == job.Name && PodTrouble(pod) != ""
			}); i >= 0 {
				why = PodTrouble(pods[i])
			}
			return nil, hopeless{fmt.Errorf("the Job %s failed: %s", job.Name, why)}
		}
		if _, complete := has(batchv1.JobComplete); !complete && !lo.FromPtr(job.Spec.Suspend) {
			refusal := ""
			if job.Status.Active == 0 {
				refusal = c.refusedPod(ctx, namespace)
			}
			going = append(going, explain("Job "+job.Name+" has not finished", refusal))
		}
	}
	return going, nil
}
