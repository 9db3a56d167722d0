package workflow

import (
	"encoding/json"
	"errors"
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
	Lane        string `json:"lane"`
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
		Run: run.Run, Lane: "0", Record: cluster.RecordName(run.Run), Artifacts: workflow.Artifacts.Usable,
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
