package main

import "github.com/grafana/grafana-foundation-sdk/go/dashboard"

const compareUID = "kneepoint-compare"

// ofRuns expands each #name to the chosen runs' series, as last seen in the time range.
func ofRuns(expr string) string { return lastSeen(chosenRuns, inRange, expr) }

// runAddress opens the Run dashboard on the run whose name follows it.
const runAddress = "/d/" + runUID + "?${datasource:queryparam}&${__url_time_range}&var-run="

var linkToEachRun = []property{{Id: "links", Value: []object{{"title": "Open this run", "url": runAddress + "${__value.raw}"}}}}

// The range also holds a finished run's series from while it was running, with other labels.
const runFacts = `max by (run, system, hardware, app, workload, generator, nodes) (` +
	`(#run_system_info{status!="running"} or on (run) topk by (run) (1, #run_system_info)) * on (run) group_left (app, workload, generator, nodes) topk by (run) (1, #run_info))`

var _ = register(board{
	uid: compareUID, title: "Compare", workflow: "benchmark", from: "now-24h",
	description: "Runs side by side. Only `kneepoint compare` checks that they are comparable, and whether a difference is significant.",
	variables: []variable{
		runPicker("Runs", "#run_info", inRange).Multi(true).IncludeAll(true).Current(everything()),
		labelVariable("scope", "Power scope", "scope", ofRuns("#trial_watts")).
			Description("Watts of different scopes can't be compared, so one is shown at a time."),
		// The Run dashboard takes one run. This has a single option, as Grafana would keep an older one while it stayed chosen.
		labelVariable("latest", "latest", "run", ofRuns("topk(1, "+byStart("#run_info")+")")).Hide(dashboard.VariableHideHideVariable),
	},
	links: []link{urlLink("Run", runAddress+"${latest}").Icon("dashboard").Tooltip("The latest of the chosen runs")},
	rows: []row{
		{"Runs", []panel{
			listing(about{title: "Runs", description: "Knees are comparable only where application, workload, generator and SLA agree. Low and high are the knee's interval or bracket.", width: 24},
				ofRuns(runFacts),
				labelColumn("Run", "run"), labelColumn("System", "system"), labelColumn("Hardware", "hardware"), labelColumn("Nodes", "nodes"),
				labelColumn("Application", "app"), labelColumn("Workload", "workload"), labelColumn("Generator", "generator"),
				valueColumn("SLA", "s", ofRuns("max by (run) (#run_sla_seconds)")),
				valueColumn("Percentile", "none", ofRuns("max by (run) (#run_sla_percentile)")),
				valueColumn("Knee (requests/s)", "locale", ofRuns("round(max by (run, bound) (#knee_rps))")),
				labelColumn("Bound", "bound"),
				valueColumn("Low", "locale", ofRuns("round(max by (run) (#knee_low_rps))")),
				valueColumn("High", "locale", ofRuns("round(max by (run) (#knee_high_rps))")),
				valueColumn("Safe rate", "locale", ofRuns("round(max by (run) (#knee_safe_rps))")),
			).NoValue("no runs").OverrideByName("Run", linkToEachRun),
			listing(about{title: "What limits throughput", description: "Each run's diagnosis.", width: 24},
				ofRuns("max by (run, sentence) (#run_diagnosis_info)"), labelColumn("Run", "run"), labelColumn("Diagnosis", "sentence"),
			).Height(6).NoValue(noDiagnosis).OverrideByName("Run", linkToEachRun).OverrideByName("Run", []property{{Id: "custom.width", Value: 300}}),
		}},
		{"Throughput", []panel{
			bars(about{"Knee (requests/s)", "Higher is better. " + kneeNote, "locale", 12},
				ofRuns("sort_desc(max by (run, bound) (#knee_rps))"), "{{run}} ({{bound}})").Decimals(0).NoValue("no knee"),
			againstRate(about{"Latency against rate", "Latency of replies at each run's SLA percentile: the worst trial of each rate.", "s", 12},
				namedBy(ofRuns("max by (rate, run) (#trial_sla_latency_seconds)"), "run")).ScaleDistribution(logarithmic()),
		}},
		{"Cost", []panel{
			bars(about{"CPU a request at the knee", "Lower is better. CPU time of all measured pods for each reply.", "s", 12},
				ofRuns("sort(max by (run) (#knee_cpu_seconds_per_request))"), "{{run}}"),
			bars(about{"Price of a million requests", "Lower is better. At the knee's rate, in the currency of each run's price-per-hour.", "none", 12},
				ofRuns("sort("+pricePerMillion+")"), "{{run}} ({{bound}})").NoValue("no price or knee"),
			bars(about{"Requests per joule at the knee", "Higher is better. Only runs of the chosen scope are shown." + meterNote, "short", 12},
				ofRuns(`sort_desc(max by (run, source, scope) (#knee_requests_per_joule{scope="$scope"}))`), "{{run}} ("+meter+")"),
			againstRate(about{"Power against rate", "All measured nodes: the mean of each rate's trials. Only runs of the chosen scope are shown." + meterNote, "watt", 12},
				namedBy(ofRuns(`avg by (rate, run, source, scope) (#trial_watts{scope="$scope"})`), "run", "source", "scope")).AxisSoftMin(0),
		}},
	},
})
