package cli

import (
	"fmt"
	"strings"
	"testing"
)

// requirePlan checks the phrases of a plan, or of its refusal. A phrase that starts with ! must be absent.
func requirePlan(t *testing.T, accepted bool, file, arguments string, phrases ...string) {
	t.Helper()
	args := append([]string{"plan"}, strings.Fields(arguments)...)
	if file != "" {
		args = append(args, "-f", "-")
	}
	ended := kneepoint(t, file, args...)
	if (ended.problem == "") != accepted {
		t.Errorf("%.80q with %.80q gives %+v", file, arguments, ended)
	}
	for _, phrase := range phrases {
		phrase, absent := strings.CutPrefix(phrase, "!")
		if strings.Contains(ended.output+ended.problem, phrase) == absent {
			t.Errorf("%.80q with %.80q: %q should be absent: %t, in %+v", file, arguments, phrase, absent, ended)
		}
	}
}

func TestPlanTakesABlankAsTheRunDoes(t *testing.T) {
	requirePlan(t, true, "", "-f testdata/plan-blank.yaml", "p99 within 500ms", "!none above")
	requirePlan(t, true, "", "-p sla=500ms -p max-rate=null", "p99 within 500ms", "!none above")
	requirePlan(t, true, "resume: ~\nrates:\n", "", "Search       adaptive", "!Note")
	requirePlan(t, false, "sla:\n", "", "sla: is empty; leave it out to get 2s")
}

func TestPlanTakesLists(t *testing.T) {
	const threeRates = "3, from 1000 to 4000 requests/s"
	requirePlan(t, true, "", "-f testdata/plan-list.yaml", threeRates)
	requirePlan(t, true, "search: sweep\nrates:\n  - 1k\n  - '2,000'\n  - 4e3\n", "", threeRates)
	requirePlan(t, true, `{"search": "sweep", "rates": [1000, "2k..4k/2k"]}`, "", threeRates)
	requirePlan(t, true, "", "-p search=sweep -p rates=[1k,2k,4k]", threeRates)
	requirePlan(t, true, "replicas: [text-service=2, user-service=3]\ntolerations: []\nimages: {}\n", "")
	requirePlan(t, false, "replicas:\n  text-service: 2\n", "", "replicas: ", "[name=value, other=value]")
	requirePlan(t, false, "search: sweep\nrates: [1000, ~]\n", "", "blank item")
	requirePlan(t, false, "sla-percentile: [95, 99]\n", "", "sla-percentile: takes one value")
}

func TestPlanChecksEachTemplate(t *testing.T) {
	requirePlan(t, true, "", "-f testdata/plan-scale-out.yaml", "Template     scale-out", "n3: nodes=3; alternates with n1, n2, on new pods", "p99 within 1s")
	requirePlan(t, true, "nodes: [4, '2']\nsearch: bracket\n", "", "n2: nodes=2; alternates with n4", "about 12 trials")
	requirePlan(t, true, "", "--template scale-out", "n3: nodes=3; alternates with n1, n2, on new pods")
	requirePlan(t, false, "nodes: 1,2\nsla: 1\n", "", "- sla: ")
	requirePlan(t, true, "variants: |\n  arm: {node-selector: pool=arm, load-node-selector: for=arm}\n  x86: {sla: 1s}\nprecision: 5%\n", "",
		"Template     study", "runs at once with the others", "either side of the ratio", "ends at 5%", "The variants differ in SLA")
	requirePlan(t, false, "variants: {arm: {sla: 1}, x86: }\n", "", "variant arm: sla: ")
	requirePlan(t, true, "", "-p time-limit=45m", "to fit the time limit", "either side of the knee")
	requirePlan(t, true, "", "-p lanes=4", "4 at once, on 4 measured nodes")
	requirePlan(t, false, "nodes: [1, 2]\n", "--template benchmark", "the scale-out template takes a list")
	requirePlan(t, true, "iterations: 3\ntest-duration: 7s\nthread-modes: [one, all]\n", "", "Template     node-benchmarks", "all, one", "3 iterations of 7 s")
	requirePlan(t, true, "custom-suites: mine\nsuites: own\n", "", "not checked")
	requirePlan(t, false, "iterations: 3\nsuites: nonesuch\n", "", "suites: ")
	requirePlan(t, true, "", "-p resume=earlier", "Resumes      earlier", "!adaptive")
	requirePlan(t, false, "", "-p resume=earlier -p duraton=1s", "did you mean duration?")
}

func TestPlanTakesTheValueThatTheRunWill(t *testing.T) {
	requirePlan(t, true, "sla: 3s\n", "-p sla=1s -p sla=4s", "p99 within 1s", `the first is used`, `sla="1s"`)
	requirePlan(t, true, "sla: 3s\nsla: 1s\n", "", "p99 within 1s", "Line 1 of the file is ignored")
	requirePlan(t, true, "---\nsla: 1s\n---\nsla: 3s\n", "", "p99 within 1s", "first YAML document")
	requirePlan(t, true, "---\nsla: 1s\n---\n# the end\n", "", "p99 within 1s", "!Note")
	requirePlan(t, true, "# nothing\n", "", "p99 within 2s", "gives no parameters")
	requirePlan(t, true, "\xef\xbb\xbfstart-rate: 2e3\r\nreset: no\r\nprice-per-hour: 1.10\r\n", "", "starting at 2000", "nothing is reset", "$1.1 ")
	requirePlan(t, true, "\xff\xfes\x00l\x00a\x00:\x00 \x001\x00s\x00", "", "p99 within 1s")
	requirePlan(t, false, "# caf\xe9\nsla: 1s\n", "", "UTF-8")
	requirePlan(t, false, "sla=1s\n", "", "`name: value`", "line 1")
	requirePlan(t, false, "pull-secret: a\n", "-p pull-secret=b", "give it once")
}

func TestPlanRefusesAmbiguousNumbers(t *testing.T) {
	requirePlan(t, false, "", "-p sla-percentile=95,99", `sla-percentile: "95,99" is ambiguous`)
	requirePlan(t, false, "", "-p sla=500,1000ms", `sla: "500,1000ms" is ambiguous`)
	requirePlan(t, false, "", "-p idle-watts=400 -p peak-watts=1.255", `peak-watts: "1.255" is ambiguous`)
	requirePlan(t, false, "", "-p search=sweep -p rates=2,5k", "one rate or two")
	requirePlan(t, false, "", "-p price-per-hour=3,060", "write 3060 or 3.06")
	requirePlan(t, true, "", "-p price-per-hour=3.060", "$3.06 an hour")
	requirePlan(t, true, "price-per-hour: 3.060\nsla-percentile: 99.900\nsystem-name: '1.10'\n", "", "$3.06 an hour", "p99.9 within")
	requirePlan(t, false, "sla: 1s\nmin-knee: 5.000\n", "", "line 2: min-knee: ", "write 5000 or 5")
	requirePlan(t, false, "search: sweep\nrates: [10.000, 20.000]\n", "", "write 10000 or 10")
	requirePlan(t, false, "users: 0200\n", "", "YAML reads 0200 as 128")
	requirePlan(t, false, "system-name: 1.10\n", "", "put it in quotes")
}

func TestPlanNamesIgnoredParameters(t *testing.T) {
	requirePlan(t, true, "", "-p rates=1k,2k -p repeats=1", "search=adaptive ignores rates, repeats, which only search=sweep uses.")
	requirePlan(t, true, "search: bracket\ndeciding-trials: 8\nstart-rate: 200\n", "", "search=bracket ignores deciding-trials,", "!start-rate")
	requirePlan(t, true, "", "-p generator=k6 -p connections=100 -p abort=false", "generator=k6 ignores connections,", "!abort")
	requirePlan(t, true, "", "-p app=calibration -p users=50 -p redis-replicas=3", "app=calibration ignores users, redis-replicas,", "!redis=standalone")
	requirePlan(t, true, "", "-p calibration-capacity=5k", "app=builtin ignores calibration-capacity")
	requirePlan(t, true, "", "-p overlay=testdata", "overlay is a local path")
}

func TestPlanRefusesWhatIsTooLarge(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 60 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, file := range []string{bomb, "a: &a [*a]\n", "a: &a " + strings.Repeat("x", 10_000) + "\nb: [" + strings.Repeat("*a, ", 10_000) + "]\n"} {
		requirePlan(t, false, file, "", "aliases expanded", "64 KiB")
	}
	requirePlan(t, true, "start-rate: &rate 500\nmin-knee: *rate\n", "", "starting at 500")
	requirePlan(t, true, strings.Repeat("#", 64<<10), "")
	requirePlan(t, false, strings.Repeat("#", 64<<10+1), "", "larger than 64 KiB")
	requirePlan(t, false, "", "-p rates="+strings.Repeat("1", 16<<10), "rates: is longer than 16 KiB", "!1111")
	requirePlan(t, false, "", strings.Repeat("-p sla=1s ", 301), "the limit is 300")
	requirePlan(t, false, `"a\e[2Jb": 1`, "", `"a\x1b[2Jb": there is no such parameter`)
}
