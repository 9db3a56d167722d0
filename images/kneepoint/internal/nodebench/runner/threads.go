package runner

import (
	"errors"
	"slices"

	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/record"
)

// Topology is the CPUs that a pod may use. Cores is 0 if the node doesn't show them.
type Topology struct{ Threads, Cores int }

// TopologyOf narrows a node's topology to the number of CPUs that a pod is allowed.
func TopologyOf(node record.Hardware, allowedCPUs int) Topology {
	if node.Cores == 0 || node.Threads == 0 {
		return Topology{Threads: allowedCPUs}
	}
	threads := min(node.Threads, allowedCPUs)
	return Topology{Threads: threads, Cores: max(1, node.Cores*threads/node.Threads)}
}

func (t Topology) threadsFor(test nodebench.Test, mode string) (int, error) {
	threads := t.Threads
	switch mode {
	case nodebench.OneThread:
		threads = 1
	case nodebench.Cores:
		if threads = t.Cores; threads == 0 {
			return 0, errors.New("the node doesn't show its cores")
		}
	}
	if test.SharesNode() {
		threads = max(1, threads/2)
	}
	return threads, nil
}

// threadCounts lists the different counts that a job's modes need, in rising order.
func (p Pod) threadCounts() (counts []int) {
	for _, mode := range p.Job.ThreadModes() {
		if threads, err := p.Topology.threadsFor(p.Job.Test, mode); err == nil {
			counts = append(counts, threads)
		}
	}
	slices.Sort(counts)
	return slices.Compact(counts)
}

// processes returns the values of each process that runs at once for a thread count. A server in the same pod
// works out the same ports, so the two containers need not talk.
func (p Pod) processes(values nodebench.Values, threads int) []nodebench.Values {
	test := p.Job.Test
	values.Threads = threads
	if !test.ProcessPerThread {
		if test.SharesNode() {
			values.Port += slices.Index(p.threadCounts(), threads)
		}
		return []nodebench.Values{values}
	}
	all := make([]nodebench.Values, threads)
	for i := range all {
		all[i] = values
		all[i].Threads, all[i].Port = 1, values.Port+i
	}
	return all
}
