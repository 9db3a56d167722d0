package suite_test

import (
	"slices"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/nodebench/suite"
)

const own = `suite: mine
defaults: {image: toolbox, metric: m, unit: u, better: more, pattern: 'x (\d+)'}
tests:
  - {name: one, command: [tool, "{{.Threads}}"]}
`

func TestTheBuiltinSuitesHaveEveryTestOfTheStudies(t *testing.T) {
	want := strings.Fields(`sysbench-cpu sysbench-memory sysbench-fileio iperf3-single iperf3-parallel memtier-memcached memtier-redis
		ab wrk2 fortio-http fortio-grpc memtier-twemproxy cassandra-write cassandra-read cassandra-latency
		redis-benchmark redis-benchmark-twemproxy tcp-round-trip tcp-nagle-off tcp-nagle-on path-mtu`)
	for _, stressor := range strings.Fields("vecmath matrix memcpy spawn sem shm crypt hsearch tsearch lsearch bsearch qsort atomic") {
		want = append(want, "stress-ng-"+stressor)
	}
	if chosen, err := suite.Select(suite.Builtin(), want); err != nil || len(chosen) != len(suite.Builtin()) {
		t.Errorf("%d of %d tests: %v", len(chosen), len(suite.Builtin()), err)
	}
}

func TestSelectTakesSuitesAndTestsOnce(t *testing.T) {
	chosen, err := suite.Select(suite.Builtin(), []string{"sysbench", "sysbench-cpu", "ab"})
	if err != nil || len(chosen) != 4 {
		t.Error(chosen, err)
	}
	if _, err := suite.Select(suite.Builtin(), []string{"sysbnch"}); err == nil || !strings.Contains(err.Error(), "sysbench") {
		t.Error(err)
	}
	if _, err := suite.Select(slices.Concat(suite.Builtin(), chosen[:1]), []string{"all"}); err == nil || !strings.Contains(err.Error(), "two tests") {
		t.Error(err)
	}
}

func TestATestReplacesItsSuitesDefaults(t *testing.T) {
	tests, err := suite.Read(own + "  - {name: two, command: [tool], better: less, seconds: 5}\n---\n" + strings.ReplaceAll(own, "one", "three") + "---\n")
	if err != nil || len(tests) != 3 {
		t.Fatal(tests, err)
	}
	if one, two := tests[0], tests[1]; one.Better != "more" || one.Seconds != 30 || one.Scope != nodebench.OnNode || two.Better != "less" || two.Seconds != 5 {
		t.Errorf("%+v %+v", one, two)
	}
}

func TestABadSuiteNamesItsFault(t *testing.T) {
	for _, c := range [][3]string{
		{own, "", "no tests"},
		{"tests:", "test:", "field test not found"},
		{"name: one", "name: One_1", "name:"},
		{"name: one", "name: one, comand: [x]", `unknown field "comand"`},
		{"name: one", "name: one, scope: network", "needs one on the measured nodes"},
		{"name: one", "name: one, parser: iperf4, pattern: ''", "iperf3"},
		{"name: one", "name: one, files: {../x: y}", "plain file name"},
		{"name: one", "name: one, servers: [{name: s, image: toolbox, command: [x], port: 80}]", "port from 1024"},
		{"better: more", "better: higher", "more or less"},
		{`(\d+)`, `\d+`, "one group"},
		{`(\d+)`, `(\d+`, "pattern:"},
		{".Threads", ".Thread", "Thread"},
		{`"{{.Threads}}"`, "{{.Threads}}", "quotes"},
		{`"{{.Threads}}"`, "4", "numbers in quotes"},
		{`[tool, "{{.Threads}}"]`, "tool 4", "list of words"},
	} {
		if _, err := suite.Read(strings.Replace(own, c[0], c[1], 1)); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %s: %v, want %q", c[1], err, c[2])
		}
	}
}
