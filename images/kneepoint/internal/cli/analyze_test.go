package cli

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const savedAdaptiveRun = "../record/testdata/v1-adaptive-wrk2.json"

// analyzed sums up what `analyze` gives: each knee as "exact 400", or the refusal.
func analyzed(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	ended := kneepoint(t, stdin, append([]string{"analyze", "-o", "json"}, args...)...)
	if ended.problem != "" {
		return "refused: " + ended.problem
	}
	type report struct {
		Group map[string]string
		Knee  struct {
			RPS   float64
			Bound string
		}
	}
	var got struct {
		report
		Groups []report
	}
	if err := json.Unmarshal([]byte(ended.output), &got); err != nil {
		t.Fatal(ended.output, err)
	}
	if got.Groups == nil {
		return fmt.Sprintf("%s %g", got.Knee.Bound, got.Knee.RPS)
	}
	var knees []string
	for _, g := range got.Groups {
		knees = append(knees, fmt.Sprintf("%v %s %g", g.Group, g.Knee.Bound, g.Knee.RPS))
	}
	return strings.Join(knees, "; ")
}

// wantAnalysis checks a knee whole, and a refusal by a piece of its message.
func wantAnalysis(t *testing.T, name, got, want string) {
	t.Helper()
	cause, refusal := strings.CutPrefix(want, "refused: ")
	if got != want && (!refusal || !strings.HasPrefix(got, "refused: ") || !strings.Contains(got, cause)) {
		t.Errorf("%s:\n got %s\nwant %s", name, got, want)
	}
}

func TestAnalyzeOnFilesThatMislead(t *testing.T) {
	for line, want := range map[string]string{
		"unread-errors.csv --sla 500ms --duration 60s": "exact 400",
		"unread-errors.csv --sla 500ms":                "exact 400",
		"shortfall.csv --sla 100ms":                    "exact 1000",
		"shortfall.csv --sla 100ms --strategy bracket": "exact 1000",
		"mixed-systems.csv --sla 100ms":                `refused: give --by "backend"`,
		"mixed-systems.csv --sla 100ms --by Backend":   "map[Backend:quick] at-least 1500; map[Backend:slow] exact 500",
		"wrong-rate-column.csv --sla 100ms":            "exact 3000",
		"headings.md --sla 10ms":                       "exact 10000",
		"second-table.md --sla 2s":                     "exact 50",
		"error-floor.csv --sla 1s":                     "below 100",
		"most-repeats-missed.csv --sla 2s":             "exact 1000",
		"sweep-fail-stands.json":                       "exact 1000",
		"other-tool.txt --sla 1s":                      "refused: a load generator's report of one trial",
	} {
		wantAnalysis(t, line, analyzed(t, "", strings.Fields("testdata/"+line)...), want)
	}
	if got := analyzed(t, "", "testdata/other-tool.txt", "--sla", "1s"); strings.Contains(got, "wrk") {
		t.Error(got)
	}
}

func TestAnalyzeExplainsItsAnswer(t *testing.T) {
	for line, want := range map[string]string{
		"testdata/error-floor.csv --sla 1s":         "no sign of saturation",
		"testdata/shortfall.csv --sla 100ms":        "1500/s fails although its latency is inside the SLA: 1 of its 1 trial(s) achieved under 95%",
		"testdata/most-repeats-missed.csv --sla 2s": "4 of its 5 trial(s) missed the limit",
		"testdata/unread-errors.csv --sla 500ms":    `Errors are read from "fail_pct" (a percentage), "dropped_iterations" (a count)`,
		"testdata/second-table.md --sla 2s":         "unrelated table(s) were skipped",
		savedAdaptiveRun:                            "passes half the time. The safe rate, which passes nine times in ten, is 194 requests/s",
	} {
		if got := kneepoint(t, "", strings.Fields("analyze "+line)...); !strings.Contains(got.output, want) {
			t.Errorf("%s: got %v, want %q", line, got, want)
		}
	}
	if got := kneepoint(t, "rate,p99_ms,error_rate\n100,9,0\n200,9,3%\n", "analyze", "-", "--sla", "1s"); strings.Contains(got.output, "saturation") {
		t.Errorf("errors that come with load are called a floor: %s", got.output)
	}
}

func TestAnalyzeUnderALooserSLA(t *testing.T) {
	const bracket = "../record/testdata/v1-bracket-k6.json"
	for line, want := range map[string]string{
		savedAdaptiveRun:                  "exact 201.32",
		savedAdaptiveRun + " --sla 10s":   "at-least 208",
		bracket:                           "exact 400",
		bracket + " --sla 10s":            "at-least 400",
		bracket + " --sla 100ms":          "exact 200",
		bracket + " --percentile 99.9999": "below 436",
	} {
		wantAnalysis(t, line, analyzed(t, "", strings.Fields(line)...), want)
	}
	// A trials.csv has no histogram to show that what was unanswered was only queued.
	const rows = "rate,verdict,p99_ms,due,late,failed,unanswered\n190,pass,34,3828,0,0,0\n208,fail,1153,4211,4013,0,198\n"
	wantAnalysis(t, "its own SLA", analyzed(t, rows, "-", "--sla", "200ms"), "exact 190")
	wantAnalysis(t, "no trial that answers", analyzed(t, strings.Replace(rows, "190,pass,34,3828,0,0,0\n", "", 1), "-", "--sla", "10s"), "refused: no trial settles this SLA")
	wantAnalysis(t, "a looser SLA", analyzed(t, rows, "-", "--sla", "10s"), "at-least 190")
}

func TestAnalyzeAndSearchNextTakeAFolderGzipAndStandardInput(t *testing.T) {
	saved, err := os.ReadFile(savedAdaptiveRun)
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	if _, err := writer.Write(saved); err != nil || writer.Close() != nil || os.WriteFile(filepath.Join(folder, "result.json"), saved, 0o600) != nil {
		t.Fatal("can't save the result", err)
	}
	for _, file := range []string{folder, "-"} {
		wantAnalysis(t, file, analyzed(t, packed.String(), file), "exact 201.32")
		if got := kneepoint(t, packed.String(), "search", "next", file); !strings.Contains(got.output, `"done":true,"knee":{"rps":201.32,`) {
			t.Errorf("search next %s: %v", file, got)
		}
	}
}

func TestSearchNextGivesOneVerdict(t *testing.T) {
	if got := kneepoint(t, "", "search", "next", "testdata/sweep-fail-stands.json"); !strings.Contains(got.output, `"knee":{"rps":1000,"low":1000,"high":2000,`) {
		t.Error(got)
	}
	const sweep = `{"strategy":"sweep","rates":"1k,2k","sla":{"latency_ms":2000},`
	const bracket = `{"strategy":"bracket","start_rps":1000,"max_trials":2,`
	for second, want := range map[string]string{
		`"verdict":"pass"`: "at least 2000",
		`"verdict":"pass","achieved_rps":1990,"errors":3`: "at least 2000",
		`"verdict":"pass","5xx":0,"stderr":"x"`:           "at least 2000",
		`"verdict":"fail"`:                                "1000 passed, 2000 failed",
		`"verdict":"pass","achieved_rps":"1.2k"`:          "1000 passed, 2000 failed",
		`"verdict":"pass","lost":true`:                    "1000 passed, 2000 failed",
		`"verdict":"pass","errors":700,"unanswered":700`:  "1000 passed, 2000 failed",
		`"verdict":"pass","error_rate":0.2`:               "1000 passed, 2000 failed",
		`"verdict":"pass","http_req_failed":0.2`:          `"http_req_failed" looks like errors`,
	} {
		for _, search := range []string{sweep, bracket} {
			history := search + `"duration_s":60,"trials":[{"rate":1000,"duration_s":60,"verdict":"pass","latency_ms":9},` +
				`{"rate":2000,"duration_s":60,"latency_ms":9,` + second + `}]}`
			if got := kneepoint(t, history, "search", "next", "-o", "text"); !strings.Contains(got.output+got.problem, want) {
				t.Errorf("%s: got %v, want %q", history, got, want)
			}
		}
	}
}

func TestTablesAndHistoriesPastALimitAreRefused(t *testing.T) {
	var groups strings.Builder
	for i := range 101 {
		fmt.Fprintf(&groups, "1,1,s%d\n", i)
	}
	for want, text := range map[string]string{
		"larger than 4 MiB":         "rate,p99_ms,g\n" + strings.Repeat(",,\n", 2<<20),
		"line 2 is longer than 16":  "rate,p99_ms,g\n1,1," + strings.Repeat("x", 16<<10),
		"the limit is 200 columns":  "rate,p99_ms,g" + strings.Repeat(",x", 198) + "\n1,1,a\n",
		"the limit is 30 columns":   "rate,p99_ms,g" + strings.Repeat(",5xx", 31) + "\n1,1,a\n",
		"the limit is 10000 trials": "rate,p99_ms,g\n" + strings.Repeat("1,1,a\n", 10_001),
		"the limit is 100 groups":   "rate,p99_ms,g\n" + groups.String(),
	} {
		wantAnalysis(t, want, analyzed(t, text, "-", "--sla", "1s", "--by", "g"), "refused: "+want)
	}
	for want, entries := range map[string]int{"the limit is 10000 trials": 10_000, "larger than 4 MiB": 2 << 20} {
		if got := kneepoint(t, `{"start_rps":1,"duration_s":1,"trials":[`+strings.Repeat("{},", entries)+"{}]}", "search", "next"); !strings.Contains(got.problem, want) {
			t.Errorf("got %.200s, want %q", got.problem, want)
		}
	}
}
