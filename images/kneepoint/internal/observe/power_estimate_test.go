package observe_test

import (
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/observe"
	"kneepoint/images/kneepoint/internal/record"
)

func TestAnEstimateIsLabelledAndNeedsEveryNode(t *testing.T) {
	estimate := observe.PowerEstimate{IdleWatts: 100, PeakWatts: 300}
	if meter := estimate.Meter([]string{"a", "b"}); !meter.Estimated || meter.Source != "estimate" || meter.Idle.Watts != 200 {
		t.Errorf("%+v", meter)
	}
	nodes := []record.NodeUsage{{Name: "a", CPUShare: new(0.25)}, {Name: "b", CPUShare: new(1.0)}}
	if reading, err := estimate.Read(nodes); err != nil || reading.Watts != 450 || reading.ByNode["a"] != 150 {
		t.Error(reading, err)
	}
	if reading, err := estimate.Read(append(nodes, record.NodeUsage{Name: "third"})); reading != nil || !strings.Contains(err.Error(), "third") {
		t.Error(reading, err)
	}
}
