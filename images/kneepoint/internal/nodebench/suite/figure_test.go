package suite_test

import (
	"math"
	"os"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/nodebench/suite"
)

const wrk2Samples = "../../../intake/summary/testdata/wrk2/"

func builtin(t testing.TB, name string) nodebench.Test {
	t.Helper()
	tests, err := suite.Select(suite.Builtin(), []string{name})
	if err != nil {
		t.Fatal(err)
	}
	return tests[0]
}

func figureIn(t *testing.T, name, file string) (float64, error) {
	t.Helper()
	output, err := os.ReadFile("testdata/" + file + ".txt")
	if err != nil {
		t.Fatal(err)
	}
	test := builtin(t, name)
	if name == "wrk2" {
		test.Command = []string{"wrk", "-R", "200"}
	}
	if strings.HasPrefix(test.Parser, "sockperf") {
		test.Command = []string{"sockperf", "--time", "2"}
	}
	return suite.Figure(test, test.Command, string(output))
}

func TestFiguresOfRealOutput(t *testing.T) {
	for _, c := range []struct {
		test, file string
		want       float64
	}{
		{"sysbench-cpu", "sysbench-cpu", 2223.39},
		{"sysbench-memory", "sysbench-memory", 3709.83},
		{"sysbench-fileio", "sysbench-fileio", 4.78},
		{"stress-ng-crypt", "stress-ng-crypt", 816.50},
		{"iperf3-parallel", "iperf3", 10104.389},
		{"ab", "ab", 4434.97},
		{"redis-benchmark", "redis-benchmark", 10000 / (5000/31847.13 + 5000/36496.35)},
		{"redis-benchmark-twemproxy", "redis-benchmark-twemproxy", 10000 / (5000/29411.76 + 5000/30120.48)},
		{"memtier-memcached", "memtier-memcached", 288},
		{"memtier-redis", "memtier-redis", 630},
		// 32,634 operations in 1.06 s, for which the Totals row says 169,825 a second.
		{"memtier-twemproxy", "memtier-wrong-totals", 30673},
		{"fortio-http", "fortio-http", 44.0073},
		{"fortio-grpc", "fortio-grpc", 48.2498},
		{"tcp-round-trip", "sockperf", 15.292},
		{"tcp-nagle-off", "sockperf-nagle-off", 171.557},
		// From a busy machine, where the median, 161 us, misses the stalls.
		{"tcp-nagle-on", "sockperf-nagle-on", 43973.581},
		{"wrk2", wrk2Samples + "giltene-healthy", 10.36},
	} {
		if got, err := figureIn(t, c.test, c.file); err != nil || math.Abs(got/c.want-1) > 1e-3 {
			t.Errorf("%s: %v, %v; want %v", c.file, got, err, c.want)
		}
	}
}

func TestARealFailedRunGivesNoFigure(t *testing.T) {
	for _, c := range [][3]string{
		{"sysbench-fileio", "sysbench-fileio-unprepared", "Cannot open file"},
		{"sysbench-cpu", "sysbench-memory", "no figure"},
		{"stress-ng-spawn", "stress-ng-spawn-as-root", "must not run as root"},
		{"stress-ng-matrix", "stress-ng-unknown", "unrecognized option"},
		{"iperf3-single", "iperf3-refused", "Connection refused"},
		{"ab", "ab-refused", "Connection refused"},
		{"ab", "ab-http500", "Non-2xx responses: 1000"},
		{"redis-benchmark", "redis-benchmark-refused", "Connection refused"},
		{"redis-benchmark-twemproxy", "redis-benchmark-backend-down", "Error from server"},
		{"memtier-redis", "memtier-refused", "Connection refused"},
		{"memtier-twemproxy", "memtier-out-of-memory", "OOM"},
		{"fortio-http", "fortio-refused", "Aborting"},
		{"fortio-http", "fortio-errors", "of 20 calls failed"},
		{"fortio-http", "fortio-behind", "only 19 of 100"},
		{"tcp-round-trip", "sockperf-refused", "Connection refused"},
		{"tcp-round-trip", "sockperf-server-killed", "forcibly closed"},
		{"tcp-round-trip", "sockperf-halved", "half a round trip"},
		{"tcp-round-trip", "sockperf-stalled", "replies came for only 0.801 of 2 s"},
		{"wrk2", wrk2Samples + "dsb-http500", "failed"},
		{"wrk2", wrk2Samples + "giltene-killed", "unanswered"},
		{"wrk2", wrk2Samples + "dsb-refused", "empty"},
	} {
		if got, err := figureIn(t, c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: %v, %v; want an error with %q", c[1], got, err, c[2])
		}
	}
}

// cassandra-stress was never run: these lines follow the format strings of its StressMetrics.
func TestCassandraStressSummary(t *testing.T) {
	const summary = "Results:\nOp rate                   :   12,345 op/s  [READ: 12,345 op/s]\n" +
		"Latency 99th percentile   : 1,004.5 ms [READ: 1,004.5 ms]\nLatency 99.9th percentile : 2,000.0 ms [READ: 2,000.0 ms]\n" +
		"Total errors              :          0 [READ: 0]\n"
	for name, want := range map[string]float64{"cassandra-read": 12345, "cassandra-latency": 1004.5} {
		if got, err := suite.Figure(builtin(t, name), nil, summary); got != want {
			t.Errorf("%s: %v, %v", name, got, err)
		}
		if got, err := suite.Figure(builtin(t, name), nil, strings.Replace(summary, "    0 [READ: 0]", "1,200 [READ: 1,200]", 1)); err == nil {
			t.Errorf("%s gave %v despite errors", name, got)
		}
	}
}

func TestOnlyAPositiveNumberIsAFigure(t *testing.T) {
	for _, text := range []string{"0", "0.00", "-1", "nan", "inf", "1,5", "fast"} {
		if got, err := suite.Figure((nodebench.Test{Pattern: `rate (\S+)`}), nil, "rate 7\nrate "+text); err == nil {
			t.Errorf("%s gave %v", text, got)
		}
	}
}

func FuzzFigure(f *testing.F) {
	f.Add("{\n\"end\":{\"sum_received\":{\"bits_per_second\":1}}}\n\"SET\",\"0\"\n\"GET\",\"inf\"\nTotals 1")
	tests := suite.Builtin()
	f.Fuzz(func(t *testing.T, output string) {
		for _, test := range tests {
			if got, err := suite.Figure(test, test.Command, output); err == nil && (!(got > 0) || math.IsInf(got, 0)) {
				t.Errorf("%s gave %v", test.Name, got)
			}
		}
	})
}
