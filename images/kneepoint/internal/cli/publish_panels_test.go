//go:build integration

package cli

import "kneepoint/tests/harness/dashboardquery"

// These are what panels show for the runs in dashboards_test.go.

var fullRun = dashboardquery.Texts{
	"run: Knee (per second)":      "exact: 200\nsafe rate: 190",
	"run: Interval (per second)":  "low: 200\nhigh: 300",
	"run: SLA":                    "p99: 100 ms",
	"run: What limits throughput": "s0 limits throughput: 120% of its CPU limit, *",
	"run: Latency against rate": "pass: 20 ms at 100 ops/s, 20 ms at 200 ops/s\nfail: 900 ms at 300 ops/s\n" +
		"SLA: 100 ms at 100 ops/s, 100 ms at 200 ops/s, 100 ms at 300 ops/s\nknee (exact): 100 ms at 200 ops/s",
	"run: Trials": "Trial | Phase | Verdict | Offered (per second) | Achieved | p50 | p99 | Missed | Planned length | Start | Alerts\n" +
		"1 | deciding | pass | 100 | 100 ops/s | 20 ms | 20 ms | 0% | 1 min | 2*-*-* *:*:* | KneepointCPUThrottled\n" +
		"2 | deciding | pass | 200 | * | -\n" +
		"3 | deciding | fail | 300 | 300 ops/s | 900 ms | *",
	"run: link Workflow in Argo":         "https://localhost:2746/workflows/kneepoint/*",
	"resources: Services in one trial":   "Service | Trial | Offered (per second) | Cores | *\ns0 | 3 | 300 | 0.600 | *\ns1 | 3 | 300 | 0.600 | *",
	"resources: Where latency was added": "Request | Service | Light | Heavy | Added\ncompose-post | s0 | 20 ms | 900 ms | 880 ms",
	"resources: Service CPU":             "agent: 1\nlone: 1\nmongodb-shard: 2\nweb-https: 2",
	"resources: Service throttling":      "agent: 100%\nlone: 100%\nmongodb-shard: 100%\nweb-https: 100%",
	"resources: Service memory":          "agent: *\nlone: *\nmongodb-shard: *\nweb-https: *",

	"efficiency: Power":                       "simulated rapl, cpu-package+dram: 70 W",
	"efficiency: Work per joule":              "requests, simulated rapl, cpu-package+dram: 2.86",
	"efficiency: CPU cost":                    "per request: 2 ms",
	"efficiency: Price of a million":          "requests, exact knee: 1.000",
	"efficiency: Power against rate":          "simulated rapl, cpu-package+dram: 50 W at 0 ops/s, 60 W at 100 ops/s, 70 W at 200 ops/s, 80 W at 300 ops/s",
	"efficiency: Work per joule against rate": "simulated rapl, cpu-package+dram: 1.67 at 100 ops/s, 2.86 at 200 ops/s",
}

var twoRuns = dashboardquery.Texts{
	"compare: Knee (per second)":          "estimated (iterations, exact): 400\nfull (requests, exact): 200",
	"compare: Price of a million":         "estimated (iterations, exact): 0.500\nfull (requests, exact): 1.000",
	"compare: Work per joule at the knee": "full (requests, simulated rapl, cpu-package+dram): 2.86",
	"compare: Power against rate":         "full, simulated rapl, cpu-package+dram: 60 W at 100 ops/s, 70 W at 200 ops/s, 80 W at 300 ops/s",
	"compare: link Run":                   "/d/kneepoint-run?var-datasource=prometheus&from=*&to=*&var-run=full",
}

var bareRun = dashboardquery.Texts{
	"compare: Runs":                      "Run | * | Knee (per second) | Bound | Low | High | Safe rate\nbenchmark-k44g5 | * | 400 | exact | 400 | 436 | -",
	"run: Knee (per second)":             "exact: 400",
	"run: What limits throughput":        "no diagnosis",
	"compare: What limits throughput":    "no diagnosis",
	"resources: Node CPU against rate":   "not measured",
	"resources: Throttling against rate": "not measured",
	"resources: Services in one trial":   "not measured",
	"resources: Where latency was added": "not measured",
	"resources: Service CPU":             "not measured",
	"efficiency: CPU cost against rate":  "not measured",
	"efficiency: Price of a million":     "no price or knee",
}

var runJustBegun = dashboardquery.Texts{
	"run: variable run":           "running\n*\n*\n*\nestimated\nbenchmark-k44g5",
	"run: Run":                    "* | Status\n* | running",
	"run: Knee (per second)":      "no knee",
	"run: What limits throughput": "no diagnosis until the run ends",
	"run: Latency against rate":   "not measured",
	"run: Trials":                 "no trials",
}

var runUnderWay = dashboardquery.Texts{
	"run: Knee (per second)":           "provisional, exact: 200",
	"run: Interval (per second)":       "provisional low: 200\nprovisional high: 300",
	"run: Latency against rate":        "pass: *\nfail: *\nSLA: *\nknee (provisional, exact): 100 ms at 200 ops/s",
	"run: Trials":                      "Trial | *\n1 | *\n2 | *\n3 | *",
	"resources: Services in one trial": "Service | *\ns0 | 2 | 200 | *\ns1 | 2 | 200 | *",
	"efficiency: Power against rate":   "simulated rapl, cpu-package+dram: 50 W at 0 ops/s, * 80 W at 300 ops/s",
}

var nodeScores = dashboardquery.Texts{
	"nodes: Mean":                      "*: node1 all (events/s): 1.51 K\n*: node2 all (events/s): 822",
	"nodes: Against the baseline node": "*: node1 all: 1\n*: node2 all: 0.544",
	"nodes: Slower than their twins":   "Run | Node | Test | Mode | Unit | Speed\n* | node2 | iperf3-parallel | network | Mbit/s | 56.0%\n*\n*",
	"nodes: Failed and skipped tests":  "Run | Node | Test | Mode | Status\n*\n*\n*\n*\n*",
}
