package summary

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

var twoSeconds = spec.SLA{LatencyMS: 2000, Percentile: 99}

// sample reads the output of a real run against a test server.
func sample(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func expect(t *testing.T, text string, options Options, verdict record.Verdict, says string) record.Outcome {
	t.Helper()
	if options.SLA == (spec.SLA{}) {
		options.SLA = twoSeconds
	}
	o, err := Read(text, options)
	if err != nil {
		t.Fatal(err)
	}
	if all := strings.Join(append(o.Reasons, o.Warnings...), "\n"); o.Verdict != verdict || !strings.Contains(all, says) {
		t.Errorf("got %s %q, want %s that says %q", o.Summary(), o.Warnings, verdict, says)
	}
	return o
}

const unknown = -1

func figure(value *float64) float64 {
	if value == nil {
		return unknown
	}
	return *value
}

// sampleReading is the right reading of a saved report at a rate.
type sampleReading struct {
	name          string
	rate          int
	achieved, p99 float64
	verdict       record.Verdict
	says          string
}

func TestWrk2Samples(t *testing.T) {
	for _, c := range []sampleReading{
		{"giltene-healthy", 200, 200, 9.36, record.Pass, ""},
		{"dsb-healthy", 200, 199.03, 8.58, record.Pass, ""},
		{"dsb-exp", 100, 100, 11.7, record.Pass, ""},
		{"giltene-overloaded", 200, 100.01, 9980, record.Fail, "2002 late"},
		{"giltene-overloaded-U", 200, 100.01, 9980, record.Fail, "2002 late"},
		{"dsb-http500", 100, 99.09, 22.67, record.Fail, "596 failed"},
		{"giltene-killed", 100, 87.21, 10.19, record.Fail, "200 unanswered"},
		{"dsb-killed", 100, 86.81, 9.4, record.Fail, "200 unanswered"},
		{"dsb-stalled", 100, 69.94, 8.09, record.Fail, "580 unanswered"},
		{"dsb-silent", 100, 0, unknown, record.Fail, "100.00%"},
		{"giltene-refused", 100, unknown, unknown, record.Invalid, "empty"},
		{"dsb-refused", 100, unknown, unknown, record.Invalid, "empty"},
		{"giltene-no-L", 50, 50.08, unknown, record.Pass, "-L"},
		{"dsb-no-L", 50, 49.07, 8.57, record.Pass, "-L"},
		{"giltene-short", 200, 200.16, 13.53, record.Pass, "warm-up"},
		{"dsb-short", 200, 196.14, 18.22, record.Pass, "warm-up"},
		{"giltene-11s", 20, 20.17, 6.34, record.Invalid, "too few samples: 2"},
		{"giltene-early-pause", 100, 100.06, 9.04, record.Pass, "first 10 s"},
		{"dsb-early-pause", 100, 99.06, 8.95, record.Pass, "first 10 s"},
		{"giltene-idle-timeouts", 20, 19.8, 11.04, record.Pass, "600 timeouts"},
		{"dsb-idle-timeouts", 20, 15.09, 7.59, record.Invalid, "sent nothing for the first 5.0 s"},
		{"giltene-rounding", 7, 7.19, 7.71, record.Pass, "not a multiple"},
		{"dsb-rounding", 7, 3.6, 8.1, record.Invalid, "down to 4/s"},
		{"dsb-rate-below-threads", 3, 3, 1870, record.Invalid, "floods"},
		{"dsb-script-not-loaded", 20, 18.98, 12.1, record.Invalid, "too few samples"},
	} {
		text := sample(t, "wrk2/"+c.name+".txt")
		for form, change := range pastedForms {
			t.Run(c.name+"/"+form, func(t *testing.T) {
				if text == "" && form != "as printed" {
					c.says = ""
				}
				o := expect(t, change(text), Options{Rate: c.rate}, c.verdict, c.says)
				if figure(o.AchievedRPS) != c.achieved || figure(o.P99MS) != c.p99 {
					t.Errorf("achieved %g and p99 %g, want %g and %g", figure(o.AchievedRPS), figure(o.P99MS), c.achieved, c.p99)
				}
			})
		}
	}
}

func eachLine(before, after string) func(string) string {
	return func(text string) string { return before + strings.ReplaceAll(text, "\n", after+"\n"+before) }
}

var pastedForms = map[string]func(string) string{
	"as printed":         func(text string) string { return text },
	"indented":           eachLine("\t  ", " "),
	"coloured":           eachLine("\x1b[1;32m", "\x1b[0m"),
	"kubectl timestamps": eachLine("[pod/load-1/main] 2026-03-04T05:06:07.123456789Z ", ""),
	"between prompts":    func(text string) string { return "me@host:~$ cat log\n" + text + "\nme@host:~$ " },
	"from Compose":       eachLine("load-1  | ", ""),
	"from a web page":    func(text string) string { return strings.ReplaceAll(text, " ", "\u00a0") },
}

func without(text, pattern string) string {
	return regexp.MustCompile(`(?m)^.*(`+pattern+`).*\n`).ReplaceAllString(text, "")
}

func TestWrk2Excerpts(t *testing.T) {
	healthy, overloaded := sample(t, "wrk2/giltene-healthy.txt"), sample(t, "wrk2/giltene-overloaded.txt")
	at200 := Options{Rate: 200}
	_, afterMedian, _ := strings.Cut(healthy, " 50.000%")
	healthyHead, _, _ := strings.Cut(healthy, "Detailed")
	overloadedHead, _, _ := strings.Cut(overloaded, "Detailed")
	expect(t, " 50.000%"+afterMedian, at200, record.Pass, "")
	expect(t, without(healthy, `\d\.\d{6} |#\[`), at200, record.Pass, "")
	expect(t, "Initialised 2 threads in 0 ms.\n"+healthy, at200, record.Pass, "")
	expect(t, healthyHead, at200, record.Invalid, "requests in")
	expect(t, overloadedHead, at200, record.Fail, "9980 ms")
	expect(t, without(healthy, "Requests/sec"), at200, record.Invalid, "Requests/sec")
	expect(t, strings.Replace(healthy, "4002 requests", "4,002 requests", 1), at200, record.Invalid, "is not as wrk2 prints it")
	expect(t, strings.Replace(healthy, "4002 requests", "4 002 requests", 1), at200, record.Invalid, "is not as wrk2 prints it")
	expect(t, "mixed.lua: mixed.lua:1: module 'socket' not found:\n"+healthy, at200, record.Invalid, "plain GETs")
	expect(t, "$ wrk -t2 -c20 -d20s -R 200 -L -s mixed.lua http://host/\n"+healthy, at200, record.Pass, "")
	expect(t, "$ ./wrk -t2 -c20 -d20s -R5k -L http://host/\n"+healthy, at200, record.Invalid, "asks for 5000/s")
	expect(t, healthy, Options{Rate: 100}, record.Invalid, "check --rate")
	expect(t, "unable to connect to 127.0.0.1:8080 Connection refused\n", at200, record.Invalid, "Connection refused")
	expect(t, "rate,p99\n1,2\n", at200, record.Invalid, "no wrk2 report")
}

func TestSeveralRunsAreNamed(t *testing.T) {
	text := sample(t, "wrk2/giltene-healthy.txt") + sample(t, "wrk2/giltene-overloaded-U.txt")
	expect(t, text, Options{Rate: 200}, record.Invalid, "2 runs, starting at lines 1, ")
	expect(t, text, Options{Rate: 200, Run: 1}, record.Pass, "")
	expect(t, text, Options{Rate: 200, Run: 2}, record.Fail, "")
	if _, err := Read(text, Options{Rate: 200, SLA: twoSeconds, Run: 3}); err == nil {
		t.Error("a third run was read")
	}
	for _, name := range []string{"k6/healthy.txt", "k6/summary-export.json", "k6/overloaded-legacy.txt"} {
		expect(t, sample(t, name)+"\n"+sample(t, name), Options{Rate: 40}, record.Invalid, "2 runs")
	}
}

func TestOtherSLAs(t *testing.T) {
	healthy := sample(t, "wrk2/giltene-healthy.txt")
	for sla, want := range map[spec.SLA]record.Verdict{
		{LatencyMS: 9.4, Percentile: 99}:   record.Pass,
		{LatencyMS: 9.3, Percentile: 99}:   record.Fail,
		{LatencyMS: 9.3, Percentile: 95}:   record.Pass,
		{LatencyMS: 9.4, Percentile: 99.9}: record.Fail,
		{LatencyMS: 99, Percentile: 99.99}: record.Invalid,
	} {
		expect(t, healthy, Options{Rate: 200, SLA: sla}, want, "")
	}
	onlyP99 := sample(t, "wrk2/dsb-no-L.txt")
	expect(t, onlyP99, Options{Rate: 50, SLA: spec.SLA{LatencyMS: 8, Percentile: 99}}, record.Fail, "")
	expect(t, onlyP99, Options{Rate: 50, SLA: spec.SLA{LatencyMS: 8, Percentile: 90}}, record.Invalid, "run wrk2 with -L")
	onlyMax := sample(t, "wrk2/giltene-no-L.txt")
	expect(t, onlyMax, Options{Rate: 50, SLA: spec.SLA{LatencyMS: 32, Percentile: 99}}, record.Pass, "")
	expect(t, onlyMax, Options{Rate: 50, SLA: spec.SLA{LatencyMS: 31, Percentile: 99}}, record.Invalid, "1 to 1002 requests missed")
	expect(t, onlyMax, Options{Rate: 50, SLA: spec.SLA{LatencyMS: 31, Percentile: 100}}, record.Fail, "1 late")
	expect(t, without(onlyMax, "calibration"), Options{Rate: 50}, record.Invalid, "plain wrk")
}

func TestPoissonShortfallIsNotTheServers(t *testing.T) {
	short := strings.NewReplacer("Sent 2004", "Sent 1924", "2002 requests", "1922 requests", "100.00  ", "96.00").Replace(sample(t, "wrk2/dsb-exp.txt"))
	tight := spec.SLA{LatencyMS: 100, Percentile: 99}
	expect(t, short, Options{Rate: 100, SLA: tight}, record.Pass, "")
	expect(t, strings.Replace(short, "Sent 1924", "Sent 2004", 1), Options{Rate: 100, SLA: tight}, record.Fail, "unanswered")
	short = without(short, "Sent ")
	expect(t, short, Options{Rate: 100, SLA: tight}, record.Invalid, "--arrivals")
	expect(t, short, Options{Rate: 100, SLA: tight, Arrivals: Poisson}, record.Pass, "chance")
	expect(t, short, Options{Rate: 100, SLA: tight, Arrivals: Fixed}, record.Fail, "unanswered")
}

func TestALateStartIsWrk2s(t *testing.T) {
	late := strings.NewReplacer("4002 requests", "3902 requests", "200.00\n", "195.00\n").Replace(sample(t, "wrk2/giltene-healthy.txt"))
	expect(t, late, Options{Rate: 200}, record.Pass, "starting late")
	expect(t, strings.Replace(late, "1982]", "1882]", 1), Options{Rate: 200}, record.Fail, "unanswered")
}

func TestMinutesAreNotTakenAsExact(t *testing.T) {
	text := strings.NewReplacer("Running 20s", "Running 2m", "4002 requests in 20.01s", "18002 requests in 1.50m").Replace(sample(t, "wrk2/giltene-healthy.txt"))
	if o := expect(t, text, Options{Rate: 200}, record.Pass, ""); math.Abs(o.Spec.DurationS-90) > 0.1 {
		t.Errorf("the run took %g s, want 90", o.Spec.DurationS)
	}
}

func TestMarkdownChangesNothing(t *testing.T) {
	// Lines that are indented by four spaces stay as they are, and the others run together.
	paragraphs := func(text string) string {
		return regexp.MustCompile(`(\S) *\n {0,3}(\S)`).ReplaceAllString(text, "$1 $2")
	}
	forms := map[string]func(string) string{
		"no #":        strings.NewReplacer("#", "").Replace,
		"no # lines":  func(text string) string { return without(text, `#\[`) },
		"no brackets": strings.NewReplacer("#[", "", "]\n", "\n").Replace,
		"headings":    strings.NewReplacer("#[", "## [").Replace,
		"escaped":     strings.NewReplacer("#", `\#`, "[", `\[`, "]", `\]`, "_", `\_`, "*", `\*`, "-", `\-`).Replace,
		"bold":        eachLine("**", "**"),
		"inline code": eachLine("`", "`"),
		"table rows":  eachLine("| ", " |"),
		"bullets":     eachLine("- ", ""),
		"HTML": func(text string) string {
			return "<pre>" + strings.NewReplacer("  ", "&nbsp; ", "\n", "<br/>\n").Replace(text) + "</pre>"
		},
		"typographer": func(text string) string {
			return regexp.MustCompile(`\.{3,}`).ReplaceAllString(strings.ReplaceAll(text, " - ", " – "), "…")
		},
		"paragraphs":    paragraphs,
		"Windows shell": strings.NewReplacer("µ", "┬╡", "✓", "Γ£ô", "✗", "Γ£ù", "█", "Γûê", "↳", "Γå│", "—", "ΓÇö").Replace,
	}
	for name, rate := range map[string]int{
		"wrk2/giltene-healthy.txt": 200, "wrk2/giltene-overloaded-U.txt": 200, "wrk2/giltene-11s.txt": 20, "wrk2/dsb-http500.txt": 100, "wrk2/dsb-exp.txt": 100,
		"k6/errors-full.txt": 50, "k6/errors-legacy.txt": 50, "k6/hung-compact.txt": 50,
	} {
		text, options := sample(t, name), Options{Rate: rate, SLA: twoSeconds}
		want, _ := Read(text, options)
		for form, change := range forms {
			if got, err := Read(change(text), options); err != nil || got.Summary() != want.Summary() || got.Counts != want.Counts {
				t.Errorf("%s, %s: got %s, %v; want %s", name, form, got.Summary(), err, want.Summary())
			}
		}
	}
}

func TestFewerRepliesNeverGiveABetterVerdict(t *testing.T) {
	rank := map[record.Verdict]int{record.Pass: 0, record.Invalid: 1, record.Fail: 2}
	const report = `Running 30s test @ http://host/
4 threads and 64 connections
Thread Stats Avg Stdev %s +/- Stdev
99.000%% 6.20ms
100.000%% 24.00ms
#[Max = 23.984, Total count = %d]
%d requests in 30.00s, 6.10MB read
Non-2xx or 3xx responses: 40
Requests/sec: %.2f`
	for _, options := range []Options{{}, {Arrivals: Fixed}, {Arrivals: Poisson}} {
		for _, budget := range []float64{0, 0.002, 0.005} {
			options.Rate, options.SLA = 1000, spec.SLA{LatencyMS: 2000, Percentile: 99, ErrorBudget: budget}
			for _, thirdColumn := range []string{"Max", "99%"} {
				// The share of the missing replies that the histogram lacks too.
				for _, afterLeadIn := range []float64{0, 0.5, 1} {
					var verdicts []int
					for missing := 0; missing <= 1500; missing += 50 {
						replies := 30_000 - missing
						o, _ := Read(fmt.Sprintf(report, thirdColumn, 20_000-int(afterLeadIn*float64(missing)), replies, float64(replies)/30), options)
						verdicts = append(verdicts, rank[o.Verdict])
					}
					if !slices.IsSorted(verdicts) || verdicts[0] != rank[record.Pass] || slices.Max(verdicts) != rank[record.Fail] {
						t.Errorf("%+v, %s, %g: %v", options, thirdColumn, afterLeadIn, verdicts)
					}
				}
			}
		}
	}
}

func TestWrk2sErrorsMayBeItsSlowReplies(t *testing.T) {
	withErrors := func(count int) string {
		return strings.Replace(sample(t, "wrk2/giltene-healthy.txt"), "Requests/sec", fmt.Sprintf("Non-2xx or 3xx responses: %d\nRequests/sec", count), 1)
	}
	tight := Options{Rate: 200, SLA: spec.SLA{LatencyMS: 9.4, Percentile: 99}}
	expect(t, withErrors(30), Options{Rate: 200}, record.Pass, "")
	expect(t, withErrors(30), tight, record.Invalid, "kneepoint load")
	expect(t, withErrors(41), tight, record.Fail, "41 failed")
}

func TestLimits(t *testing.T) {
	for want, text := range map[string]string{
		"larger than 32 MiB":          strings.Repeat("\n", MaxBytes+1),
		"line 2 is longer than 1 MiB": "\n" + strings.Repeat("x", maxLineBytes+1),
		"over 200000 lines":           strings.Repeat("x\n", MaxLines+1),
	} {
		if _, err := Read(text, Options{Rate: 1, SLA: twoSeconds}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	percentiles := "http_req_duration...:"
	for i := range maxK6Values + 1 {
		percentiles += fmt.Sprintf(" p(0.%03d)=1ms", i)
	}
	expect(t, percentiles, Options{Rate: 1}, record.Invalid, "over 200 values")
	flooded := strings.Repeat("reconnect_socket\n", MaxLines+1) + sample(t, "wrk2/dsb-killed.txt")
	expect(t, flooded, Options{Rate: 100}, record.Fail, "200 unanswered")
}

func FuzzRead(f *testing.F) {
	for _, name := range []string{"wrk2/dsb-no-L.txt", "wrk2/dsb-silent.txt", "wrk2/giltene-11s.txt", "wrk2/dsb-exp.txt", "k6/overloaded-legacy.txt", "k6/summary-export.json", "k6/errors-legacy.txt", "k6/hung-compact.txt"} {
		f.Add(sample(f, name), uint16(100))
	}
	f.Add(machineReadable, uint16(100))
	f.Fuzz(func(t *testing.T, text string, rate uint16) {
		o, err := Read(text, Options{Rate: 1 + int(rate), SLA: twoSeconds})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := json.Marshal(o); err != nil {
			t.Fatal(err)
		}
		if o.Verdict == "" || (o.Verdict == record.Pass) != (len(o.Reasons) == 0) || min(o.Late, o.Failed, o.Unanswered) < 0 || o.Missed() > o.Due {
			t.Fatalf("inconsistent: %+v", o)
		}
		if o.Verdict == record.Pass && (o.Due < twoSeconds.MinSamples() || o.Missed() > o.Allowed || figure(o.P99MS) > twoSeconds.LatencyMS) {
			t.Fatalf("passed without the evidence: %+v", o)
		}
	})
}
