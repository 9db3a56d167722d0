package main

// The node-benchmarks workflow's link names this.
const nodesUID = "kneepoint-nodes"

const (
	ofScores = "max by (run, test, mode, node, unit)"
	oneTest  = `{test="$test"}`
	barName  = "{{run}}: {{node}} {{mode}}"
)

var _ = register(board{
	uid: nodesUID, title: "Node benchmarks", workflow: "node-benchmarks", from: "now-24h", refresh: refreshInterval,
	description: "Each node's scores. Only `kneepoint compare` checks that two runs are comparable.",
	variables: []variable{
		runPicker("Runs", "#node_run_info", searched).Multi(true).IncludeAll(true).Current(everything()),
		labelVariable("test", "Test", "test", ofNodeRuns("#node_score")),
	},
	rows: []row{
		{"Findings", []panel{
			listing(about{title: "Slower than their twins", description: "The nodes that were flagged. The speed is a share of the median twin's.", width: 12},
				ofNodeRuns(ofScores+" (#node_score_slow_ratio)"),
				labelColumn("Run", "run"), labelColumn("Node", "node"), labelColumn("Test", "test"), labelColumn("Mode", "mode"), labelColumn("Unit", "unit"),
				valueColumn("Speed", "percentunit", ofNodeRuns(ofScores+" (#node_score_slow_ratio)")),
			).WithTransformation(sortBy("Test")).NoValue("none"),
			listing(about{title: "Failed and skipped tests", description: "The report gives each one's reason.", width: 12},
				ofNodeRuns(`max by (run, node, test, mode, status) (#node_test_info{status!="measured"})`),
				labelColumn("Run", "run"), labelColumn("Node", "node"), labelColumn("Test", "test"), labelColumn("Mode", "mode"), labelColumn("Status", "status"),
			).WithTransformation(sortBy("Test")).NoValue("none"),
		}},
		{"The chosen test", []panel{
			bars(about{"Mean", "The mean over the iterations. For a latency, lower is better.", "short", 12},
				ofNodeRuns(ofScores+" (#node_score"+oneTest+")"), barName+" ({{unit}})"),
			bars(about{"Against the baseline node", "Against each run's own baseline node. Above 1 is better, for a latency too.", "none", 12},
				ofNodeRuns(ofScores+" (#node_score_relative"+oneTest+")"), barName),
			bars(about{"Per dollar", "The mean over the price of an hour. A latency has none.", "short", 12},
				ofNodeRuns(ofScores+" (#node_score_per_dollar"+oneTest+")"), barName),
			bars(about{"Per watt", "The mean over the watts. Figures of different scopes can't be compared. A latency has none.", "short", 12},
				ofNodeRuns("max by (run, mode, node, scope, source) (#node_score_per_watt"+oneTest+")"), barName+" ({{scope}}, {{source}})"),
		}},
		{"Every test", []panel{
			listing(about{title: "Scores", description: "Low and high are the 95% interval of the mean. A dash is a figure that wasn't measured.", width: 24},
				ofNodeRuns(ofScores+" (#node_score)"),
				labelColumn("Run", "run"), labelColumn("Test", "test"), labelColumn("Mode", "mode"), labelColumn("Node", "node"), labelColumn("Unit", "unit"),
				ofScore("Mean", ""), ofScore("Low", "_low"), ofScore("High", "_high"), ofScore("Min", "_min"), ofScore("Max", "_max"),
				ofScore("Against the baseline", "_relative"),
			).WithTransformation(sortBy("Test")).Height(16),
		}},
	},
})

// ofNodeRuns also looks beyond the time range, which in a run's link lies before any later scrape of its scores.
func ofNodeRuns(expr string) string { return lastSeen(chosenRuns, searched, expr) }

func ofScore(title, suffix string) column {
	return valueColumn(title, "locale", ofNodeRuns(ofScores+" (#node_score"+suffix+")"))
}
