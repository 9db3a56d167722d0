package load

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/load/wrk2"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/load"
)

func TestEachTypeGetsItsOwnProcessesWhereItsRateCanBeWhole(t *testing.T) {
	list := func(weights ...float64) spec.Load {
		c := spec.Load{Generator: spec.WRK2, Workload: spec.RequestList, Pods: 1, SLA: spec.DefaultSLA}
		for i, weight := range weights {
			c.Requests = append(c.Requests, spec.RequestType{Name: string(rune('a' + i)), Weight: weight})
		}
		return c
	}
	ownSLA, mixed := list(999, 1), configFor(spec.WRK2, "")
	ownSLA.Requests[1].LatencyMS, mixed.Workload = 100, load.Mixed
	published := mixed
	published.Threads = 4
	for _, c := range []struct {
		config spec.Load
		rate   int
		want   string
	}{
		{mixed, 1001, "read-home-timeline:601:6,0,0 read-user-timeline:300:0,3,0 compose-post:100:0,0,1"},
		{published, 1000, ":1000:"},
		{list(9, 0, 1), 10, "a:9:9,0,0 c:1:0,0,1"},
		{list(900, 99, 1), 100, "a:90:900,0,0 b + c:10:0,99,1"},
		{list(0.5, 0.5), 3, "a + b:3:500000,500000"},
		{ownSLA, 1000, "a:999:999,0 b:1:0,1"},
		{ownSLA, 100, "b comes 0.1 times a second"},
		{ownSLA, 1490, "b comes 1.5 times a second"},
	} {
		groups, err := groupTypes(c.config, c.rate)
		var got []string
		for _, group := range groups {
			got = append(got, fmt.Sprintf("%s:%d:%s", group.Name, group.rate, group.weights))
		}
		if text := strings.Join(got, " "); text != c.want && (err == nil || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("at %d/s got %q, %v, want %q", c.rate, text, err, c.want)
		}
	}
	for _, fork := range []wrk2.Fork{wrk2.Giltene, wrk2.DSB, wrk2.Kinvolk} {
		for rate := 1; rate < 100_000; rate += 1 + rate/20 {
			if offered := offeredBy(t, list(50, 30, 7, 7, 0.5, 0.01), fork, rate); offered != rate {
				t.Fatalf("%s offers %d/s of %d/s", fork, offered, rate)
			}
		}
	}
}

func TestATimelineIsBoundedAndHasOnlyWholeSteps(t *testing.T) {
	book := newTimelineBook(float64(spec.MaxTime.Milliseconds()))
	book.at(0).sent++
	book.addReply(71_999, 5, false)
	book.addReply(72_000, 7, true)
	if line := book.until(float64(spec.MaxTime.Milliseconds()), true); line.Steps() != 300 || line.StepS != 72 || *line.MaxMS[0] != 5 || line.Failed[1] != 1 || line.MeanMS[2] != nil {
		t.Errorf("got %+v", line)
	}
	if line := book.until(143_000, true); line.Steps() != 1 || timelineStepS(5*time.Minute) != 1 {
		t.Errorf("got %+v", line)
	}
}
