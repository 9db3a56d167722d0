package knee

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

var (
	p99   = spec.SLA{LatencyMS: 200, Percentile: 99}
	epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
)

func encode(t *testing.T, h *Histogram) string {
	t.Helper()
	encoded, err := h.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

// podWith is 10 s at 1,000/s: late replies take 500 ms and the others 10 ms.
func podWith(t *testing.T, counts record.Counts) record.Part {
	t.Helper()
	counts.Due = 10000
	latencies := NewHistogram()
	latencies.Record(10*time.Millisecond, counts.Due-counts.Missed())
	latencies.Record(500*time.Millisecond, counts.Late)
	return record.Part{
		Rate: 1000, Start: epoch, End: epoch.Add(10 * time.Second), Counts: counts, Replies: counts.Due - counts.Unanswered,
		Histogram: encode(t, latencies), Generator: record.Generator{Name: "k6", CPUCores: new(0.3), CPULimit: new(2.0)},
	}
}

func expect(t *testing.T, o record.Outcome, verdict record.Verdict, reason string) {
	t.Helper()
	if o.Verdict != verdict || !strings.Contains(strings.Join(o.Reasons, "\n"), reason) || (verdict == record.Pass) != (len(o.Reasons) == 0) {
		t.Errorf("got %s, want %s because of %q", o.Summary(), verdict, reason)
	}
}

func TestOneVerdict(t *testing.T) {
	for name, c := range map[string]struct {
		counts record.Counts
		sla    spec.SLA
		probe  bool
		want   record.Verdict
		reason string
		lost   bool
	}{
		"exactly the budget":           {counts: record.Counts{Late: 100}, sla: p99, want: record.Pass},
		"one over":                     {counts: record.Counts{Late: 101}, sla: p99, want: record.Fail, reason: "101 late"},
		"kinds add up":                 {counts: record.Counts{Late: 40, Failed: 40, Unanswered: 40}, sla: p99, want: record.Fail, reason: "1.20%"},
		"frozen with a healthy p99":    {counts: record.Counts{Unanswered: 3000}, sla: p99, want: record.Fail, reason: "3000 unanswered", lost: true},
		"p99.9 allows exactly 10":      {counts: record.Counts{Late: 10}, sla: spec.SLA{LatencyMS: 200, Percentile: 99.9}, want: record.Pass},
		"p99.9 refuses 11":             {counts: record.Counts{Late: 11}, sla: spec.SLA{LatencyMS: 200, Percentile: 99.9}, want: record.Fail},
		"p100 refuses one":             {counts: record.Counts{Late: 1}, sla: spec.SLA{LatencyMS: 200, Percentile: 100}, want: record.Fail},
		"a tighter error budget":       {counts: record.Counts{Failed: 11}, sla: spec.SLA{LatencyMS: 200, Percentile: 99, ErrorBudget: 0.001}, want: record.Fail, reason: "error budget", lost: true},
		"no errors at all":             {counts: record.Counts{Failed: 1}, sla: spec.SLA{LatencyMS: 200, Percentile: 99, ErrorBudget: spec.NoErrors}, want: record.Fail, lost: true},
		"a backlog fails a probe":      {counts: record.Counts{Unserved: 101}, sla: p99, probe: true, want: record.Fail, reason: "backlog"},
		"a backlog spares other kinds": {counts: record.Counts{Unserved: 101}, sla: p99, want: record.Pass},
	} {
		t.Run(name, func(t *testing.T) {
			o := Judge(record.TrialSpec{Rate: 1000, DurationS: 10, Pods: 1, SLA: c.sla, Probe: c.probe}, []record.Part{podWith(t, c.counts)})
			expect(t, o, c.want, c.reason)
			if o.Lost != c.lost {
				t.Errorf("lost = %v", o.Lost)
			}
		})
	}
}

func TestWhoIsToBlame(t *testing.T) {
	overloaded := record.Counts{Late: 6000, Unanswered: 2000, Unserved: 2500}
	saturate := func(p *record.Part) { p.Generator.CPUCores = new(1.9) }
	ranOut := map[string]record.Resource{
		"saturated": record.CPU, "always waiting for a CPU": record.CPU, "throttled": record.CPU, "late only by sending late": record.CPU, "a share never sent": record.CPU,
		"the wake of a stall": record.CPU, "starved of CPU": record.CPU, "paused": record.CPU, "too few connections": record.Connections, "no room in flight": record.InFlight, "no files": record.OpenFiles,
	}
	for name, c := range map[string]struct {
		counts record.Counts
		change func(*record.Part)
		want   record.Verdict
		reason string
	}{
		"a problem in the pod":       {record.Counts{}, func(p *record.Part) { p.Problems = []string{"no script"} }, record.Invalid, "no script"},
		"saturated":                  {overloaded, saturate, record.Invalid, "saturated"},
		"saturated, yet errors":      {record.Counts{Failed: 5000}, saturate, record.Fail, "5000 failed"},
		"saturated, yet silence":     {record.Counts{Unanswered: 10000}, saturate, record.Fail, "10000 unanswered"},
		"spinning on a dead server":  {overloaded, func(p *record.Part) { saturate(p); p.Spinning = true }, record.Fail, ""},
		"always waiting for a CPU":   {overloaded, func(p *record.Part) { p.Generator.RunnableShare = new(0.95) }, record.Invalid, "waited for a CPU"},
		"throttled":                  {record.Counts{}, func(p *record.Part) { p.Generator.ThrottledShare = new(0.3) }, record.Invalid, "throttled"},
		"late only by sending late":  {record.Counts{Late: 500}, func(p *record.Part) { p.Pacing = record.Pacing{HeldBack: 450, Delayed: 600} }, record.Invalid, "did not keep up"},
		"a share never sent":         {record.Counts{}, func(p *record.Part) { p.Unsent = 900 }, record.Invalid, "never sent"},
		"the wake of a stall":        {record.Counts{Late: 2000}, func(p *record.Part) { p.Pacing = record.Pacing{HeldBack: 100, Delayed: 200, Burst: 300} }, record.Invalid, "stalled"},
		"a stall too small to blame": {record.Counts{Late: 2000}, func(p *record.Part) { p.Pacing = record.Pacing{Delayed: 20, Burst: 120} }, record.Fail, ""},
		"sharing a saturated node":   {overloaded, func(p *record.Part) { p.Pacing = record.Pacing{HeldBack: 400, Delayed: 3000, Burst: 400, Unsent: 300} }, record.Fail, ""},
		"starved of CPU":             {record.Counts{Late: 3000, Unanswered: 6000}, func(p *record.Part) { p.Pacing = record.Pacing{HeldBack: 6500, Delayed: 3000, Unsent: 6000} }, record.Invalid, "never sent"},
		"paused":                     {overloaded, func(p *record.Part) { p.Generator.PausedShare = new(0.4) }, record.Invalid, "no CPU for 40%"},
		"too few connections":        {overloaded, func(p *record.Part) { p.Generator.Connections, p.IdleLatencyMS = 40, new(50.0) }, record.Invalid, "too few connections"},
		"no room in flight": {overloaded, func(p *record.Part) {
			p.Generator.MostInFlight, p.Pacing = 60, record.Pacing{HeldBack: 8000, NoRoom: 8000}
		}, record.Invalid, "load-pods=4"},
		"no files":                  {record.Counts{}, func(p *record.Part) { p.Problems, p.RanOut = []string{"no files"}, []record.Resource{record.OpenFiles} }, record.Invalid, "no files"},
		"few, but enough":           {overloaded, func(p *record.Part) { p.Generator.Connections, p.IdleLatencyMS = 40, new(5.0) }, record.Fail, ""},
		"the SLA's worth is enough": {overloaded, func(p *record.Part) { p.Generator.Connections, p.IdleLatencyMS = 200, new(190.0) }, record.Fail, ""},
		"too few samples":           {record.Counts{}, func(p *record.Part) { p.Due = 49 }, record.Invalid, "too few samples"},
		"cut short":                 {record.Counts{}, func(p *record.Part) { p.End = epoch.Add(5 * time.Second) }, record.Invalid, "only 5.0 s"},
		"aborted":                   {overloaded, func(p *record.Part) { p.End, p.Aborted = epoch.Add(5*time.Second), true }, record.Fail, ""},
		"the wrong rate":            {record.Counts{}, func(p *record.Part) { p.Rate = 900 }, record.Invalid, "900/s"},
		"a damaged histogram":       {record.Counts{}, func(p *record.Part) { p.Histogram = "HISTFAAA" }, record.Invalid, "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			part := podWith(t, c.counts)
			c.change(&part)
			o := Judge(record.TrialSpec{Rate: 1000, DurationS: 10, Pods: 1, SLA: p99}, []record.Part{part})
			expect(t, o, c.want, c.reason)
			o.Reasons = nil
			if want := ranOut[name]; o.GeneratorWasTheLimit() != (want != "") || (want != "" && !slices.Equal(o.RanOut, []record.Resource{want})) {
				t.Errorf("it ran out of %q, want %q", o.RanOut, want)
			}
		})
	}
}

func TestSeveralPods(t *testing.T) {
	spec := record.TrialSpec{Rate: 2000, DurationS: 10, Pods: 2, SLA: p99}
	first, second := podWith(t, record.Counts{}), podWith(t, record.Counts{Late: 150})
	second.Index = 1
	// The mean of the two p99s would be 255 ms.
	o := Judge(spec, []record.Part{second, first})
	expect(t, o, record.Pass, "")
	if *o.P99MS > 10.1 || *o.AchievedRPS != 2000 {
		t.Errorf("got %s", o.Summary())
	}
	expect(t, Judge(spec, []record.Part{first}), record.Invalid, "load pod 1 left no result")
	expect(t, Judge(spec, []record.Part{first, second, second}), record.Invalid, "reported 2 times")
	second.StartLagMS = 800
	expect(t, Judge(spec, []record.Part{first, second}), record.Invalid, "800 ms apart")
}

func TestErrorsAreMergedBoundedAndNamed(t *testing.T) {
	first, second := podWith(t, record.Counts{Failed: 300}), podWith(t, record.Counts{Failed: 450})
	first.Errors, second.Errors, second.Index = map[string]int64{record.WrongBody: 300}, map[string]int64{record.WrongBody: 50}, 1
	for status := range int64(200) {
		second.Errors[record.StatusError(fmt.Sprint(300+status))] = 2
	}
	o := Judge(record.TrialSpec{Rate: 2000, DurationS: 10, Pods: 2, SLA: p99}, []record.Part{first, second})
	expect(t, o, record.Fail, "the failures were other: 386, wrong body: 350, status 300: 2")
	if len(o.Errors) != record.MostErrorKinds+1 || first.Errors[record.WrongBody] != 300 {
		t.Errorf("got %v, and the first pod now has %v", o.Errors, first.Errors)
	}
}

func TestWhatWasNotMeasuredIsNull(t *testing.T) {
	data, err := json.Marshal(Judge(record.TrialSpec{Rate: 1000, DurationS: 10, Pods: 1, SLA: p99}, nil))
	if err != nil || !strings.Contains(string(data), `"p99_ms":null`) || !strings.Contains(string(data), `"achieved_rps":null`) {
		t.Errorf("got %s, %v", data, err)
	}
}

func TestRejudge(t *testing.T) {
	asked := record.TrialSpec{Rate: 1000, DurationS: 10, Pods: 1, SLA: p99}
	rejudge := func(part record.Part, sla spec.SLA) record.Outcome {
		t.Helper()
		data, err := json.Marshal(Judge(asked, []record.Part{part}))
		var saved record.Outcome
		if err != nil || json.Unmarshal(data, &saved) != nil {
			t.Fatal("the outcome does not survive JSON", err)
		}
		o, err := Rejudge(saved, sla)
		if err != nil {
			t.Fatal(err)
		}
		return o
	}
	late := podWith(t, record.Counts{Late: 300})
	expect(t, rejudge(late, spec.SLA{LatencyMS: 1000, Percentile: 99}), record.Pass, "")
	expect(t, rejudge(late, spec.SLA{LatencyMS: 200, Percentile: 95}), record.Pass, "")
	expect(t, rejudge(late, spec.SLA{LatencyMS: 5, Percentile: 50}), record.Fail, "10000 late")
	expect(t, rejudge(podWith(t, record.Counts{Unanswered: 300}), spec.SLA{LatencyMS: 1000, Percentile: 99}), record.Invalid, "300 requests had no reply")
	late.Aborted = true
	expect(t, rejudge(late, spec.SLA{LatencyMS: 1000, Percentile: 99}), record.Invalid, "aborted")
	expect(t, rejudge(late, spec.SLA{LatencyMS: 100, Percentile: 99}), record.Fail, "300 late")
	late.Problems = []string{"evicted"}
	expect(t, rejudge(late, spec.SLA{LatencyMS: 1000, Percentile: 99}), record.Invalid, "evicted")
}
