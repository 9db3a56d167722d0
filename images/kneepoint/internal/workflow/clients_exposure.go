package workflow

import (
	"context"
	"errors"
	"fmt"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/deploy"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/folder"
)

// checkExposed refuses a Service that already runs if a client outside the cluster couldn't reach all of its pods.
func (s Steps) checkExposed(ctx context.Context, p spec.Plan) []error {
	if !p.Outside || !p.Deployment.AlreadyRuns() {
		return nil
	}
	target := p.Deployment.Own.Target
	switch service, err := s.Services.Service(ctx, target); {
	case err != nil: // Choosing the nodes has said so.
	case cluster.NodePort(service, target.Port) == 0:
		return []error{fmt.Errorf("load-from: a Service that already runs is left as it is, so %s needs a node port of its own", target.Service)}
	case service.Spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal && p.Deployment.Nodes > 1:
		return []error{fmt.Errorf("load-from: %s has the externalTrafficPolicy Local, so a client would load only one node's pods", target.Service)}
	}
	return nil
}

// openToClients exposes a deployment's target and barrier, which are among its objects.
func (s Steps) openToClients(ctx context.Context, lane record.Result, objects []*unstructured.Unstructured) error {
	d := lane.Plan.Deployment
	opening, err := deploy.Expose(objects, d)
	var files map[string][]byte
	if err == nil && d.Own != nil {
		files, err = s.Inputs.Files(ctx, cluster.FolderName(d))
	}
	if err != nil {
		return err
	}
	return errors.Join(s.Clients.AdmitClients(ctx, d.Namespace, files[folder.PackedKey]), s.Workloads.Apply(ctx, d.Namespace, opening))
}

func (s Steps) isOpenToClients(ctx context.Context, run record.Result) bool {
	return run.Plan.Outside && lo.SomeBy(lo.CrossJoin2(namespacesOf(run), []string{spec.OutsideTarget, spec.OutsideBarrier}), func(pair lo.Tuple2[string, string]) bool {
		_, err := s.Services.Service(ctx, spec.Service{Namespace: pair.A, Service: pair.B})
		return !apierrors.IsNotFound(err)
	})
}

// closeToClients ends a run's exposure at once, though its namespace may be kept, or slow to go.
func (s Steps) closeToClients(ctx context.Context, run record.Result) (failure error) {
	if !run.Plan.Outside && !isStandIn(run) {
		return nil
	}
	for _, name := range namespacesOf(run) {
		found, err := s.Namespaces.Namespace(ctx, run.WorkflowUID, name)
		if found.Exists && !found.Deleting {
			err = errors.Join(s.Clients.WithdrawOffers(ctx, name), s.Clients.CloseToClients(ctx, name))
		}
		failure = errors.Join(failure, err)
	}
	return failure
}

// ordersFor deals a trial's parts out over the measured nodes, so that no one node's network takes every client's load.
func (s Steps) ordersFor(ctx context.Context, lane record.Result, turn record.Turn) ([]cluster.Order, error) {
	p, d := lane.Plan, lane.Plan.Deployment
	target := d.Application().Target
	if !d.AlreadyRuns() {
		target.Service, target.Namespace = spec.OutsideTarget, d.Namespace
	}
	front, frontErr := s.Services.Service(ctx, target)
	barrier, barrierErr := s.Services.Service(ctx, spec.Service{Service: spec.OutsideBarrier, Namespace: d.Namespace})
	nodes, nodesErr := s.Nodes.Nodes(ctx)
	if err := errors.Join(frontErr, barrierErr, nodesErr); err != nil {
		return nil, err
	}
	return lo.Times(p.Load.Pods, func(part int) cluster.Order {
		entry := lane.Nodes.Measured[part%len(lane.Nodes.Measured)].Name
		return cluster.Order{
			Version: s.Version, Node: entry, HasNeighbours: !lane.RunsAlone(),
			Run: lane.Run, Study: lo.FromPtr(lane.Study).ID, Workflow: lane.Workflow, Namespace: d.Namespace,
			Load: p.Load, Secrets: lo.FromPtr(d.Own).Secrets,
			Trial: turn.Trial, Stream: turn.Stream, Part: part, Rate: turn.Rate, DurationS: turn.DurationS, WarmupS: turn.WarmupS,
			Hosts: addressesOf(nodes, entry, corev1.NodeInternalIP, corev1.NodeExternalIP),
			Ports: cluster.NodePorts{Target: cluster.NodePort(front, target.Port), Barrier: cluster.NodePort(barrier, spec.Barrier.Port)},
		}
	}), nil
}

// addressesOf returns a node's addresses of those kinds, in their order.
func addressesOf(nodes []corev1.Node, name string, kinds ...corev1.NodeAddressType) []string {
	node, _ := lo.Find(nodes, func(node corev1.Node) bool { return node.Name == name })
	return lo.FlatMap(kinds, func(kind corev1.NodeAddressType, _ int) []string {
		return lo.FilterMap(node.Status.Addresses, func(each corev1.NodeAddress, _ int) (string, bool) { return each.Address, each.Type == kind })
	})
}
