package report

import (
	"encoding/csv"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/intake"
	"kneepoint/images/kneepoint/internal/intake/results"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/plumbing/outfile"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
)

func saved(t *testing.T, name string) record.Result {
	t.Helper()
	text, err := os.ReadFile("../record/testdata/" + name + ".json")
	if err != nil {
		t.Fatal(err)
	}
	run, err := results.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

// bracket passed 200 and 400 requests/s, and then stopped early at 800, 566, 476 and 436.
func bracket(t *testing.T) record.Result { return saved(t, "v1-bracket-k6") }

// observed is bracket with made-up usage, power and traces.
func observed(t *testing.T) record.Result {
	run := bracket(t)
	run.Nodes.Lab = false
	run.Plan.Monitoring.GrafanaLink = "https://grafana.example.com"
	run.Power = &record.Meter{Source: "rapl", Scope: record.CPUPackage, Idle: &record.PowerReading{Watts: 50}}
	for i := range run.Trials {
		t := &run.Trials[i]
		load := float64(t.Rate)
		t.Power = &record.PowerReading{Watts: load / 2}
		t.Usage = &record.Usage{
			CPUMSPerRequest: new(2.5),
			Nodes:           []record.NodeUsage{{Name: "node1", CPUShare: new(load / 1000), AppCores: new(load / 400)}},
			Services:        []record.ServiceUsage{{Name: "text-service", Pods: 1, UsageFigures: record.UsageFigures{CPUCores: new(load / 400)}}, {Name: "unseen", Pods: 1}},
		}
		t.Traces = &record.Traces{Traces: 40, Requests: []record.TracedRequest{{Name: "compose-post", Traces: 40, MeanMS: load/10 + 1, Path: []record.OwnTime{
			{Service: "text-service", MeanMS: load / 10}, {Service: "nginx-thrift", MeanMS: 1},
		}}}}
	}
	return run
}

// requireText checks both formats. A phrase that starts with "!" must be absent.
func requireText(t *testing.T, run record.Result, phrases ...string) {
	t.Helper()
	html, err := HTML(run)
	if err != nil {
		t.Fatal(err)
	}
	markdown, _ := Markdown(run)
	for _, phrase := range append(phrases, "!NaN", "!+Inf", "!%!") {
		phrase, absent := strings.CutPrefix(phrase, "!")
		if strings.Contains(string(html), phrase) == absent || strings.Contains(string(markdown), phrase) == absent {
			t.Errorf("%q should be absent: %v, in the HTML and in\n%s", phrase, absent, markdown)
		}
	}
}

func TestOldResultsGiveTheirAnswerAndNothingUnmeasured(t *testing.T) {
	requireText(t, saved(t, "v1-adaptive-wrk2"), "95% interval 193 to 212", "p99 within 200ms", "38.5 ms", "passes half the time, so plan with the safe rate, 194/s", "in the lab", "no reset",
		"cannot measure the noise", "built to serve 200", "no valid trial has traces", "!no confidence interval", "!Watts", "!per watt", "!per dollar")
	requireText(t, bracket(t), "400 passed and 436 failed", "There is no confidence interval", "Partial: stopped early", "1.3 of 15", "!95%")
}

func TestFiguresAtTheKnee(t *testing.T) {
	run := observed(t)
	run.Plan.System.PricePerHour, run.Plan.Deployment.Nodes = 0.25, 2
	var got []string
	for _, stat := range atKnee(run) {
		got = append(got, stat.Label+" "+stat.Value)
	}
	want := []string{"p99 311 ms", "CPU per request 2.5 ms", "Power 200 W", "Requests/s per watt 2", "Requests per dollar 2,880,000"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	requireText(t, run, "Measured by rapl, for the CPU packages", "at the wall is higher", "Idle: 50 W", "compose-post", "23.6",
		"https://grafana.example.com/d/", "!stimated")
}

func TestEveryFigureFromAnEstimateSaysSo(t *testing.T) {
	run := observed(t)
	run.Power.Source, run.Power.Estimated = "estimate", true
	requireText(t, run, "Power is an estimate", "Power (estimated)", "per watt (estimated)", "Watts (estimated)", "!Measured by")
	for _, block := range powerUse(run) {
		if chart, isChart := block.(page.Plot); isChart && strings.Count(chart.Title+chart.Y.Label, "estimated") != 2 {
			t.Errorf("%s: %s", chart.Title, chart.Y.Label)
		}
	}
}

func TestTheLabsWattsAreNotCalledMeasured(t *testing.T) {
	run := observed(t)
	run.Nodes.Lab = true
	requireText(t, run, "Power is simulated", "Power (simulated)", "!Measured by")
}

func TestRunsWithoutAKneeClaimNone(t *testing.T) {
	for name, c := range map[string]struct {
		change  func(*record.Result)
		phrases []string
	}{
		"nothing passed": {func(r *record.Result) {
			r.Trials, r.Knee = r.Trials[2:], &record.Knee{RPS: 436, High: new(436.0), Bound: record.Below}
		}, []string{"Below 436", "upper bound", "!Near the knee", "!per dollar"}},
		"nothing failed": {func(r *record.Result) {
			r.Trials, r.Knee = r.Trials[:2], &record.Knee{RPS: 400, Low: new(400.0), Bound: record.AtLeast}
		}, []string{"At least 400", "lower bound", "per dollar, at least", "!Near the knee"}},
		"stopped": {func(r *record.Result) {
			r.Trials, r.Knee, r.Status = r.Trials[:3], nil, record.Incomplete
		}, []string{"No knee", "Partial: the run stopped", "passed was 400/s", "failed was 800/s", "!Near the knee", "!per dollar"}},
		"just started": {func(r *record.Result) {
			r.Trials, r.Knee, r.Status = nil, nil, record.Running
		}, []string{"No knee", "still going", "No trial was recorded"}},
		"only invalid": {func(r *record.Result) {
			r.Trials, r.Knee = []record.Trial{{Number: 1, Rate: 200, Outcome: record.Outcome{Verdict: record.Invalid, Reasons: []string{"evicted"}}}}, nil
		}, []string{"none passed, and none failed", "In trial 1, evicted"}},
	} {
		t.Run(name, func(t *testing.T) {
			run := observed(t)
			run.Plan.System.PricePerHour = 1
			c.change(&run)
			requireText(t, run, c.phrases...)
			if chart := latencyChart(run); len(chart.Vertical)+len(chart.Bands) > 0 {
				t.Error("the chart marks a knee")
			}
		})
	}
}

func TestDoubtsDoNotDependOnSavedNotes(t *testing.T) {
	run := bracket(t)
	run.Noted, run.Knee.Notes, run.Plan.MinKneeRPS = record.Noted{}, nil, 900
	run.Trials[0].Restarts, run.Trials[1].Warnings = []string{"redis-0"}, []string{"few samples"}
	for _, i := range []int{0, 2, 3, 4} {
		run.Trials[i].Alerts = []string{"NodeBusy"}
	}
	run.Knee.High, run.Trials[5].Alerts = new(800.0), []string{slaAlert}
	requireText(t, run, "anywhere between", "!SLABroken fired", "in the lab", "have no reset", "no confidence interval", "Pods restarted in trial 1: redis-0", "warnings on trial 2",
		"NodeBusy fired during trials 1 and 3 to 5", "The gate was not passed")

	sound := saved(t, "v1-adaptive-wrk2")
	sound.Noted, sound.Knee.Noted, sound.Nodes.Lab, sound.Plan.Reset = record.Noted{}, record.Noted{}, false, true
	sound.Note(record.NoteNoPower, "Power is not measured, as there is no sensor.")
	requireText(t, sound, "no reason for doubt", "there is no sensor", "!Reasons for doubt")
}

func TestNoFailureIsDrawnInsideTheSLA(t *testing.T) {
	run := bracket(t)
	run.Trials[2].SLAPercentileMS, run.Trials[3].SLAPercentileMS = new(3.0), nil
	run.Trials[4].Verdict = record.Invalid
	want := map[float64]float64{200: 47.487, 400: 311.039, 800: page.OffTop, 566: page.OffTop, 476: page.OffBottom, 436: 718.335}
	for _, series := range latencyChart(run).Series {
		for _, point := range series.Points {
			if point.Y != want[point.X] || (point.X == 436) != strings.Contains(series.Name, "replies only") {
				t.Errorf("%g/s is drawn at %g as %q", point.X, point.Y, series.Name)
			}
			delete(want, point.X)
		}
	}
	if len(want) > 0 {
		t.Errorf("not drawn: %v", want)
	}
}

func TestASweepShowsItsOwnAggregate(t *testing.T) {
	run := bracket(t)
	run.Plan.Search.Strategy, run.Plan.Search.Repeats, run.Plan.Search.Rates = spec.Sweep, 2, []int{200, 400, 436}
	run.Trials = []record.Trial{run.Trials[0], run.Trials[0], run.Trials[1], run.Trials[1], run.Trials[5]}
	run.Trials[2].SLAPercentileMS = new(100.0)
	run.Trials[3].SLAPercentileMS, run.Trials[3].Verdict = new(900.0), record.Fail
	knee, err := knee.Estimate(run.Plan.Search, knee.Observations(run.Trials))
	if err != nil {
		t.Fatal(err)
	}
	run.Knee = &knee
	requireText(t, run, "300 ms", "geometric mean of 2 trials", "At the knee, trial 2 failed")
	if line := aggregates(run).Points; len(line) != 2 || page.Number(line[1].Y) != "300" {
		t.Errorf("the line is %v", line)
	}
}

func TestAShortenedPathStillAddsUp(t *testing.T) {
	var chart page.Bars
	for range 12 {
		chart.Groups = append(chart.Groups, page.Group{Bars: []page.Bar{{Value: new(1.0)}}})
	}
	groups := withRestSummed(chart).Groups
	if rest := groups[len(groups)-1]; len(groups) != 8 || rest.Label != "5 others" || *rest.Bars[0].Value != 5 {
		t.Errorf("%d groups end in %+v", len(groups), rest)
	}
}

func TestTheShellReadsBackTheChangedParameters(t *testing.T) {
	parameters := params.Defaults()
	parameters["sla"], parameters["system-name"] = "100ms", "it's $(echo a) `echo b` \"c\" *\nd\\"
	parameters["graph"], parameters["from-a-newer-release"] = "https://me:pass@example.com/g?access_token=t&v=1", ""
	output, err := exec.Command("sh", "-c", `argo() { shift 5; printf '%s|' "$@"; }; `+command("benchmark", params.Parameters(), parameters)).Output()
	want := "-p|sla=100ms|-p|graph=https://REDACTED@example.com/g?access_token=REDACTED&v=1|-p|system-name=" + parameters["system-name"] + "|-p|from-a-newer-release=|"
	if err != nil || string(output) != want {
		t.Errorf("got %s, %v\nwant %s", output, err, want)
	}
}

func TestMarkdownFitsAComment(t *testing.T) {
	run := bracket(t)
	run.Trials = slices.Repeat(run.Trials, 100)
	markdown, _ := Markdown(run)
	if text := string(markdown); len(text) > longestComment || !strings.Contains(text, "Too long") || !strings.Contains(text, "argo submit") {
		t.Errorf("%d bytes:\n%.2000s", len(text), text)
	}
}

func TestTheCSVHoldsUsageAndPowerAndNoFormula(t *testing.T) {
	run, folder := observed(t), filepath.Join(t.TempDir(), "new")
	run.Trials[1].Alerts = []string{"=1+1", "@x"}
	run.Trials[2].Usage.Nodes = append(run.Trials[2].Usage.Nodes, record.NodeUsage{Name: "unseen"})
	files, err := Files(folder, run)
	if err := errors.Join(err, outfile.Write(files...)); err != nil {
		t.Fatal(err)
	}
	if files, _ := os.ReadDir(folder); len(files) != 4 {
		t.Errorf("the folder holds %v", files)
	}
	text, _ := os.ReadFile(filepath.Join(folder, "trials.csv"))
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for column, want := range map[string][2]string{
		"app_cores": {"1", ""}, "busiest_node_cpu_share": {"0.4", ""}, "watts": {"200", "400"}, "requests_per_watt": {"1.994", ""},
		"power_source": {"rapl", "rapl"}, "generator_cores": {"", ""}, "alerts": {"'=1+1;' @x", ""},
	} {
		if i := slices.Index(rows[0], column); [2]string{rows[2][i], rows[3][i]} != want {
			t.Errorf("%s holds %q and %q, want %q", column, rows[2][i], rows[3][i], want)
		}
	}
	if again, err := intake.Analyze(string(text), intake.Options{}); err != nil || again[0].Knee.RPS != run.Knee.RPS {
		t.Errorf("analyze reads it as %v: %v", again, err)
	}
}
