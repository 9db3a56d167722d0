package knee

import (
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

func TestRejudgingWhatWasUnansweredAtTheEnd(t *testing.T) {
	// 1,000 requests/s under a limit of 200 ms, so each second of queue holds 1,000 requests.
	for name, c := range map[string]struct {
		slowest    time.Duration
		unanswered int64
		limitMS    float64
		want       record.Verdict
	}{
		"a queue inside the new limit":        {time.Second, 800, 2000, record.Pass},
		"a queue past the new limit":          {3 * time.Second, 2800, 2000, record.Fail},
		"a freeze that outlasted the limit":   {20 * time.Millisecond, 5000, 2000, record.Fail},
		"a freeze that may have ended inside": {20 * time.Millisecond, 800, 2000, record.Invalid},
		"a stricter limit":                    {20 * time.Millisecond, 800, 100, record.Fail},
	} {
		latencies := NewHistogram()
		latencies.Record(time.Millisecond, 9999-c.unanswered)
		latencies.Record(c.slowest, 1)
		encoded, err := latencies.Encode()
		if err != nil {
			t.Fatal(err)
		}
		saved := record.Outcome{
			Spec:   record.TrialSpec{Rate: 1000, DurationS: 10, SLA: spec.SLA{LatencyMS: 200, Percentile: 99}},
			Counts: record.Counts{Due: 10000, Unanswered: c.unanswered}, Histogram: encoded,
		}
		Decide(&saved)
		if got, err := Rejudge(saved, spec.SLA{LatencyMS: c.limitMS, Percentile: 99}); err != nil || got.Verdict != c.want {
			t.Errorf("%s: got %s, %v; want %s", name, got.Summary(), err, c.want)
		}
	}
}
