package main

import "github.com/grafana/grafana-foundation-sdk/go/common"

// The workflow's link names this.
const runUID = "kneepoint-run"

const kneeNote = "The rate at which a trial meets the SLA half the time; from a bracket or a sweep, the highest that passed. " +
	"A bound of at-least means that no rate failed, and below that none passed."

const (
	provisionalNote = " While the run goes, the figures are provisional: those of the trials so far."
	noDiagnosis     = "no diagnosis"

	// A run has this only while it has no knee.
	provisionalKnee = `label_replace(#provisional_knee_rps, "bound", "provisional, $1", "bound", "(.*)")`
)

// endOfInterval is the low or the high end, with the name that it is shown by in the label curve.
func endOfInterval(end string) string {
	return saved(firstOf(named(end, "#knee_"+end+"_rps"), named("provisional "+end, "#provisional_knee_"+end+"_rps")))
}

var _ = register(oneRun(board{
	uid: runUID, title: "Run", description: "One run's knee, and the trials that it rests on.",
	rows: []row{
		{"Answer", []panel{
			figure(about{"Knee (requests/s)", kneeNote + " The safe rate passes nine times in ten." + provisionalNote, "locale", 6},
				saved(firstOf("#knee_rps", provisionalKnee)), "{{bound}}").WithTarget(instant("B", saved("#knee_safe_rps")).LegendFormat("safe rate")).NoValue("no knee").Decimals(0),
			figure(about{"Interval (requests/s)", "An adaptive search's confidence interval. Otherwise a passing and a failing rate." + provisionalNote, "locale", 6},
				endOfInterval("low"), "{{curve}}").WithTarget(instant("B", endOfInterval("high")).LegendFormat("{{curve}}")).NoValue("none").Decimals(0),
			figure(about{"SLA", "The latency limit, and the percentile that it applies to.", "s", 6},
				saved(`count_values("percentile", #run_sla_percentile) * scalar(#run_sla_seconds)`), "p{{percentile}}"),
			figure(about{"Latency at the knee", "At the SLA's percentile: a sweep's aggregate, or the median of the full-length trials at the knee, failures included.", "s", 6},
				saved("#knee_latency_seconds"), ""),
			listing(about{title: "Run", description: "What was measured. In the lab, nodes share one machine, so figures say nothing about hardware.", width: 24},
				saved("max by (system, hardware, status, app, workload, generator, search, nodes) (#run_info * on (run) group_left (system, hardware, status) #run_system_info)"),
				labelColumn("System", "system"), labelColumn("Hardware", "hardware"), labelColumn("Nodes", "nodes"), labelColumn("Application", "app"),
				labelColumn("Workload", "workload"), labelColumn("Generator", "generator"), labelColumn("Search", "search"), labelColumn("Status", "status"),
			).Height(4).NoValue("no run"),
			// This mode shows only a series's name, so it would be blank with no series.
			figure(about{"What limits throughput", "The diagnosis, from CPU use and traces. The report has its evidence.", "none", 24},
				saved(firstOf("#run_diagnosis_info", labelled("#run_running == 1", "sentence", noDiagnosis+" until the run ends"), labelled("vector(1)", "sentence", noDiagnosis))),
				"{{sentence}}").TextMode(common.BigValueTextModeName).Height(3),
		}},
		{"Against rate", []panel{
			againstRate(about{"Latency against rate", "Latency at the SLA's percentile, p99 unless the run set another: the worst trial of each rate and verdict. " +
				"It covers replies only, so a trial that lost requests can fail below the line. The knee is marked on the SLA line.", "s", 12},
				namedBy(saved("max by (rate, verdict) (#trial_sla_latency_seconds * on (trial) group_left (verdict) #trial_info)"), "verdict"),
				named("SLA", saved("group by (rate) (#trial_offered_rps) * scalar(#run_sla_seconds)")),
				saved(`label_replace(count_values by (bound) ("rate", #knee_rps or `+provisionalKnee+`) * scalar(#run_sla_seconds), "curve", "knee ($1)", "bound", "(.*)")`),
			).ScaleDistribution(logarithmic()).
				OverrideByName("pass", []property{colour("green")}).OverrideByName("fail", dots("red", 8)).
				OverrideByName("SLA", dashed("orange")).OverrideByRegexp("/^knee.*/", dots("purple", 16)),
			againstRate(about{"Offered against achieved", "Replies a second, of any status: the lowest among each rate's trials. It leaves the dashed line when the application falls behind.", "reqps", 12},
				named("offered", saved("max by (rate) (#trial_offered_rps)")),
				named("achieved", saved("min by (rate) (#trial_achieved_rps)")),
			).AxisSoftMin(0).OverrideByName("offered", dashed("gray")).OverrideByName("achieved", []property{colour("blue")}),
		}},
		{"Trials", []panel{
			listing(about{title: "Trials", description: "Missed requests were late, failed or unanswered. An invalid trial says nothing about the application, and has no figures.", width: 24},
				saved("max by (trial, phase, rate, verdict, alerts) (#trial_info)"),
				labelColumn("Trial", "trial"), labelColumn("Phase", "phase"), labelColumn("Verdict", "verdict"), labelColumn("Offered (requests/s)", "rate"),
				ofTrial("Achieved", "reqps", "#trial_achieved_rps"),
				ofTrial("p50", "s", "#trial_p50_seconds"),
				ofTrial("p99", "s", "#trial_p99_seconds"),
				ofTrial("Missed", "percentunit", "(#trial_late_requests + #trial_failed_requests + #trial_unanswered_requests) / (#trial_due_requests > 0)"),
				ofTrial("Planned length", "s", "#trial_duration_seconds"),
				ofTrial("Start", "dateTimeAsIso", "#trial_start_timestamp_seconds * 1000"),
				labelColumn("Alerts", "alerts"),
			).Height(12).NoValue("no trials"),
			overTime(about{"Application CPU over time", "Cores used by the run's namespace, under the trials' annotations. It lasts as long as Prometheus's retention.", "none", 24},
				line{"sum(" + podRate("cpu_usage_seconds", `container!=""`) + ")", "cores"}),
		}},
	},
}))

func ofTrial(title, unit, expr string) column {
	return valueColumn(title, unit, saved("max by (trial) ("+expr+")"))
}
