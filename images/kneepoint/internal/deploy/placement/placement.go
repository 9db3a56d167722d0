// Package placement chooses the nodes that a run measures, and those that send its load.
package placement

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	"github.com/samber/lo"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"

	"kneepoint/images/kneepoint/internal/record"
)

// CPURequest is what a node benchmark's pods ask for, since a pod with no request gets almost no share of a busy node.
// It is one CPU, or an eighth of the smallest node if that is less, so that the pods can be scheduled.
func CPURequest(p record.Placement) resource.Quantity {
	milli := int64(1000)
	for _, node := range slices.Concat(p.Measured, p.Load) {
		milli = min(milli, node.CPUs*1000/8)
	}
	return *resource.NewMilliQuantity(milli, resource.DecimalSI)
}

const (
	roleLabel         = "kneepoint.io/role"
	labLabel          = "kneepoint.io/lab"
	controlPlaneLabel = "node-role.kubernetes.io/control-plane"
)

// Request is what a run asks of the cluster's nodes.
type Request struct {
	Count int
	// Measured and Load are label selectors. An empty Load means the labelled load nodes, or else the spare ones.
	Measured, Load string
	Tolerations    []corev1.Toleration
	// LoadArchitecture, if set, is the only one for which the generator is built.
	LoadArchitecture string
	// Share lets the load run on a measured node where there is no other.
	Share bool
	// Outside means that the load needs no node. The steps take a spare one, or else share the measured ones.
	Outside bool
	// Reserved are the host names that other variants of a study measure. The load goes there only if it has no other node.
	Reserved []string
	// Monitoring names, by node, the pods of Jaeger and Prometheus, whose work grows with the load.
	Monitoring map[string][]string
}

// Choose picks a run's nodes, by name so that repeated runs get the same ones. The notes say what may bias its figures.
func Choose(nodes []corev1.Node, request Request) (chosen record.Placement, notes []record.Note, err error) {
	found, err := request.sortOut(nodes)
	if err != nil {
		return chosen, nil, err
	}
	candidates, load := found.measurable, found.load
	if len(candidates) < request.Count {
		return chosen, nil, fmt.Errorf("nodes: %d are asked for, and the cluster has %d that can be measured%s%s",
			request.Count, len(candidates), selectorHint(request.Measured), found.unusable)
	}
	slices.SortStableFunc(candidates, func(a, b corev1.Node) int { return request.reluctance(a, load) - request.reluctance(b, load) })
	measured := candidates[:request.Count]
	for _, node := range measured {
		if pods := request.Monitoring[node.Name]; len(pods) > 0 {
			notes = append(notes, record.Notef(record.NoteNodes, "The measured node %s also runs %s, which lowers the knee.", node.Name, strings.Join(pods, " and ")))
		}
	}

	spare := avoiding(without(load, measured), request.Reserved)
	if len(load) == 0 {
		load = found.usable
		spare = inOneZone(preferring(avoiding(without(load, measured), request.Reserved), request.LoadArchitecture), measured[0])
	}
	switch {
	case len(spare) > 0:
		load = spare
	case request.Outside:
		notes = append(notes, record.Notef(record.NoteNodes, "No node is spare for the workflow's steps, so the measured nodes also run their idle pods during a trial."))
	case request.Share:
		notes = append(notes, record.Notef(record.NoteNodes, "The cluster is too small: the load ran on a measured node, which lowers the knee "+
			"and adds to the watts. Measuring %d nodes needs %d.", request.Count, request.Count+1))
	default:
		return chosen, nil, fmt.Errorf("nodes: measuring %d leaves no node for the load%s. Add a load node or measure fewer; "+
			"load-from=outside sends it from another machine, and share-nodes=true runs the load on a measured node, which lowers the knee", request.Count, found.unusable)
	}
	if zones := zonesOf(slices.Concat(measured, load)); len(zones) > 1 {
		notes = append(notes, record.Notef(record.NoteNodes, "The run's nodes lie in several zones (%s), which adds to each request's latency. "+
			"node-selector and load-node-selector can keep them in one.", strings.Join(zones, ", ")))
	}

	chosen = record.Placement{Measured: describe(measured), Load: describe(load), Lab: measured[0].Labels[labLabel] == "true"}
	chosen.SharedMachine = shareAMachine(measured, load)
	if chosen.Lab {
		notes = append(notes, record.LabNote)
	} else if chosen.SharedMachine {
		notes = append(notes, record.Notef(record.NoteNodes, "Several of the run's nodes are one machine, so they compete for its CPUs, and each node's figures may be the whole machine's."))
	}
	if slices.ContainsFunc(chosen.Measured, func(n record.Node) bool { return n.Shape() != chosen.Measured[0].Shape() }) {
		notes = append(notes, record.Notef(record.NoteNodes, "The measured nodes differ in architecture, CPU count or instance type. Set node-selector to choose alike ones."))
	}
	return chosen, notes, nil
}

// avoiding leaves out the nodes with these host names, unless that leaves none.
func avoiding(nodes []corev1.Node, hostnames []string) []corev1.Node {
	if rest := lo.Reject(nodes, func(n corev1.Node, _ int) bool { return slices.Contains(hostnames, hostnameOf(n)) }); len(rest) > 0 {
		return rest
	}
	return nodes
}

// preferring keeps the nodes of an architecture, if there are any.
func preferring(nodes []corev1.Node, architecture string) []corev1.Node {
	if same := slices.DeleteFunc(slices.Clone(nodes), func(n corev1.Node) bool { return n.Status.NodeInfo.Architecture != architecture }); len(same) > 0 {
		return same
	}
	return nodes
}

// inOneZone keeps the nodes of one zone, that of near if it has any, so that every trial's load travels as far.
func inOneZone(nodes []corev1.Node, near corev1.Node) []corev1.Node {
	for _, example := range slices.Concat([]corev1.Node{near}, nodes) {
		zone := example.Labels[corev1.LabelTopologyZone]
		if same := slices.DeleteFunc(slices.Clone(nodes), func(n corev1.Node) bool { return n.Labels[corev1.LabelTopologyZone] != zone }); len(same) > 0 {
			return same
		}
	}
	return nil
}

func zonesOf(nodes []corev1.Node) []string {
	return lo.Compact(lo.UniqMap(nodes, func(node corev1.Node, _ int) string { return node.Labels[corev1.LabelTopologyZone] }))
}

func shareAMachine(measured, load []corev1.Node) bool {
	return slices.ContainsFunc(measured, func(node corev1.Node) bool {
		boot := node.Status.NodeInfo.BootID
		return boot != "" && slices.ContainsFunc(slices.Concat(measured, load), func(other corev1.Node) bool {
			return other.Name != node.Name && other.Status.NodeInfo.BootID == boot
		})
	})
}

// pools are the nodes that a request may use. They can overlap.
type pools struct {
	usable, measurable, load []corev1.Node
	// unusable is a clause that explains the other nodes.
	unusable string
}

func (r Request) sortOut(nodes []corev1.Node) (pools, error) {
	measuredSelector, measuredErr := parseSelector("node-selector", r.Measured)
	loadSelector, loadErr := parseSelector("load-node-selector", cmp.Or(r.Load, roleLabel+"=load"))
	if err := errors.Join(measuredErr, loadErr); err != nil {
		return pools{}, err
	}
	usable, unusable := schedulable(nodes, r.Tolerations)
	load := matching(usable, loadSelector)
	// To pass over the nodes that were set aside for the load would measure something else than was meant.
	if _, why := schedulable(matching(nodes, loadSelector), r.Tolerations); len(load) == 0 && (r.Load != "" || why != "") {
		return pools{}, fmt.Errorf("load-node-selector: no usable node matches %q%s", loadSelector, why)
	}
	return pools{usable: usable, measurable: matching(usable, measuredSelector), load: load, unusable: unusable}, nil
}

func parseSelector(parameter, text string) (labels.Selector, error) {
	selector, err := labels.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %q is not a label selector like key=value: %w", parameter, text, err)
	}
	return selector, nil
}

func selectorHint(selector string) string {
	if selector == "" {
		return ""
	}
	return fmt.Sprintf(" and match node-selector %q", selector)
}

// schedulable returns the nodes that can take the run's pods, by name, and a clause that explains the others.
func schedulable(nodes []corev1.Node, tolerations []corev1.Toleration) (usable []corev1.Node, unusable string) {
	var reasons []string
	for _, node := range slices.SortedFunc(slices.Values(nodes), func(a, b corev1.Node) int { return cmp.Compare(a.Name, b.Name) }) {
		if reason := obstacle(node, tolerations); reason != "" {
			reasons = append(reasons, node.Name+" "+reason)
		} else {
			usable = append(usable, node)
		}
	}
	if len(reasons) > 0 {
		unusable = " (" + strings.Join(reasons, "; ") + ")"
	}
	return usable, unusable
}

func obstacle(node corev1.Node, tolerations []corev1.Toleration) string {
	ready := slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
	switch {
	case !ready:
		return "is not ready"
	case node.Spec.Unschedulable:
		return "is cordoned"
	case node.Status.NodeInfo.OperatingSystem != "linux":
		return "doesn't run Linux"
	}
	for _, taint := range node.Spec.Taints {
		tolerated := slices.ContainsFunc(tolerations, func(t corev1.Toleration) bool {
			return t.ToleratesTaint(logr.Discard(), &taint, false)
		})
		if !tolerated && taint.Effect != corev1.TaintEffectPreferNoSchedule {
			return fmt.Sprintf("has the taint %s, which tolerations doesn't list", taint.ToString())
		}
	}
	return ""
}

func matching(nodes []corev1.Node, selector labels.Selector) []corev1.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n corev1.Node) bool { return !selector.Matches(labels.Set(n.Labels)) })
}

func without(nodes, unwanted []corev1.Node) []corev1.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n corev1.Node) bool { return contains(unwanted, n) })
}

func contains(nodes []corev1.Node, node corev1.Node) bool {
	return slices.ContainsFunc(nodes, func(n corev1.Node) bool { return n.Name == node.Name })
}

// reluctance ranks nodes by how much other work would disturb their measurement.
func (r Request) reluctance(node corev1.Node, load []corev1.Node) int {
	_, isControlPlane := node.Labels[controlPlaneLabel]
	switch {
	case contains(load, node):
		return 3
	case len(r.Monitoring[node.Name]) > 0:
		return 2
	case isControlPlane:
		return 1
	}
	return 0
}
