package deploy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// CheckArchitecture refuses each choice that can't run on the nodes. Images that the user has replaced are taken to run anywhere.
func CheckArchitecture(d spec.Deployment, measured []record.Node) (problems []error) {
	other := slices.IndexFunc(measured, func(node record.Node) bool { return node.Architecture != "amd64" })
	for _, need := range d.Application().Needs.AMD64 {
		published := slices.DeleteFunc(need.Images, func(image string) bool { return d.Images[image] != "" })
		if other >= 0 && len(published) > 0 {
			problems = append(problems, fmt.Errorf("%s is amd64 only: use %s, or give arm64 builds of %s in the images parameter (node %s is %s)",
				need.Choice, need.Instead, strings.Join(published, ", "), measured[other].Name, measured[other].Architecture))
		}
	}
	return problems
}

// CheckAddressFamily tells an IPv6 cluster by the address at which its pods reach the API server, and refuses what needs IPv4.
func CheckAddressFamily(d spec.Deployment, apiServer string) (problems []error) {
	for _, refusal := range d.Application().Needs.IPv4 {
		if strings.Contains(apiServer, ":") {
			problems = append(problems, errors.New(refusal))
		}
	}
	return problems
}

// CheckCPUs refuses nodes on which a program would die of an illegal instruction. Another image may be built for them.
func CheckCPUs(run record.Result) error {
	need := run.Plan.Deployment.Application().Needs.RecentCPU
	if image := run.Plan.Deployment.Images[need.Image]; need.Program == "" || (image != "" && !need.Versions.Matches(image)) {
		return nil
	}
	for _, node := range run.Nodes.Measured {
		if lacks := run.Hardware[node.Name].Lacks; lacks != "" {
			return fmt.Errorf("the CPU of node %s lacks %s, which %[3]s needs, so nothing was deployed: choose other nodes, "+
				"give a virtual machine its host's CPU type, or give an older %[3]s with images=%s=IMAGE", node.Name, lacks, need.Program, need.Image)
		}
	}
	return nil
}
