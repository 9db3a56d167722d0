package trial

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	p99   = SLA{LatencyMS: 200, Percentile: 99}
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
func podWith(t *testing.T, counts Counts) Part {
	t.Helper()
	counts.Due = 10000
	latencies := NewHistogram()
	latencies.Record(10*time.Millisecond, counts.Due-counts.Missed())
	latencies.Record(500*time.Millisecond, counts.Late)
	return Part{
		Rate: 1000, Start: epoch, End: epoch.Add(10 * time.Second), Counts: counts, Replies: counts.Due - counts.Unanswered,
		Histogram: encode(t, latencies), Generator: Generator{Name: "k6", CPUCores: new(0.3), CPULimit: new(2.0)},
	}
}

func expect(t *testing.T, o Outcome, verdict Verdict, reason string) {
	t.Helper()
	if o.Verdict != verdict || !strings.Contains(strings.Join(o.Reasons, "\n"), reason) || (verdict == Pass) != (len(o.Reasons) == 0) {
		t.Errorf("got %s, want %s because of %q", o.Summary(), verdict, reason)
	}
}

func TestOneVerdict(t *testing.T) {
	for name, c := range map[string]struct {
		counts Counts
		sla    SLA
		probe  bool
		want   Verdict
		reason string
		lost   bool
	}{
		"exactly the budget":           {counts: Counts{Late: 100}, sla: p99, want: Pass},
		"one over":                     {counts: Counts{Late: 101}, sla: p99, want: Fail, reason: "101 late"},
		"kinds add up":                 {counts: Counts{Late: 40, Failed: 40, Unanswered: 40}, sla: p99, want: Fail, reason: "1.20%"},
		"frozen with a healthy p99":    {counts: Counts{Unanswered: 3000}, sla: p99, want: Fail, reason: "3000 unanswered", lost: true},
		"p99.9 allows exactly 10":      {counts: Counts{Late: 10}, sla: SLA{200, 99.9, 0}, want: Pass},
		"p99.9 refuses 11":             {counts: Counts{Late: 11}, sla: SLA{200, 99.9, 0}, want: Fail},
		"p100 refuses one":             {counts: Counts{Late: 1}, sla: SLA{200, 100, 0}, want: Fail},
		"a tighter error budget":       {counts: Counts{Failed: 11}, sla: SLA{200, 99, 0.001}, want: Fail, reason: "error budget", lost: true},
		"no errors at all":             {counts: Counts{Failed: 1}, sla: SLA{200, 99, NoErrors}, want: Fail, lost: true},
		"a backlog fails a probe":      {counts: Counts{Unserved: 101}, sla: p99, probe: true, want: Fail, reason: "backlog"},
		"a backlog spares other kinds": {counts: Counts{Unserved: 101}, sla: p99, want: Pass},
	} {
		t.Run(name, func(t *testing.T) {
			o := Judge(Spec{Rate: 1000, DurationS: 10, Pods: 1, SLA: c.sla, Probe: c.probe}, []Part{podWith(t, c.counts)})
			expect(t, o, c.want, c.reason)
			if o.Lost != c.lost {
				t.Errorf("lost = %v", o.Lost)
			}
		})
	}
}

func TestWhoIsToBlame(t *testing.T) {
	overloaded := Counts{Late: 6000, Unanswered: 2000, Unserved: 2500}
	saturate := func(p *Part) { p.Generator.CPUCores = new(1.9) }
	ranOut := map[string]Resource{
		"saturated": CPU, "always waiting for a CPU": CPU, "throttled": CPU, "late only by sending late": CPU, "a share never sent": CPU,
		"the wake of a stall": CPU, "starved of CPU": CPU, "paused": CPU, "too few connections": Connections, "no room in flight": InFlight, "no files": OpenFiles,
	}
	for name, c := range map[string]struct {
		counts Counts
		change func(*Part)
		want   Verdict
		reason string
	}{
		"a problem in the pod":       {Counts{}, func(p *Part) { p.Problems = []string{"no script"} }, Invalid, "no script"},
		"saturated":                  {overloaded, saturate, Invalid, "saturated"},
		"saturated, yet errors":      {Counts{Failed: 5000}, saturate, Fail, "5000 failed"},
		"saturated, yet silence":     {Counts{Unanswered: 10000}, saturate, Fail, "10000 unanswered"},
		"spinning on a dead server":  {overloaded, func(p *Part) { saturate(p); p.Spinning = true }, Fail, ""},
		"always waiting for a CPU":   {overloaded, func(p *Part) { p.Generator.RunnableShare = new(0.95) }, Invalid, "waited for a CPU"},
		"throttled":                  {Counts{}, func(p *Part) { p.Generator.ThrottledShare = new(0.3) }, Invalid, "throttled"},
		"late only by sending late":  {Counts{Late: 500}, func(p *Part) { p.Pacing = Pacing{HeldBack: 450, Delayed: 600} }, Invalid, "did not keep up"},
		"a share never sent":         {Counts{}, func(p *Part) { p.Unsent = 900 }, Invalid, "never sent"},
		"the wake of a stall":        {Counts{Late: 2000}, func(p *Part) { p.Pacing = Pacing{HeldBack: 100, Delayed: 200, Burst: 300} }, Invalid, "stalled"},
		"a stall too small to blame": {Counts{Late: 2000}, func(p *Part) { p.Pacing = Pacing{Delayed: 20, Burst: 120} }, Fail, ""},
		"sharing a saturated node":   {overloaded, func(p *Part) { p.Pacing = Pacing{HeldBack: 400, Delayed: 3000, Burst: 400, Unsent: 300} }, Fail, ""},
		"starved of CPU":             {Counts{Late: 3000, Unanswered: 6000}, func(p *Part) { p.Pacing = Pacing{HeldBack: 6500, Delayed: 3000, Unsent: 6000} }, Invalid, "never sent"},
		"paused":                     {overloaded, func(p *Part) { p.Generator.PausedShare = new(0.4) }, Invalid, "no CPU for 40%"},
		"too few connections":        {overloaded, func(p *Part) { p.Generator.Connections, p.IdleLatencyMS = 40, new(50.0) }, Invalid, "too few connections"},
		"no room in flight":          {overloaded, func(p *Part) { p.Generator.MostInFlight, p.Pacing = 60, Pacing{HeldBack: 8000, NoRoom: 8000} }, Invalid, "load-pods=4"},
		"no files":                   {Counts{}, func(p *Part) { p.Problems, p.RanOut = []string{"no files"}, []Resource{OpenFiles} }, Invalid, "no files"},
		"few, but enough":            {overloaded, func(p *Part) { p.Generator.Connections, p.IdleLatencyMS = 40, new(5.0) }, Fail, ""},
		"the SLA's worth is enough":  {overloaded, func(p *Part) { p.Generator.Connections, p.IdleLatencyMS = 200, new(190.0) }, Fail, ""},
		"too few samples":            {Counts{}, func(p *Part) { p.Due = 49 }, Invalid, "too few samples"},
		"cut short":                  {Counts{}, func(p *Part) { p.End = epoch.Add(5 * time.Second) }, Invalid, "only 5.0 s"},
		"aborted":                    {overloaded, func(p *Part) { p.End, p.Aborted = epoch.Add(5*time.Second), true }, Fail, ""},
		"the wrong rate":             {Counts{}, func(p *Part) { p.Rate = 900 }, Invalid, "900/s"},
		"a damaged histogram":        {Counts{}, func(p *Part) { p.Histogram = "HISTFAAA" }, Invalid, "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			part := podWith(t, c.counts)
			c.change(&part)
			o := Judge(Spec{Rate: 1000, DurationS: 10, Pods: 1, SLA: p99}, []Part{part})
			expect(t, o, c.want, c.reason)
			o.Reasons = nil
			if want := ranOut[name]; o.GeneratorWasTheLimit() != (want != "") || (want != "" && !slices.Equal(o.RanOut, []Resource{want})) {
				t.Errorf("it ran out of %q, want %q", o.RanOut, want)
			}
		})
	}
}

func TestSeveralPods(t *testing.T) {
	spec := Spec{Rate: 2000, DurationS: 10, Pods: 2, SLA: p99}
	first, second := podWith(t, Counts{}), podWith(t, Counts{Late: 150})
	second.Index = 1
	// The mean of the two p99s would be 255 ms.
	o := Judge(spec, []Part{second, first})
	expect(t, o, Pass, "")
	if *o.P99MS > 10.1 || *o.AchievedRPS != 2000 {
		t.Errorf("got %s", o.Summary())
	}
	expect(t, Judge(spec, []Part{first}), Invalid, "load pod 1 left no result")
	expect(t, Judge(spec, []Part{first, second, second}), Invalid, "reported 2 times")
	second.StartLagMS = 800
	expect(t, Judge(spec, []Part{first, second}), Invalid, "800 ms apart")
}

func TestErrorsAreMergedBoundedAndNamed(t *testing.T) {
	first, second := podWith(t, Counts{Failed: 300}), podWith(t, Counts{Failed: 450})
	first.Errors, second.Errors, second.Index = map[string]int64{WrongBody: 300}, map[string]int64{WrongBody: 50}, 1
	for status := range int64(200) {
		second.Errors[StatusError(300+status)] = 2
	}
	o := Judge(Spec{Rate: 2000, DurationS: 10, Pods: 2, SLA: p99}, []Part{first, second})
	expect(t, o, Fail, "the failures were other: 386, wrong body: 350, status 300: 2")
	if len(o.Errors) != mostErrorKinds+1 || first.Errors[WrongBody] != 300 {
		t.Errorf("got %v, and the first pod now has %v", o.Errors, first.Errors)
	}
}

func TestWhatWasNotMeasuredIsNull(t *testing.T) {
	data, err := json.Marshal(Judge(Spec{Rate: 1000, DurationS: 10, Pods: 1, SLA: p99}, nil))
	if err != nil || !strings.Contains(string(data), `"p99_ms":null`) || !strings.Contains(string(data), `"achieved_rps":null`) {
		t.Errorf("got %s, %v", data, err)
	}
}

func TestRejudge(t *testing.T) {
	spec := Spec{Rate: 1000, DurationS: 10, Pods: 1, SLA: p99}
	rejudge := func(part Part, sla SLA) Outcome {
		t.Helper()
		data, err := json.Marshal(Judge(spec, []Part{part}))
		var saved Outcome
		if err != nil || json.Unmarshal(data, &saved) != nil {
			t.Fatal("the outcome does not survive JSON", err)
		}
		o, err := Rejudge(saved, sla)
		if err != nil {
			t.Fatal(err)
		}
		return o
	}
	late := podWith(t, Counts{Late: 300})
	expect(t, rejudge(late, SLA{1000, 99, 0}), Pass, "")
	expect(t, rejudge(late, SLA{200, 95, 0}), Pass, "")
	expect(t, rejudge(late, SLA{5, 50, 0}), Fail, "10000 late")
	expect(t, rejudge(podWith(t, Counts{Unanswered: 300}), SLA{1000, 99, 0}), Invalid, "300 requests had no reply")
	late.Aborted = true
	expect(t, rejudge(late, SLA{1000, 99, 0}), Invalid, "aborted")
	expect(t, rejudge(late, SLA{100, 99, 0}), Fail, "300 late")
	late.Problems = []string{"evicted"}
	expect(t, rejudge(late, SLA{1000, 99, 0}), Invalid, "evicted")
}
