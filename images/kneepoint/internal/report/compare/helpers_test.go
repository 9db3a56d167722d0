package compare_test

import (
	"math"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/compare"
	"kneepoint/images/kneepoint/internal/spec/params"
	"kneepoint/images/kneepoint/internal/spec/units"
)

var usual = compare.Options{Rack: compare.RackLimits{KW: 12, Units: 42, ReservedUnits: 4}}

func with(change func(*compare.Options)) compare.Options {
	options := usual
	change(&options)
	return options
}

func fitted(low, rps, high float64) *record.Knee {
	return &record.Knee{RPS: rps, Low: &low, High: &high, Bound: record.Exact, Confidence: new(0.95)}
}

func bracket(pass, fail float64) *record.Knee {
	return &record.Knee{RPS: pass, Low: &pass, High: &fail, Bound: record.Exact}
}

func atLeast(rps float64) *record.Knee {
	return &record.Knee{RPS: rps, Low: &rps, Bound: record.AtLeast}
}
func below(rps float64) *record.Knee { return &record.Knee{RPS: rps, High: &rps, Bound: record.Below} }

// run is one of the default plan, on one node.
func run(name string, knee *record.Knee, trials ...record.Trial) record.Result {
	defaults, _ := params.Parse(nil)
	r := record.Result{SchemaVersion: 1, Run: name, Status: record.Complete, Knee: knee, Plan: defaults, Trials: trials}
	if knee == nil {
		r.Status = record.Incomplete
	}
	r.Nodes.Measured = []record.Node{{Name: "node1", Architecture: "amd64", CPUs: 32}}
	r.Hardware = map[string]record.Hardware{"node1": {CPUModel: "Xeon", ThreadsPerCore: 2, Hypervisor: "none", MTU: 1500}}
	return r
}

func passed(rate int, p99 float64) record.Trial {
	return record.Trial{Rate: rate, Phase: record.Deciding, DurationS: 300, Outcome: record.Outcome{
		Verdict: record.Pass, P99MS: &p99, AchievedRPS: new(float64(rate)),
	}}
}

func failed(rate int, p99 float64) record.Trial {
	t := passed(rate, p99)
	t.Verdict = record.Fail
	return t
}

func probe(t record.Trial, seconds int) record.Trial {
	t.Phase, t.DurationS = record.Probe, seconds
	return t
}

// metered is a run whose one trial drew the given watts.
func metered(name string, knee *record.Knee, rate int, watts float64, meter record.Meter) record.Result {
	r := run(name, knee, passed(rate, 100))
	r.Power, r.Trials[0].Power = &meter, &record.PowerReading{Watts: watts}
	return r
}

// try compares results and CSV texts. A result has only the trials that its test needs, so it is not opened as a file would be.
func try(t *testing.T, options compare.Options, inputs ...any) (compare.Comparison, error) {
	t.Helper()
	var systems []compare.System
	for i, input := range inputs {
		file, found := "file"+string(rune('1'+i)), make([]compare.System, 1)
		var err error
		if saved, isRun := input.(record.Result); isRun {
			found[0], err = compare.FromRun(saved)
			found[0].File = file
		} else {
			found, err = compare.Read(file, input.(string), units.Either)
		}
		if err != nil {
			return compare.Comparison{}, err
		}
		systems = append(systems, found...)
	}
	return compare.Compare(systems, options)
}

func must(t *testing.T, options compare.Options, inputs ...any) compare.Comparison {
	t.Helper()
	c, err := try(t, options, inputs...)
	if err != nil {
		t.Fatal(err)
	}
	for _, format := range []compare.Format{compare.JSON, compare.CSV, compare.Markdown} {
		render(t, c, format)
	}
	return c
}

func render(t *testing.T, c compare.Comparison, format compare.Format) string {
	t.Helper()
	data, err := compare.Render(c, format)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// absent is the figure to want for nil.
var absent = math.NaN()

func wantFigure(t *testing.T, what string, got *float64, want float64) {
	t.Helper()
	value := absent
	if got != nil {
		value = *got
	}
	if math.IsNaN(value) != math.IsNaN(want) || math.Abs(value-want) > 1e-4*want {
		t.Errorf("%s: got %v, want %v", what, value, want)
	}
}

func wantWords(t *testing.T, c compare.Comparison, wanted ...string) {
	t.Helper()
	text := render(t, c, compare.Text)
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}
