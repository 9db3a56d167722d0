package observe

import (
	"errors"
	"fmt"

	"kneepoint/images/kneepoint/internal/record"
)

// PowerEstimate is a straight line from a node's whole power when idle to that with every CPU busy.
type PowerEstimate struct{ IdleWatts, PeakWatts float64 }

// Meter returns the meter of a run on these nodes.
func (e PowerEstimate) Meter(nodes []string) record.Meter {
	idle := &record.PowerReading{ByNode: map[string]float64{}}
	for _, node := range nodes {
		addWatts(idle, node, e.IdleWatts)
	}
	return record.Meter{Source: "estimate", Scope: record.WholeMachine, Estimated: true, Idle: idle}
}

// Read returns the watts that follow from the nodes' CPU use.
func (e PowerEstimate) Read(nodes []record.NodeUsage) (*record.PowerReading, error) {
	if len(nodes) == 0 {
		return nil, errors.New("the estimate needs the nodes' CPU use")
	}
	reading := &record.PowerReading{ByNode: map[string]float64{}}
	for _, node := range nodes {
		if node.CPUShare == nil {
			return nil, fmt.Errorf("the estimate needs the CPU use of %s", node.Name)
		}
		addWatts(reading, node.Name, e.IdleWatts+(e.PeakWatts-e.IdleWatts)*(*node.CPUShare))
	}
	return reading, nil
}
