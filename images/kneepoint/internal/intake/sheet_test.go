package intake_test

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/intake"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/units"
)

var twoSeconds = intake.Options{SLA: spec.SLA{LatencyMS: 2000}}

func analyzeOne(text string, options intake.Options) (intake.Report, error) {
	reports, err := intake.Analyze(text, options)
	if err != nil {
		return intake.Report{}, err
	}
	return reports[0], nil
}

// forms all hold the same three trials: 12.5 ms at 5,000/s, 1,500 ms at 5,500/s and 2,500 ms at 6,000/s.
var forms = map[string]string{
	"plain":                "rate,p99_ms\n5000,12.5\n5500,1500\n6000,2500",
	"any order and case":   "Notes, P99 (MS) ,Rate\n\"slow, very\",2500,6000\n,12.5,5000\n\"two\nlines\",1500,5500\n",
	"title and empty rows": "Sweep of 5\" disks,,\n\n,,\nrate,p99_ms,\n\n5000,12.5,\n,,\n5500,1500,\n# a comment\n6000,2500,\n",
	"decimal commas":       "sep=;\nrate;p99_ms\n5.000;12,5\n5.500;1.500\n6.000;2.500,0\n",
	"quoted thousands":     "rate,p99_ms\n\"5,000\",12.5\n\"5,500\",\"1,500\"\n\"6,000\",\"2,500.0\"\n",
	"tabs and spaces":      "rate\tp99_ms\n5 000\t12,5\n5\u00a0500\t1 500\n6k\t2 500\n",
	"units in cells":       "Target RPS,99th percentile latency\n5k rps,12500us\n5500/s,1.5s\n6000,2500 ms\n",
	"exponents":            "rate,p99_ms\n5.000E+03,1.250E+01\n5.500E+03,1.500E+03\n6.000E+03,2.500E+03\n",
	"seconds":              "rate,p99_s\n5000,0.0125\n5500,1.500\n6000,2.500\n",
	"Markdown":             "| rate | p99 ms |\n|---|--:|\n| 5000 | 12.5 |\n| 5500 | 1500 |\n| 6000 | 2500 |\n",
	"aligned":              "RATE   P99 MS\n5000   12.5\n5500   1500\n6000   2500\n",
	"a row of units":       "rate,p99\nreq/s,[ms]\n5000,12.5\n5500,1500\n6000,2500\n",
	"numbered rows":        "#,rate,p99_ms\n#1,5000,12.5\n#2,5500,1500\n#3,\x1b[31m6000\x1b[0m,2500\n# 4,6500,1\n",
	"single spaces":        "rate p99_ms\n5000 12.5\n5500 1500\n6000 2500\n",
	"two files and totals": "rate,p99_ms\n5000,12.5\nrate,p99_ms\n5500,1500\n6000,2500\nAverage,1337.5\nMeasured on Tuesday\n",
	"other percentiles":    "rps,rate,p50_ms,p99.9_ms,p99ms\n4999,5000,1,9000,12.5\n5498,5500,1,9000,1500\n5900,6000,1,9000,2500\n",
}

func TestSheetsAsPeopleSaveThem(t *testing.T) {
	for name, text := range forms {
		report, err := analyzeOne(text, twoSeconds)
		if err != nil || len(report.Rates) != 3 || report.Knee.RPS != 5500 || report.Knee.Bound != record.Exact {
			t.Errorf("%s: got %v, %v", name, report, err)
			continue
		}
		for i, want := range []float64{12.5, 1500, 2500} {
			if got := report.Rates[i]; got.Rate != 5000+500*i || math.Abs(*got.LatencyMS-want) > 1e-9 {
				t.Errorf("%s: got %v ms at %d, want %v", name, *got.LatencyMS, got.Rate, want)
			}
		}
	}
}

func TestSheetErrorsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                                     "empty",
		"hello\nworld\n":                          "no header row",
		"rate,p99_ms\n":                           "no trials under the header on line 1",
		"load,p99_ms\n1,2\n":                      "line 1: no column is named rate",
		"rate,p95_ms\n1,2\n":                      "--percentile",
		"rate,p99_ms,P99 (ms)\n1,2,3\n":           "mean the same",
		"rate,p99\n100,2\n":                       `line 2, column "p99": "2" has no unit`,
		"rate,p99_ms\n100,5\n\n200,\n":            `line 4: column "p99_ms" has no latency`,
		"rate,p99_ms\n100,5\n200\n":               `line 3: column "p99_ms" has no latency`,
		"rate,p99_ms\n100,0.00\n":                 "no latency",
		"rate,p99_ms\n100,NaN\n":                  "no latency",
		"rate,p99_ms\n100,timeout\n":              `line 2, column "p99_ms": "timeout" is not a number`,
		"rate,p99_ms\n100,-5\n":                   "negative",
		"rate,p99_ms\n#N/A,5\n100,5\n":            `line 2, column "rate"`,
		"rate,p99_ms\n,5\n":                       `line 2, column "rate"`,
		"rate,p99_ms\n100,12,5\n":                 "line 2 has 3 cells",
		"rate,p99_ms\n100,5\n200;9000\n":          `line 3, column "rate"`,
		"rate;p99_ms\n100;1.500\n":                "--decimal point",
		"rate,p99_ms\n5.000,12\n":                 "write 5000 or 5",
		"rate,p99_ms,note\n1,2,\"open\n2,9000,\n": "line 2",
		"rate,p99_ms,verdict\n100,5,maybe\n":      "pass, fail or invalid",
		"rate,p99_ms,verdict\n100,5,invalid\n":    "no trial was valid",
		"rate,p99_ms,errors\n100,5,40\n":          "out of how many",
		"rate,p99_ms,aborted\n100,5,true\n":       "aborted",
		"rate,verdict\n100,pass\n":                "--sla needs a column",
		"Running 1m test\n  Thread Stats  Avg\n":  "kneepoint trial read",
		`{"rate":1}`:                              "schema_version",
	} {
		if report, err := analyzeOne(text, twoSeconds); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %s, %v; want %q", text, report.Knee, err, want)
		}
	}
}

func TestOptionalColumns(t *testing.T) {
	with := func(change func(*intake.Options)) intake.Options { o := twoSeconds; change(&o); return o }
	for name, c := range map[string]struct {
		text    string
		options intake.Options
		want    string
	}{
		"invalid rows are left out":       {"rate,p99_ms,verdict\n100,5,PASS\n200,9000,Invalid\n200,,invalid\n200,6,pass", twoSeconds, "at least 200"},
		"a failure with no latency":       {"rate,p99_ms,verdict\n100,5,pass\n200,,fail", twoSeconds, "100 "},
		"a quick failure stands":          {"rate,p99_ms,verdict\n100,5,pass\n200,3,fail", twoSeconds, "100 "},
		"a slower failure stands":         {"rate,p99_ms,verdict\n100,5,pass\n200,150,fail", twoSeconds, "100 requests/s (100 passed"},
		"a stricter SLA's failure":        {"rate,p99_ms,verdict,due,late\n100,5,pass,1000,0\n200,150,fail,2000,90", twoSeconds, "at least 200"},
		"a stricter percentile's failure": {"rate,sla_percentile_ms,verdict,due,late\n100,5,pass,1000,0\n200,150,fail,2000,9", twoSeconds, "at least 200"},
		"verdicts alone":                  {"rate,verdict\n100,pass\n200,pass\n200,fail", intake.Options{}, "100 "},
		"errors at the budget":            {"rate,p99_ms,errors,requests\n100,5,10,1000\n200,5,21,2000", twoSeconds, "100 "},
		"errors by duration":              {"rate,p99_ms,errors,duration\n100,5,60,1m\n200,5,121,60s", twoSeconds, "100 "},
		"errors by the flag":              {"rate,p99_ms,errors\n100,5,60\n200,5,121", with(func(o *intake.Options) { o.DurationS = 60 }), "100 "},
		"errors as a percentage":          {"rate,p99_ms,Errors (%)\n100,5,0.5\n200,5,2", twoSeconds, "100 "},
		"errors as a share":               {"rate,p99_ms,error_rate\n100,5,0.005\n200,5,2%", twoSeconds, "100 "},
		"a wider error budget":            {"rate,p99_ms,errors\n100,5,0\n200,5,2%", with(func(o *intake.Options) { o.SLA.ErrorBudget = 0.05 }), "100 "},
		"a looser percentile": {"rate,p99_ms,sla_percentile_ms,verdict,due,late,failed\n100,9,50,pass,1000,0,0\n200,5,3000,fail,2000,9,1",
			with(func(o *intake.Options) { o.SLA.Percentile = 99 }), "at least 200"},
		"a stricter percentile's errors": {"rate,p999_ms,sla_percentile_ms,verdict,due,late,failed\n100,9,5,pass,1000,0,0\n200,9,5,pass,2000,0,10",
			with(func(o *intake.Options) { o.SLA.Percentile = 99.9 }), "100 "},
		"late and lost together":     {"rate,p99_ms,verdict,due,late,failed\n100,5,pass,1000,0,0\n200,900,fail,1000,6,6", twoSeconds, "100 "},
		"another percentile":         {"rate,p99_ms,p999_ms\n100,5,50\n200,5,3000", with(func(o *intake.Options) { o.SLA.Percentile = 99.9 }), "100 "},
		"the run's own percentile":   {"rate,p99_ms,sla_percentile_ms\n100,5,50\n200,5,3000", twoSeconds, "100 "},
		"the decimal mark is chosen": {"rate;p99_ms\n100;1.500\n200;2.500", with(func(o *intake.Options) { o.Notation = units.DecimalComma }), "100 "},
	} {
		if report, err := analyzeOne(c.text, c.options); err != nil || !strings.HasPrefix(report.Knee.String(), c.want) {
			t.Errorf("%s: got %s, %v; want %q", name, report.Knee, err, c.want)
		}
	}
}

func FuzzAnalyze(f *testing.F) {
	for _, text := range forms {
		f.Add(text, true)
	}
	f.Add("phase,rate,duration_s,verdict,due,failed,aborted\nprobe,9,2,pass,9,0,false\ndeciding,9,5,pass,9,0,no\ndeciding,10,5,fail,9,9,true", false)
	f.Add("# a\n|target|rps|p99 ms|5xx|ok %|os|\n|-|-|-|-|-|-|\n|1k|990|5|3|99|x|\n\n|a|b|\n|-|-|\n|c|1|\n", true)
	f.Add(`{"schema_version":1,"plan":{"search":{"start_rps":5,"duration_s":5}},"trials":[{"rate":5,"duration_s":5,"verdict":"pass"}]}`, false)
	f.Fuzz(func(t *testing.T, text string, withSLA bool) {
		options := intake.Options{}
		if withSLA {
			options = twoSeconds
		}
		report, err := analyzeOne(text, options)
		if err != nil {
			return
		}
		if _, err := json.Marshal(report); err != nil || report.Knee.RPS <= 0 || !strings.Contains(report.String(), "Knee") {
			t.Errorf("%q gave %v, %v", text, report, err)
		}
	})
}
