package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/deploy"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// measuredPods returns those that the run deployed, or those behind a Service that already runs.
func (s Steps) measuredPods(ctx context.Context, d spec.Deployment) ([]corev1.Pod, error) {
	if d.AlreadyRuns() {
		return s.Services.PodsBehind(ctx, d.Own.Target)
	}
	return s.Pods.Pods(ctx, d.Namespace, cluster.MeasuredPods)
}

// checkLoadable refuses a running Service whose owner doesn't consent to load, and returns it with its pods.
// It is asked before every trial, so removing the label ends a run.
func (s Steps) checkLoadable(ctx context.Context, target spec.Service) (*corev1.Service, []corev1.Pod, error) {
	service, err := s.Services.Service(ctx, target)
	switch {
	case err != nil:
		return nil, nil, fmt.Errorf("target.service: in the namespace %s: %w", target.Namespace, err)
	case service.Labels[spec.LoadableLabel] != "true":
		return nil, nil, fmt.Errorf("the Service %s/%s may not be loaded until its owner labels it: kubectl label service %[2]s -n %[1]s %[3]s=true",
			target.Namespace, target.Service, spec.LoadableLabel)
	case service.Spec.Type == corev1.ServiceTypeExternalName || len(service.Spec.Selector) == 0:
		return nil, nil, fmt.Errorf("target.service: %s selects no pods of its own, so the load could go anywhere", target.Service)
	}
	pods, err := s.Services.PodsBehind(ctx, target)
	if err == nil {
		_, err = deploy.CheckService(*service, target, len(pods))
	}
	return service, pods, err
}

// nodesOfService counts a running Service's pods and their nodes into the deployment, and returns a selector for those nodes.
func (s Steps) nodesOfService(ctx context.Context, d *spec.Deployment, nodes []corev1.Node) (selector string, err error) {
	service, pods, err := s.checkLoadable(ctx, d.Own.Target)
	if err != nil {
		return "", fmt.Errorf("app: %w", err)
	}
	// Later, the load itself may make a pod unready.
	if pod, found := lo.Find(pods, func(pod corev1.Pod) bool { return pod.Status.Phase != corev1.PodRunning }); found {
		return "", fmt.Errorf("app: the Service's pod %s is not ready, so the knee would be that of the others", pod.Name)
	}
	nodes = lo.Filter(nodes, func(node corev1.Node, _ int) bool {
		return slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.Spec.NodeName == node.Name })
	})
	labelled := func(label string) []string {
		return lo.UniqMap(nodes, func(node corev1.Node, _ int) string { return node.Labels[label] })
	}
	if deploy.PrefersNearPods(*service) && len(labelled(corev1.LabelTopologyZone)) > 1 {
		return "", errors.New("app: the Service prefers pods in its client's zone, so only some of them would get the load: give one that doesn't")
	}
	hostnames := labelled(corev1.LabelHostname)
	// A resumed run keeps the count that it began with.
	d.Nodes, d.Own.Pods = len(hostnames), cmp.Or(d.Own.Pods, len(pods))
	return fmt.Sprintf("%s in (%s)", corev1.LabelHostname, strings.Join(hostnames, ",")), nil
}

// checkSameSize ends a run whose running Service has grown, shrunk or moved, as later trials would measure something else.
func checkSameSize(run record.Result, pods []corev1.Pod) error {
	if !run.Plan.Deployment.AlreadyRuns() {
		return nil
	}
	const advice = "hold it still, by giving any autoscaler equal limits, and start a new run"
	if was := run.Plan.Deployment.Own.Pods; len(pods) != was {
		return fmt.Errorf("the Service had %d pod(s) when the run began, and now has %d: %s", was, len(pods), advice)
	}
	for _, pod := range pods {
		if !slices.Contains(record.NodeNames(run.Nodes.Measured), pod.Spec.NodeName) {
			return fmt.Errorf("the Service's pod %s is on %s, which the run doesn't measure: %s", pod.Name, pod.Spec.NodeName, advice)
		}
	}
	return nil
}

// checkStillLoadable comes before each trial of a running Service.
func (s Steps) checkStillLoadable(ctx context.Context, run record.Result) error {
	if !run.Plan.Deployment.AlreadyRuns() {
		return nil
	}
	_, pods, err := s.checkLoadable(ctx, run.Plan.Deployment.Own.Target)
	if err != nil {
		return err
	}
	return checkSameSize(run, pods)
}
