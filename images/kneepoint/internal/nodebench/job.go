package nodebench

import (
	"fmt"
	"time"
)

// Job is all that a test's pod needs to know, besides the node that it measures.
type Job struct {
	Method
	Test      Test   `json:"test"`
	Run       string `json:"run"`
	Namespace string `json:"namespace"`
	// Nodes is the number of measured nodes.
	Nodes int `json:"nodes"`
}

// ThreadModes lists the modes in which the test runs. A test across the network has one, with no name.
func (j Job) ThreadModes() []string {
	if j.Test.Scope != OnNode {
		return []string{""}
	}
	return j.Modes
}

// IterationLimit is the time after which an iteration has hung.
func (j Job) IterationLimit() time.Duration {
	return time.Duration(j.Test.Seconds+j.HangS) * time.Second
}

// StartLimit is StartS as a duration.
func (j Job) StartLimit() time.Duration { return time.Duration(j.StartS) * time.Second }

// Limit is the longest that the job takes if no step of it hangs.
func (j Job) Limit() time.Duration {
	return 2*j.StartLimit() + time.Duration(len(j.ThreadModes())*j.Iterations)*j.IterationLimit()
}

// Replicas is the number of pods of a server.
func (j Job) Replicas(server Server) int {
	if j.Test.Scope == OnCluster && !server.BesideClient {
		return j.Nodes
	}
	return 1
}

// ServerName differs from node to node, so that no cached address can lead a client to the previous node's server.
func (j Job) ServerName(server Server, node string) string {
	return server.Name + "-" + Key(j.Test.Name, node)
}

// Hosts names a server's pods. They are in the run's own namespace, which is the only target of its load.
// The domain is left to the pod's own resolver.
func (j Job) Hosts(server Server, node string) []string {
	name := j.ServerName(server, node)
	hosts := make([]string, j.Replicas(server))
	for i := range hosts {
		hosts[i] = fmt.Sprintf("%s-%d.%s.%s.svc", name, i, name, j.Namespace)
	}
	return hosts
}

// Values returns the values that don't depend on where a command runs.
func (j Job) Values() Values {
	return Values{Argument: j.Test.Argument, Seconds: j.Test.Seconds, Nodes: j.Nodes}
}
