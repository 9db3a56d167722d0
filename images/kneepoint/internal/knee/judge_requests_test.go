package knee

import (
	"reflect"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

func TestARareTypeMustMeetItsOwnSLAByItself(t *testing.T) {
	slow := NewHistogram()
	slow.Record(300*time.Millisecond, 20)
	for _, c := range []struct {
		limitMS  float64
		heldBack int64
		verdict  record.Verdict
		says     string
	}{
		{0, 0, record.Pass, ""},
		{100, 0, record.Fail, "10.00% of the 40 requests of order missed their own SLA"},
		{100, 1, record.Fail, "p99 within 100ms allows 0"},
		{100, 2, record.Invalid, "the generator did not keep up"},
	} {
		var parts []record.Part
		for index := range 2 {
			part := record.Part{Index: index, Rate: 50, Start: time.Unix(1, 0), End: time.Unix(21, 0), Replies: 1000, Counts: record.Counts{Due: 1000, Late: 2}}
			part.HeldBack, part.Requests = c.heldBack, []record.RequestFigures{{Name: "order", LatencyMS: c.limitMS, Due: 20, Late: 2, Histogram: encode(t, slow)}}
			parts = append(parts, part)
		}
		o := Judge(record.TrialSpec{Rate: 100, DurationS: 20, Pods: 2, SLA: spec.DefaultSLA}, parts)
		if expect(t, o, c.verdict, c.says); int(*o.Requests[0].P99MS) != 300 {
			t.Errorf("got %+v", o.Requests)
		}
		if _, err := Rejudge(o, spec.SLA{LatencyMS: 1000, Percentile: 99}); (err != nil) != (c.verdict == record.Fail) {
			t.Errorf("under another limit, %s gives %v", c.verdict, err)
		}
	}
}

func TestTimelinesAddUpOverTheStepsThatAllPodsHave(t *testing.T) {
	first := &record.Timeline{StepS: 1, Sent: []int64{3, 3, 3}, Served: []int64{3, 0, 1}, Failed: []int64{0, 0, 0}, MeanMS: []*float64{new(10.0), nil, nil}}
	second := &record.Timeline{StepS: 1, Sent: []int64{1, 1}, Served: []int64{0, 0}, Failed: []int64{1, 0}, MeanMS: []*float64{new(2.0), nil}}
	want := &record.Timeline{StepS: 1, Sent: []int64{4, 4}, Served: []int64{3, 0}, Failed: []int64{1, 0}, MeanMS: []*float64{new(8.0), nil}}
	if got := addTimelines(addTimelines(nil, first), second); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
