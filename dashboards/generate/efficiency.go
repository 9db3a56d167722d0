package main

const (
	efficiencyUID = "kneepoint-efficiency"

	// Every figure of power is shown with these, so that an estimate is never taken for a reading.
	meter     = "{{source}}, {{scope}}"
	meterNote = " The source is a sensor, or estimate for watts worked out from CPU use. The scope is the part of the machine that they cover."
)

var _ = register(oneRun(board{
	uid: efficiencyUID, title: "Efficiency", description: "What one run's throughput cost in power, CPU and money.",
	variables: []variable{nodePicker()},
	rows: []row{
		{"At the knee", []panel{
			figure(about{"Power", "All measured nodes, estimated from the full-length trials near the knee." + meterNote, "watt", 5}, saved("#knee_watts"), meter),
			figure(about{"Idle power", "All measured nodes, with the application deployed and no load." + meterNote, "watt", 5}, saved("#run_idle_watts"), meter),
			figure(about{"Requests per joule", "The same as requests a second per watt." + meterNote, "short", 5}, saved("#knee_requests_per_joule"), meter),
			figure(about{"CPU a request", "CPU time of all measured pods for each reply.", "s", 4}, saved("#knee_cpu_seconds_per_request"), ""),
			figure(about{"Price of a million requests", "At the knee's rate, in the currency of price-per-hour. With a bound of at-least, the true price is at most this.", "none", 5},
				saved(pricePerMillion), "{{bound}} knee").NoValue("no price or knee"),
		}},
		{"Against rate", []panel{
			againstRate(about{"Power against rate", "All measured nodes: the mean of each rate's trials, with idle power at rate 0." + meterNote, "watt", 8},
				namedBy(saved("avg by (rate, source, scope) (#trial_watts)"), "source", "scope"),
				namedBy(saved(`label_replace(max by (source, scope) (#run_idle_watts), "rate", "0", "", "")`), "source", "scope")).AxisSoftMin(0),
			againstRate(about{"Requests per joule against rate", "The mean of each rate's passing trials, as late and failed replies are not useful work." + meterNote, "short", 8},
				namedBy(saved("avg by (rate, source, scope) (#trial_requests_per_joule)"), "source", "scope")).AxisSoftMin(0),
			againstRate(about{"CPU a request against rate", "CPU time of all measured pods for each reply: the mean of each rate's trials.", "s", 8},
				named("CPU a request", saved("avg by (rate) (#trial_cpu_seconds_per_request)"))).AxisSoftMin(0),
		}},
		{"Over time, within Prometheus's retention", []panel{
			overTime(about{"Node power", "Each node's best sensor, which is the run's unless its parameter power named another. Estimates are not shown here.", "watt", 24},
				line{`max by (node, source, scope) (kneepoint:node_power_watts{node=~"$node"})`, "{{node}}: " + meter}),
		}},
	},
}))

// A knee that is only an upper bound served nothing inside the SLA, so it has no price.
const pricePerMillion = `1e6 / 3600 / max by (run, bound) (#knee_rps{bound!="below"} > 0) * on (run) group_left () max by (run) (#run_price_per_hour)`
