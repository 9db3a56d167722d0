package workflow

import (
	"context"
	"fmt"
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/spec"
)

const pullLabel = "kneepoint.io/pull"

// Schedule makes the run's namespace and lists the tests that it has yet to run. One whose image didn't start on its node
// fails here: its own pod would wait out a deadline that is set for hours of iterations.
func (s Steps) Schedule(ctx context.Context, run nodebench.Result) error {
	making, cancel := context.WithTimeout(ctx, spec.Seconds(run.Plan.RolloutTimeoutS))
	defer cancel()
	if err := s.makeNamespace(making, run.Result); err != nil {
		return err
	}
	pods, err := s.podsSinceResumption(ctx, run, labels.Set{pullLabel: run.WorkflowUID}.String())
	if err != nil {
		return err
	}
	settled := run.Settled()
	for _, t := range turnsLeft(run) {
		if reason := whyUnpulled(t, pods); reason != "" {
			settled[t.key()] = true
			if err := s.saveUnmeasured(ctx, run, t, nodebench.Failed, reason); err != nil {
				return err
			}
		}
	}
	if err := s.noteImages(ctx, run, pods); err != nil {
		return err
	}
	planned := scheduleOf(run, settled)
	return s.output(map[string]any{"lanes": planned.lanes, "local": planned.local, "network": planned.network})
}

// podsSinceResumption leaves out the run's earlier pods, whose troubles may be over.
func (s Steps) podsSinceResumption(ctx context.Context, run nodebench.Result, selector string) ([]corev1.Pod, error) {
	pods, err := s.Pods.Pods(ctx, s.Home, selector+","+labels.Set{cluster.RunLabel: run.Run}.String())
	resumed := lo.LastOrEmpty(run.Resumptions).At
	return slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return pod.CreationTimestamp.Time.Before(resumed) }), err
}

func whyUnpulled(t turn, pods []corev1.Pod) string {
	for _, pod := range pods {
		main := slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == "main" })
		if main < 0 {
			continue
		}
		tried := pull{pod.Spec.NodeSelector[corev1.LabelHostname], pod.Spec.Containers[main].Image}
		// A pod that has just ended well may still be reported as running.
		if trouble := cluster.PodTrouble(pod); trouble != "" && slices.Contains(t.pulls(), tried) {
			return fmt.Sprintf("the image %s did not start on %s: %s", tried.Image, tried.Host, trouble)
		}
	}
	return ""
}

// schedule is what the templates loop over. Argo puts each item into the names of its steps, so they are kept short.
type schedule struct {
	lanes   []lane
	local   []localTest
	network []networkTest
}

type lane struct {
	Node string `json:"node"`
	Host string `json:"host"`
}

type localTest struct {
	Test  string `json:"test"`
	Image string `json:"image"`
	// Server is the image of a server in the same pod.
	Server   string `json:"server"`
	Deadline string `json:"deadline"`
	// Except lists the nodes that can't run the test, each followed by a comma.
	Except string `json:"except"`
}

type networkTest struct {
	Test     string `json:"test"`
	Node     string `json:"node"`
	Host     string `json:"host"`
	Image    string `json:"image"`
	Deadline string `json:"deadline"`
}

// scheduleOf leaves out the skipped tests, and the turns whose keys are in settled.
func scheduleOf(run nodebench.Result, settled map[string]bool) schedule {
	planned := schedule{local: []localTest{}, network: []networkTest{}}
	for _, node := range run.Nodes.Measured {
		planned.lanes = append(planned.lanes, lane{node.Name, node.Hostname})
	}
	for _, t := range turnsOf(run) {
		test, deadline := t.job.Test, inSeconds(t.job.Limit()+deadlineMargin)
		switch {
		case test.Skip != "":
		case test.Scope == nodebench.OnNode:
			if last := len(planned.local) - 1; last < 0 || planned.local[last].Test != test.Name {
				planned.local = append(planned.local, localTest{Test: test.Name, Image: test.Image, Deadline: deadline})
			}
			item := &planned.local[len(planned.local)-1]
			if test.SharesNode() {
				item.Server = test.Servers[0].Image
			}
			if settled[t.key()] {
				item.Except += t.node + ","
			}
		case !settled[t.key()]:
			planned.network = append(planned.network, networkTest{test.Name, t.node, t.host, test.Image, deadline})
		}
	}
	return planned
}
