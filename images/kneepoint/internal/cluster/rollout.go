package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"
)

const mostPodsNamed = 8

// startPatience is how long a pod may fail to get its image or its configuration. The kubelet has tried five times by then.
const startPatience = 3 * time.Minute

// hopeless is a reason for not being ready that won't pass.
type hopeless struct{ error }

// workloadResources keep pods running. A volume claim is seen only through its pods.
var workloadResources = []schema.GroupVersionResource{
	appsv1.SchemeGroupVersion.WithResource("deployments"), appsv1.SchemeGroupVersion.WithResource("statefulsets"),
	appsv1.SchemeGroupVersion.WithResource("daemonsets"),
}

// AwaitReady waits until every workload in a namespace has rolled out and has all its pods ready.
// Its Jobs must have finished. If the context ends first, or waiting is hopeless, the error names what isn't ready, and why.
func (c *Cluster) AwaitReady(ctx context.Context, namespace string) error {
	var final error
	last := await(ctx, func() error {
		err := c.Unready(ctx, namespace)
		if _, isFinal := errors.AsType[hopeless](err); isFinal {
			final, err = err, nil
		}
		return err
	})
	return cmp.Or(final, last)
}

// cannotStart reports whether a pod has long been without an image, or without a Secret or ConfigMap that it names.
func cannotStart(pod corev1.Pod) bool {
	return slices.ContainsFunc(slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses), func(container corev1.ContainerStatus) bool {
		reason := lo.FromPtr(container.State.Waiting).Reason
		return slices.Contains([]string{"ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName", "CreateContainerConfigError"}, reason) &&
			time.Since(pod.CreationTimestamp.Time) > startPatience
	})
}

// Unready names the pods that a namespace's workloads lack or that aren't ready, or else the workloads that are still
// rolling out. It is nil if there are none.
func (c *Cluster) Unready(ctx context.Context, namespace string) error {
	pods, err := c.Pods(ctx, namespace, "")
	if err != nil {
		return err
	}
	var problems, waiting []string
	ready := 0
	for _, pod := range pods {
		switch trouble := PodTrouble(pod); {
		case pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed:
			// Its workload replaces it, or the count below falls short.
		case cannotStart(pod):
			return hopeless{fmt.Errorf("pod %s: %s", pod.Name, trouble)}
		case trouble != "":
			problems = append(problems, fmt.Sprintf("pod %s: %s", pod.Name, trouble))
		case pod.Labels[batchv1.JobNameLabel] != "":
			// Its Job is named below.
		case !isReady(pod):
			waiting = append(waiting, fmt.Sprintf("pod %s: not ready", pod.Name))
		default:
			ready++
		}
	}
	wanted, rollingOut, err := c.workloads(ctx, namespace)
	if err != nil {
		return err
	}
	jobs, err := c.unfinishedJobs(ctx, namespace, pods)
	if err != nil {
		return err
	}
	// Counted here, since a workload's status lags the deletion of its pods.
	if existing := ready + len(problems) + len(waiting); existing < wanted {
		problems = append(problems, explain(fmt.Sprintf("only %d of %d pods exist", existing, wanted), c.refusedPod(ctx, namespace)))
	}
	// What has a reason comes first: the other pods are usually waiting for it.
	if problems = slices.Concat(problems, waiting, jobs); len(problems) == 0 {
		problems = rollingOut
	}
	if len(problems) == 0 {
		return nil
	}
	if len(problems) > mostPodsNamed {
		problems = append(problems[:mostPodsNamed], fmt.Sprintf("and %d more", len(problems)-mostPodsNamed))
	}
	return errors.New(strings.Join(problems, "; "))
}

// workloads returns how many pods a namespace's workloads ask for, and describes the workloads that are still rolling out.
func (c *Cluster) workloads(ctx context.Context, namespace string) (podsWanted int, rollingOut []string, err error) {
	for _, resource := range workloadResources {
		list, err := c.Dynamic.Resource(resource).Namespace(namespace).List(ctx, metav1.ListOptions{})
		if err != nil {
			return 0, nil, err
		}
		for _, workload := range list.Items {
			podsWanted += status.GetIntField(workload.Object, ".spec.replicas", status.GetIntField(workload.Object, ".status.desiredNumberScheduled", 1))
			result, err := status.Compute(&workload)
			if err != nil {
				return 0, nil, err
			}
			if result.Status != status.CurrentStatus {
				rollingOut = append(rollingOut, explain(workload.GetKind()+" "+workload.GetName(), result.Message))
			}
		}
	}
	return podsWanted, rollingOut, nil
}

// refusedPod is why a quota, a LimitRange or a policy last refused one of a namespace's pods, if any did.
func (c *Cluster) refusedPod(ctx context.Context, namespace string) string {
	events, err := c.Client.CoreV1().Events(namespace).List(ctx, metav1.ListOptions{FieldSelector: "reason=FailedCreate"})
	if err != nil || len(events.Items) == 0 {
		return ""
	}
	return slices.MaxFunc(events.Items, func(a, b corev1.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) }).Message
}
