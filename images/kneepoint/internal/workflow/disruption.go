package workflow

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	corev1 "k8s.io/api/core/v1"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/observe"
	"kneepoint/images/kneepoint/internal/record"
)

const outageTimeout = 3 * time.Second

// excuseDisruption makes a trial invalid if the cluster, and not the rate, may have decided it.
// What overload can cause too gets one repeat: if it happens again, the verdict stands, and a broken application fails.
func (s Steps) excuseDisruption(ctx context.Context, run record.Result, t *record.Trial, marks map[string]string, earlier []record.Doubt) error {
	nodes := s.nodesOfTrial(ctx, run, t.Number)
	nodeTroubles, err := s.Nodes.NodeTroubles(ctx, record.NodeNames(nodes), t.Start)
	if err != nil {
		return err
	}
	t.Disruptions = append(nodeTroubles, t.Disruptions...)
	gone := cluster.Gone(run.Pods, marks)
	if len(gone) > 0 {
		t.Disruptions = append(t.Disruptions, "deleted or evicted: "+strings.Join(gone, ", "))
	}

	broken := slices.Clone(t.DataLoss)
	if crashed := slices.DeleteFunc(slices.Clone(t.Restarts), func(pod string) bool { return slices.Contains(gone, pod) }); len(crashed) > 0 {
		broken = append(broken, "crashed: "+strings.Join(crashed, ", "))
	}
	if len(broken) > 0 {
		t.Doubts = append(t.Doubts, record.Breakage)
	}
	var outages []string
	// Passing trials are checked too, since repeating only the failures would bias the knee upwards.
	if !t.Start.IsZero() {
		outages = s.outages(ctx, run, nodes, observe.Window{Start: t.Start, End: t.End})
	}
	for _, client := range t.Clients {
		if client.CutOff {
			outages = append(outages, fmt.Sprintf("the client %s could not reach the cluster for a while", client.Name))
		}
	}
	if len(outages) > 0 {
		t.Doubts = append(t.Doubts, record.Outage)
	}

	if len(t.Disruptions) > 0 || !lo.Every(earlier, t.Doubts) {
		t.Disruptions = slices.Concat(t.Disruptions, broken, outages)
		t.Invalidate(record.ReasonDisrupted, t.Disruptions...)
		return nil
	}
	for _, doubt := range slices.Concat(broken, outages) {
		t.Warnings = append(t.Warnings, "this trial was disrupted too, so the rate is taken for the cause: "+doubt)
	}
	if len(broken) > 0 && t.Verdict != record.Invalid {
		t.Broken = true
		knee.Decide(&t.Outcome)
	}
	return nil
}

// recentDoubts are those of the disrupted trials that the next one repeats. With lanes, any of them may get the repeat.
func recentDoubts(run record.Result) (doubts []record.Doubt) {
	for _, lane := range run.LiveLanes() {
		for _, t := range lane.Trials[len(lane.Trials)-inARow(lane, wasDisrupted):] {
			doubts = append(doubts, t.Doubts...)
		}
	}
	return doubts
}

// nodesOfTrial returns the measured nodes, and those of the load nodes that sent this trial's load.
func (s Steps) nodesOfTrial(ctx context.Context, run record.Result, number int) []record.Node {
	nodes := slices.Clone(run.Nodes.Measured)
	pods, _ := s.loadPods(ctx, run.Run, number)
	for _, node := range run.Nodes.Load {
		sent := slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.Spec.NodeName == node.Name })
		if sent && !slices.Contains(record.NodeNames(nodes), node.Name) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// outages asks Prometheus, since Kubernetes takes most of a minute to miss a node. With no answer, there are none.
// A node that is cut off only between two scrapes, and for less than the 50 s that Kubernetes allows, goes unseen.
func (s Steps) outages(ctx context.Context, run record.Result, among []record.Node, during observe.Window) (found []string) {
	ctx, cancel := context.WithTimeout(ctx, outageTimeout)
	defer cancel()
	var nodes []string
	run.Nodes.Measured = among
	prometheus, target, err := s.observed(ctx, run)
	if err == nil {
		nodes, err = observe.Unreachable(ctx, prometheus, target.Hosts(), during)
	}
	if err != nil {
		s.say("Warning: whether a node was cut off is unknown: %v", err)
	}
	for _, node := range nodes {
		found = append(found, fmt.Sprintf("node %s stopped answering Prometheus", node))
	}
	return found
}

func wasDisrupted(t record.Trial) bool { return len(t.Disruptions) > 0 }

// inARow counts the latest trials that match, back to the last resumption.
func inARow(run record.Result, matches func(record.Trial) bool) int {
	trials := run.SinceResumption()
	return len(trials) - len(lo.DropRightWhile(trials, matches))
}

// checkSetAside ends a run whose trials keep saying nothing, for a reason that no other rate would cure. It can be resumed.
func checkSetAside(run record.Result) error {
	count := inARow(run, record.Trial.SetAside)
	if count == 0 {
		return nil
	}
	last := run.Trials[len(run.Trials)-1]
	switch repeats := run.Plan.Search.MaxInvalid; {
	case wasDisrupted(last) && count > max(repeats, 1):
		return fmt.Errorf("%d trials in a row were disrupted; in the last: %s", count, strings.Join(last.Disruptions, "; "))
	case !wasDisrupted(last) && count > repeats:
		return fmt.Errorf("%d trial(s) in a row were invalid; in the last: %s", count, strings.Join(last.Reasons, "; "))
	}
	return nil
}
