package compare_test

import (
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/compare"
	"kneepoint/tests/harness/stacks"
)

func profiled(t *testing.T, name string, rate int, counts map[string]int) record.Result {
	r := run(name, bracket(float64(rate), float64(rate+10)))
	r.Profile = &record.Profile{Trial: passed(rate, 10), Nodes: []record.NodeProfile{stacks.Node[record.NodeProfile](t, "node1", 300, counts)}}
	return r
}

func TestTheComparisonNamesTheFunctionThatGrew(t *testing.T) {
	plain := profiled(t, "plain", 200, map[string]int{"cart|user|main": 6000})
	slow := profiled(t, "slow", 100, map[string]int{"cart|user|main": 3000, "cart|user|main;burn": 6000})
	none := run("none", bracket(100, 110))

	c := must(t, usual, plain, slow, none)
	wantWords(t, c, "slow spends 3 ms of CPU on each request and plain spends 1, profiled at 100 and 200 requests/s. What grew most is burn in cart, by 2 ms.",
		"none has no profile.", "at its own safe rate")
	if json := render(t, c, compare.JSON); strings.Count(json, `"cpu_vs_baseline"`) != 1 || !strings.Contains(json, `"function": "burn"`) {
		t.Error(json)
	}
	wantWords(t, must(t, usual, slow, plain), "What shrank most is burn in cart, by 2 ms.")
	wantWords(t, must(t, usual, plain, plain), "the difference is within sampling error. No function changed")
	wantWords(t, must(t, usual, none, slow), "none has no profile.", "choose another --baseline")

	slow.Profile.Trial.Verdict = record.Fail
	wantWords(t, must(t, usual, plain, slow), "by 2 ms. A profiled trial failed its SLA.")
	slow.Profile.Trial.Verdict = record.Invalid
	wantWords(t, must(t, usual, plain, slow), "slow: The profiled trial was invalid", "is not compared with that of plain")
	if text := render(t, must(t, usual, none, none), compare.Text); strings.Contains(text, "no profile") {
		t.Error(text)
	}
}
