package results_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/intake/results"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

func opened(t *testing.T, path string) record.Result {
	t.Helper()
	run, err := results.Open(path, nil)
	if err != nil {
		t.Fatal(err)
	}
	return run.Common()
}

func reopen(run record.Result) error {
	text, err := record.JSON(run)
	if err == nil {
		_, err = results.Parse(text)
	}
	return err
}

func TestKindOf(t *testing.T) {
	for text, want := range map[string]results.Kind{
		" \n":                                  results.Empty,
		`rate,"schema_version","trials"`:       results.NotJSON,
		`{"duration_s":300,"trials":[]}`:       results.OtherJSON,
		`{"schema_version":1,"metrics":{}}`:    results.OtherJSON,
		` {"schema_version":1,"trials":[{"tri`: results.Result,
	} {
		if got := results.KindOf(text); got != want {
			t.Errorf("%q is of kind %d, want %d", text, got, want)
		}
	}
}

func TestJSONThatIsDearToDecodeIsRefused(t *testing.T) {
	list := func(item string, count int) string { return "[" + strings.Repeat(item+",", count-1) + item + "]" }
	for fields, want := range map[string]string{
		`"trials":` + list("{}", 10_001):                                         "the limit is 10000 trials",
		`"TRIALS":` + list("null", 10_001):                                       "the limit is 10000",
		`"nodes":{"measured":` + list("{}", 10_001) + "}":                        `"nodes/measured" has too many entries`,
		`"hardware":{` + strings.Repeat(`"a":{},`, 10_001) + `"b":{}}`:           `"hardware" has too many entries`,
		`"trials":` + list(`{"usage":{"services":`+list("{}", 1000)+"}}", 300):   "300000 may be objects",
		`"trials":` + list(`{"usage":{"services":`+list("null", 1000)+"}}", 300): "300000 may be objects",
		`"scores":` + list(`{"values":`+list("0", 10_000)+"}", 200):              "2000000 values",
		`"plan":` + strings.Repeat("[", 32) + strings.Repeat("]", 32):            "32 levels",
		`"notes":["` + strings.Repeat("a", record.MaxTextBytes) + `"]`:           `"notes/0" is too long`,
	} {
		if _, err := results.Parse([]byte(`{"schema_version":1,` + fields + "}")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50s gives %v, want %q", fields, err, want)
		}
	}
}

func TestALongSweepOnALargeClusterOpens(t *testing.T) {
	run := opened(t, "../../cli/testdata/runs/dear.json.gz")
	last := run.Trials[len(run.Trials)-1]
	last.Usage.Nodes = slices.Repeat(last.Usage.Nodes, 100)
	run.Trials = append(run.Trials, slices.Repeat([]record.Trial{last}, 135)...)
	if err := reopen(run); err != nil {
		t.Error(err)
	}
}

func TestAKneeThatContradictsItsTrialsIsRefused(t *testing.T) {
	times := func(factor float64) func(*record.Result) {
		return func(r *record.Result) {
			for _, rate := range []*float64{&r.Knee.RPS, r.Knee.Low, r.Knee.High, r.Knee.SafeRPS} {
				if rate != nil {
					*rate *= factor
				}
			}
		}
	}
	for name, c := range map[string]struct {
		edit func(*record.Result)
		want string
	}{
		"ten times":    {times(10), "none passed above"},
		"twice":        {times(2), "none passed above"},
		"a tenth more": {times(1.1), "none passed above"},
		"no failure": {func(r *record.Result) {
			r.Trials = slices.DeleteFunc(r.Trials, func(t record.Trial) bool { return t.Verdict == record.Fail })
		}, "none failed"},
		"half":           {times(0.5), "none failed below"},
		"the knee alone": {func(r *record.Result) { r.Knee.RPS *= 1.2 }, "outside its own interval"},
		"the safe rate":  {func(r *record.Result) { r.Knee.SafeRPS = r.Knee.High }, "safe rate"},
		"negative":       {times(-1), "not above zero"},
		"at least":       {func(r *record.Result) { r.Knee = &record.Knee{RPS: 800, Bound: record.AtLeast} }, "none passed above"},
		"below":          {func(r *record.Result) { r.Knee = &record.Knee{RPS: 50, Bound: record.Below} }, "none failed below"},
		"no pass": {func(r *record.Result) {
			r.Trials = slices.DeleteFunc(r.Trials, func(t record.Trial) bool { return t.Verdict == record.Pass })
		}, "none passed"},
		"no trials": {func(r *record.Result) { times(10)(r); r.Trials = nil }, "<nil>"},
	} {
		for _, file := range []string{"v1-adaptive-wrk2", "v1-bracket-k6"} {
			run := opened(t, "../../record/testdata/"+file+".json")
			c.edit(&run)
			if got := fmt.Sprint(reopen(run)); !strings.Contains(got, c.want) {
				t.Errorf("%s, %s: got %s, want %q", file, name, got, c.want)
			}
		}
	}
}

func TestEveryKneeThatASearchGivesOpens(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	sla := spec.SLA{LatencyMS: 100, Percentile: 99}
	for i := range 150 {
		run := record.Result{SchemaVersion: 1}
		run.Plan.Search = spec.Search{
			Strategy: []spec.Strategy{spec.Adaptive, spec.Bracket, spec.Sweep}[i%3], StartRPS: []int{10, 900, 20_000}[random.IntN(3)],
			DurationS: 60, DecidingTrials: 2 + random.IntN(6), Rates: []int{500, 800, 1000, 1200, 2000}, Repeats: 3, SLA: sla,
			Rule: []spec.Rule{spec.FirstBreak, spec.HighestPass}[i%2],
		}
		noise := []float64{0.02, 0.3, 3}[random.IntN(3)]
		for run.Knee == nil {
			next, err := knee.Next(run.Plan.Search, knee.History(run))
			if err != nil {
				break
			}
			if run.Knee = next.Knee; next.Done {
				break
			}
			latency := sla.LatencyMS * float64(next.Rate) / 1000 * math.Exp(noise*random.NormFloat64())
			outcome := record.Outcome{Verdict: record.Pass, SLAPercentileMS: &latency, Spec: record.TrialSpec{SLA: sla}}
			if latency > sla.LatencyMS {
				outcome.Verdict = record.Fail
			}
			run.Trials = append(run.Trials, record.Trial{Rate: next.Rate, DurationS: next.DurationS, Phase: next.Phase, Outcome: outcome})
		}
		if err := reopen(run); err != nil || run.Knee == nil {
			t.Errorf("search %d, with the knee %v: %v", i, run.Knee, err)
		}
	}
}
