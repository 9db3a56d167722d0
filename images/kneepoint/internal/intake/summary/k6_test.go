package summary

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

func TestK6Samples(t *testing.T) {
	for _, c := range []sampleReading{
		{"healthy.txt", 40, 40.09, 23.81, record.Pass, ""},
		{"summary-export.json", 40, 40.09, 23.81, record.Pass, ""},
		{"handle-summary.json", 40, 40.11, 14.71, record.Pass, ""},
		{"overloaded-legacy.txt", 200, 99.85, 505.49, record.Fail, "452 unanswered"},
		{"summary-export.json", 80, 40.09, 23.81, record.Invalid, "check --rate"},
		{"summary-export.json", 20, 40.09, 23.81, record.Invalid, "check --rate"},
	} {
		for form, change := range pastedForms {
			t.Run(c.name+"/"+form, func(t *testing.T) {
				o := expect(t, change(sample(t, "k6/"+c.name)), Options{Rate: c.rate}, c.verdict, c.says)
				if math.Abs(figure(o.AchievedRPS)-c.achieved) > 0.01 || math.Abs(figure(o.P99MS)-c.p99) > 0.01 {
					t.Errorf("got %s", o.Summary())
				}
			})
		}
	}
}

// machineReadable follows the schema of k6's --new-machine-readable-summary.
const machineReadable = `{"version":"1.0.0","metadata":{"k6Version":"1.8.1"},"config":{"duration":20.01,"execution":"local"},"results":{"metrics":[
{"name":"http_reqs","type":"counter","values":{"count":2000}},
{"name":"http_req_failed","type":"rate","values":{"matches":3,"total":2000,"rate":0.0015}},
{"name":"http_req_duration","type":"trend","values":{"min":5,"med":6,"p90":8,"p95":9,"p99":12.5,"max":30}}]}}`

func TestK6Cases(t *testing.T) {
	at100, at40 := Options{Rate: 100}, Options{Rate: 40}
	if o := expect(t, machineReadable, at100, record.Pass, ""); figure(o.P99MS) != 12.5 || o.Failed != 3 {
		t.Errorf("got %s", o.Summary())
	}
	expect(t, strings.Replace(machineReadable, `"matches":3`, `"matches":30`, 1), at100, record.Fail, "30 failed")
	noP99 := strings.Replace(machineReadable, `"p99":12.5,`, "", 1)
	expect(t, noP99, at100, record.Pass, "")
	expect(t, noP99, Options{Rate: 100, SLA: spec.SLA{LatencyMS: 20, Percentile: 99}}, record.Invalid, "without --new-machine-readable-summary")
	withChecks := strings.Replace(machineReadable, `"results":{`, `"results":{"checks":{"metrics":[
{"name":"checks_failed","values":{"matches":50,"total":2000}}],"results":[{"name":"body","passes":1950,"fails":50}]},`, 1)
	expect(t, withChecks, at100, record.Fail, "50 failed")
	expect(t, noP99, Options{Rate: 100, SLA: spec.SLA{LatencyMS: 8.5, Percentile: 99}}, record.Fail, "late")
	expect(t, machineReadable[:200], at100, record.Invalid, "cut short")
	expect(t, strings.Replace(machineReadable, `2000}}`, `2000,}}`, 1), at100, record.Invalid, "broken at line 2")
	expect(t, strings.Replace(machineReadable, `"count":2000`, `"count":"2000"`, 1), at100, record.Pass, "")

	healthy := sample(t, "k6/healthy.txt")
	expect(t, strings.Replace(healthy, "0.00% 0 out of", "9.95% 20 out of", 1), at40, record.Fail, "20 failed")
	expect(t, strings.Replace(healthy, "0.00% 0 out of 201", "9.95% ✓ 20 ✗ 181", 1), at40, record.Fail, "20 failed")
	expect(t, without(healthy, "http_req_failed"), at40, record.Invalid, "http_req_failed")
	frozen := strings.NewReplacer("201   40.092728/s", "201   5/s", "201 complete and 0", "201 complete and 200").Replace(healthy)
	expect(t, frozen, at40, record.Fail, "unanswered")
	fewVUs := strings.Replace(sample(t, "k6/overloaded-legacy.txt"), "min=11.89ms", "min=490ms", 1)
	expect(t, fewVUs, Options{Rate: 200}, record.Invalid, "preAllocatedVUs")
}

var halfASecond = spec.SLA{LatencyMS: 500, Percentile: 99}

// Each is k6 1.2.3 at 50/s for 6 s, but for the looping and ramping VUs.
func TestK6InEveryForm(t *testing.T) {
	for _, c := range []struct {
		name    string
		verdict record.Verdict
		says    string
	}{
		// Three replies had status 500, and each failed both checks.
		{"errors-full.txt", record.Pass, "6 checks failed"},
		{"errors-legacy.txt", record.Pass, "6 checks failed"},
		{"wrong-body-export.json", record.Fail, "failed check: 30"},
		{"wrong-body-handle-summary.txt", record.Fail, "failed check: 30"},
		{"own-metric-compact.txt", record.Invalid, "the metric errors shows 30 failures"},
		// One handshake in seven took 1.5 s.
		{"slow-tls-export.json", record.Fail, "waiting for a connection"},
		{"slow-tls-compact.txt", record.Invalid, "--summary-mode=full"},
		// setup() sleeps for 2 s, and each iteration for 1 s.
		{"pauses-compact.txt", record.Pass, "put down to the script"},
		{"hung-compact.txt", record.Fail, "12 unanswered"},
		{"looping-handle-summary.txt", record.Invalid, "5 looping vus"},
		{"looping-export.json", record.Invalid, "closed-loop"},
		{"ramping-vus-export.json", record.Invalid, "closed-loop"},
	} {
		t.Run(c.name, func(t *testing.T) {
			expect(t, sample(t, "k6/"+c.name), Options{Rate: 50, SLA: halfASecond}, c.verdict, c.says)
		})
	}
}

func TestK6Bounds(t *testing.T) {
	const (
		quick   = "http_req_duration...: min=1ms med=2ms p(99)=5ms max=9ms\n"
		tail    = "http_req_duration...: min=1ms med=2ms p(99)=5ms max=5s\n"
		twoOf15 = "↳ 99% — ✓ 1985 / ✗ 15\n↳ 99% — ✓ 1985 / ✗ 15\n"
	)
	for _, c := range []struct {
		name, lines string
		errors      int
		verdict     record.Verdict
		says        string
	}{
		{"p99 alone", tail, 0, record.Pass, "1 to 20 requests"},
		{"errors beside p99", tail, 6, record.Invalid, "p(99.3),max"},
		{"errors beside the percentile asked for", "http_req_duration...: p(99.3)=5ms max=5s\n", 6, record.Pass, ""},
		{"only the errors were slow", tail + "{ expected_response:true }...: max=20ms\n", 6, record.Pass, ""},
		{"slow successes", tail + "{ expected_response:true }...: p(99.2)=1s max=5s\n", 6, record.Fail, "16 late, 6 failed"},
		{"late only in sum", "http_req_blocked...: min=0s med=300ms max=310ms\nhttp_req_duration...: min=1ms p(10)=300ms max=310ms\n", 0, record.Fail, ""},
		{"perhaps late in sum", "http_req_blocked...: min=0s p(95)=300ms max=310ms\nhttp_req_duration...: min=1ms p(95)=300ms max=310ms\n", 0, record.Invalid, "don't settle"},
		{"a few slow connections", "http_req_blocked...: min=0s p(99)=1ms max=3s\n" + quick, 0, record.Pass, ""},
		{"slow connecting in an excerpt", "http_req_connecting...: p(95)=1s max=3s\n" + quick, 0, record.Fail, "connection"},
		{"a wrapped line", "http_req_duration...: min=1ms med=2ms\np(95)=1s max=2s\n", 0, record.Fail, "101 late"},
		{"a decimal comma", "http_req_blocked...: p(95)=1,5s\n" + quick, 0, record.Invalid, "line 1 is not as k6 prints it"},
		{"checks that may overlap", twoOf15 + quick, 0, record.Invalid, "15 to 30 requests"},
		{"checks of the errors", twoOf15 + quick, 15, record.Pass, ""},
		{"totals of checks", "checks...: 97.50% ✓ 3900 ✗ 100\n" + quick, 0, record.Fail, "50 failed"},
		{"totals of the errors' checks", "checks...: 99.25% ✓ 3970 ✗ 30\n" + quick, 15, record.Pass, ""},
		{"a share of successes", quick + "login_success...: 90.00% 1800 out of 2000\n", 0, record.Invalid, "login_success shows 200"},
		{"exceptions", strings.Repeat("level=error msg=\"SyntaxError\" source=stacktrace\n", 30) + quick, 0, record.Invalid, "script exceptions shows 30"},
		{"a ramp", "* s: Up to 200.00 iterations/s for 20s over 1 stages (maxVUs: 50)\n" + quick, 0, record.Invalid, "up to 200"},
		{"a run that was stopped early", "* s: 100.00 iterations/s for 25s (maxVUs: 50)\n" + quick, 0, record.Pass, ""},
		{"shared iterations", "* s: 2000 iterations shared among 4 VUs (maxDuration: 10m0s)\n" + quick, 0, record.Invalid, "closed-loop"},
		{"only a progress bar", "default ✓ [======] 5 VUs  20s\n" + quick, 0, record.Invalid, "closed-loop"},
	} {
		text := c.lines + fmt.Sprintf("http_req_failed...: 0.00%% %d out of 2000\nhttp_reqs...: 2000 100/s\n", c.errors)
		t.Run(c.name, func(t *testing.T) { expect(t, text, Options{Rate: 100, SLA: halfASecond}, c.verdict, c.says) })
	}
}

func TestEachK6RunKeepsItsOwnBannerAndChecks(t *testing.T) {
	text := sample(t, "k6/looping-handle-summary.txt") + sample(t, "k6/errors-full.txt") + sample(t, "k6/errors-legacy.txt") + sample(t, "k6/hung-compact.txt")
	for run, want := range []record.Verdict{record.Invalid, record.Pass, record.Pass, record.Fail} {
		expect(t, text, Options{Rate: 50, Run: run + 1}, want, "")
	}
}
