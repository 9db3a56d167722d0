package workflow

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

func requireError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %v, want %q", err, want)
	}
}

var (
	lostPod   = record.Outcome{Verdict: record.Invalid, Reasons: []string{"load pod 0 left no result"}}
	saturated = record.Outcome{Verdict: record.Invalid, Reasons: []string{"saturated"}, RanOut: []record.Resource{record.CPU}}
)

// goOn adds trials of a server that passes up to 2500 requests/s, until the run ends. A fault takes a trial's place.
func goOn(run *record.Result, fault func(upcoming) *record.Outcome) (*record.Knee, error) {
	for {
		coming, err := upcomingTrial(*run)
		if err != nil || coming.Knee != nil {
			return coming.Knee, err
		}
		outcome := record.Outcome{Verdict: record.Pass, SLAPercentileMS: new(1.0)}
		if instead := fault(coming); instead != nil {
			outcome = *instead
		} else if coming.Rate > 2500 {
			outcome.Verdict, outcome.Lost = record.Fail, true
		}
		run.Trials = append(run.Trials, record.Trial{Phase: coming.Phase, Rate: coming.Rate, DurationS: coming.DurationS, Outcome: outcome})
		if err := checkSetAside(*run); err != nil {
			return nil, err
		}
	}
}

func TestOnlyAGeneratorThatRanOutAboveEveryPassCapsASearch(t *testing.T) {
	from := func(number int, outcome record.Outcome) func(upcoming) *record.Outcome {
		return func(u upcoming) *record.Outcome { return map[bool]*record.Outcome{true: &outcome}[u.Trial >= number] }
	}
	noFault := func(upcoming) *record.Outcome { return nil }
	sweep := []string{"search=sweep", "rates=1000..4000/500"}
	for name, c := range map[string]struct {
		parameters []string
		fault      func(upcoming) *record.Outcome
		want       string
	}{
		"adaptive, pods lost":               {nil, from(12, lostPod), "3 trial(s) in a row were invalid; in the last: load pod 0 left no result"},
		"bracket, pods lost":                {[]string{"search=bracket"}, from(3, lostPod), "left no result"},
		"sweep, pods lost":                  {sweep, from(2, lostPod), "left no result"},
		"adaptive, saturated near the knee": {nil, from(14, saturated), "of the 16 deciding trials gave a verdict"},
		"bracket, saturated near the knee":  {[]string{"search=bracket", "start-rate=1000"}, from(4, saturated), "cut short"},
		"saturated from the start":          {nil, from(1, saturated), "no trial was valid"},
	} {
		t.Run(name, func(t *testing.T) {
			run := record.Result{Plan: planOf(t, c.parameters...)}
			_, err := goOn(&run, c.fault)
			requireError(t, err, c.want)

			run.Resumptions = []record.Resumption{{BeforeTrial: len(run.Trials) + 1}}
			knee, err := goOn(&run, noFault)
			if err != nil || knee.Bound != record.Exact || *knee.Low > 2500 || *knee.High < 2500 || *knee.High > 3000 {
				t.Fatalf("resumed, it gives %v: %v", knee, err)
			}
			if want := map[spec.Strategy]int{spec.Adaptive: 16, spec.Bracket: 6, spec.Sweep: 7}[knee.Method]; knee.Trials < want {
				t.Errorf("the knee rests on %d trials, want %d", knee.Trials, want)
			}
		})
	}
	for _, parameters := range [][]string{nil, sweep} {
		run := record.Result{Plan: planOf(t, parameters...)}
		knee, err := goOn(&run, func(u upcoming) *record.Outcome {
			return map[bool]*record.Outcome{true: &saturated}[u.Rate > 1600]
		})
		if err != nil || knee.Bound != record.AtLeast || knee.RPS > 1600 {
			t.Fatalf("%v: a generator that ends at 1600 requests/s gives %v: %v", parameters, knee, err)
		}
		if run.Knee = knee; !strings.Contains(fmt.Sprint(generatorLimit(run)), "requests/s: saturated") {
			t.Errorf("%v: the notes are %v", parameters, generatorLimit(run))
		}
	}
}

func TestWithPrometheusAwayTheKneeIsFromTheSavedTrialsAndSaysSo(t *testing.T) {
	s := newSteps(t)
	run := deployed(t, s, "a", "node", "load", "rates=100")
	offer(t, s, run, 1, record.Counts{Due: 1000})
	must(t, do(t, s, "record", Request{Run: "a", WorkflowUID: run.WorkflowUID, Round: 1}))
	impatient, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	must(t, s.Knee(impatient, saved(t, s, "a")))

	run = saved(t, s, "a")
	summary, _ := os.ReadFile(filepath.Join(s.OutputFolder, "summary"))
	if run.Status != record.Complete || run.Knee.RPS != 100 || run.Queries != nil || !strings.Contains(string(summary), "not confirmed by PromQL") {
		t.Errorf("%s: %+v", summary, run)
	}

	folder := t.TempDir()
	for range 2 { // A step may be retried.
		must(t, s.Runs.Export(t.Context(), run, folder))
	}
	if output, err := os.ReadFile(filepath.Join(folder, "generator", "trial-1-pod-0.txt")); string(output) != "as printed\n" {
		t.Errorf("the generator's output is %q: %v", output, err)
	}
}

func TestAnOutageExcusesAPassAsItDoesAFailure(t *testing.T) {
	prometheus := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		series := ""
		if now := time.Now().Unix(); strings.HasPrefix(r.FormValue("query"), "up{") {
			series = fmt.Sprintf(`{"metric": {"instance": "node"}, "values": [[%d, "1"], [%d, "0"]]}`, now-60, now-5)
		}
		_, _ = fmt.Fprintf(w, `{"status": "success", "data": {"resultType": "matrix", "result": [%s]}}`, series)
	}))
	defer prometheus.Close()
	for stands, counts := range map[record.Verdict]record.Counts{record.Pass: {Due: 1000}, record.Fail: {Due: 1000, Late: 500}} {
		s := newSteps(t)
		run := deployed(t, s, "a", "node", "load", "prometheus-url="+prometheus.URL)
		for i, want := range []record.Verdict{record.Invalid, stands} {
			offer(t, s, run, i+1, counts)
			got, err := judgeNext(t, s, run)
			if err != nil || got.Verdict != want {
				t.Fatalf("want %s, got %+v: %v", want, got, err)
			}
			run.Trials = append(run.Trials, got)
		}
	}
}

func TestACrashIsBlamedOnTheRateOnlyIfTheTrialBeforeCrashedToo(t *testing.T) {
	s := newSteps(t)
	run := deployed(t, s, "a", "node", "load")
	run.Trials = []record.Trial{{Disruptions: []string{"deleted or evicted: pod"}, Outcome: record.Outcome{Verdict: record.Invalid}}}
	setPod(t, s, run, "first", 1)
	for _, want := range []record.Verdict{record.Invalid, record.Fail} {
		offer(t, s, run, len(run.Trials)+1, record.Counts{Due: 1000})
		got, err := judgeNext(t, s, run)
		if err != nil || got.Verdict != want {
			t.Fatalf("want %s, got %+v: %v", want, got, err)
		}
		run.Trials = append(run.Trials, got)
	}
	looser := spec.SLA{LatencyMS: 60_000, Percentile: 50}
	if again, err := knee.Rejudge(run.Trials[2].Outcome, looser); err != nil || again.Verdict != record.Fail || !knee.Observed(run.Trials[2]).Lost {
		t.Errorf("a looser SLA or a sweep lets it pass: %+v: %v", again, err)
	}
}
