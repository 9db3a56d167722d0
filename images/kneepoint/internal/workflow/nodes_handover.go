package workflow

import (
	"encoding/json"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/deploy/placement"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/spec"
)

// nodeSetup is setup for the node-benchmarks template, whose shared steps read the same keys.
type nodeSetup struct {
	Run         string `json:"run"`
	Record      string `json:"record"`
	Artifacts   bool   `json:"artifacts"`
	Placement   string `json:"placement"`
	Tolerations string `json:"tolerations"`
	// TestPatch gives a test's pod its tolerations and its CPU request.
	TestPatch     string `json:"test_patch"`
	PullDeadline  string `json:"pull_deadline"`
	ServeDeadline string `json:"serve_deadline"`
}

func nodeSetupOf(run nodebench.Result, workflow cluster.Workflow) (nodeSetup, error) {
	tolerations := run.Plan.Deployment.Tolerations
	stepPatch, stepErr := placement.PodSpecPatch(run.Nodes.Load, tolerations)
	surveyPatch, surveyErr := placement.PodSpecPatch(nil, tolerations)
	testPatch, testErr := json.Marshal(corev1.PodSpec{Tolerations: tolerations, Containers: []corev1.Container{{
		Name: "main", Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: placement.CPURequest(run.Nodes)}},
	}}})
	var longestStart time.Duration
	for _, job := range run.Jobs() {
		longestStart = max(longestStart, serveLimit(job))
	}
	return nodeSetup{
		Run: run.Run, Record: cluster.RecordName(run.Run), Artifacts: workflow.Artifacts.Usable,
		Placement: stepPatch, Tolerations: surveyPatch, TestPatch: string(testPatch),
		PullDeadline:  inSeconds(spec.Seconds(run.Plan.RolloutTimeoutS)),
		ServeDeadline: inSeconds(longestStart + costingTimeout + deadlineMargin),
	}, errors.Join(stepErr, surveyErr, testErr)
}

// serveLimit allows rollout-timeout for each pod, as a server's pods start one by one.
func serveLimit(job nodebench.Job) (limit time.Duration) {
	for _, server := range job.Test.Servers {
		limit += time.Duration(job.Replicas(server)) * job.StartLimit()
	}
	return limit
}

// turn is one test of one node, or of the cluster. Host is where its pod runs.
type turn struct {
	job        nodebench.Job
	node, host string
}

func turnsOf(run nodebench.Result) (turns []turn) {
	client := ""
	if len(run.Nodes.Load) > 0 {
		client = run.Nodes.Load[0].Hostname
	}
	for _, job := range run.Jobs() {
		if job.Test.Scope == nodebench.OnCluster {
			turns = append(turns, turn{job, "", client})
			continue
		}
		for _, node := range run.Nodes.Measured {
			if job.Test.Scope == nodebench.OnNode {
				turns = append(turns, turn{job, node.Name, node.Hostname})
			} else {
				turns = append(turns, turn{job, node.Name, client})
			}
		}
	}
	return turns
}

func (t turn) key() string { return nodebench.Key(t.job.Test.Name, t.node) }

// pull is a pod that only proves that an image runs on a node.
type pull struct {
	Host  string `json:"host"`
	Image string `json:"image"`
}

// pulls covers the turn's own pod. A server in another pod has a deadline for starting.
func (t turn) pulls() []pull {
	all := []pull{{t.host, t.job.Test.Image}}
	if t.job.Test.SharesNode() {
		all = append(all, pull{t.host, t.job.Test.Servers[0].Image})
	}
	return all
}

func pullsOf(run nodebench.Result) []pull {
	all := []pull{}
	for _, t := range turnsOf(run) {
		for _, p := range t.pulls() {
			if t.job.Test.Skip == "" && !slices.Contains(all, p) {
				all = append(all, p)
			}
		}
	}
	return all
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
