package main

import (
	"slices"

	"github.com/grafana/grafana-foundation-sdk/go/cog/variants"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

// oneRun gives a dashboard the run picker, the run's annotations, and its links.
func oneRun(b board) board {
	hidden := func(name, label, expr string) variable {
		return labelVariable(name, name, label, saved(expr)).Hide(dashboard.VariableHideHideVariable)
	}
	scrapeOf := func(name string) string {
		return `ceil(max(max_over_time(timestamp(kneepoint_` + name + `{run="$run"})[` + searchedRange + `:1m] ` + searchedOffset + `)))`
	}
	// The first series goes when the Pushgateway's copy of the run is cut down, so it dates the last scrape of the whole run.
	lastScrape := scrapeOf("run_pushed_timestamp_seconds") + " or " + scrapeOf("run_info") + " or vector(time())"
	b.workflow, b.from, b.refresh = "benchmark", "now-3h", refreshInterval
	b.variables = slices.Concat([]variable{
		runPicker("Run", "#run_info", searched),
		queryVariable("scraped", "scraped", lastScrape, `/ ([0-9.]+) /`).
			Description("When Prometheus last saw the run's series.").Current(selected("0")).Hide(dashboard.VariableHideHideVariable),
		hidden("namespace", "app_namespace", "#run_info"),
		hidden("argo", "argo", "#run_links_info"),
		hidden("jaeger", "jaeger", "#run_links_info"),
	}, b.variables)
	b.annotations = []annotation{
		// Grafana is given its annotations when the run ends, so these mark the trials until then.
		dashboard.NewAnnotationQueryBuilder().Name("Trial starts").Datasource(datasource).Enable(true).IconColor("blue").
			Expr(saved("1000 * #trial_start_timestamp_seconds * on (trial) group_left (verdict) #trial_info")).UseValueForTime(true).
			Step("1m").TitleFormat("Trial {{trial}}: {{rate}} requests/s, {{verdict}}"),
		tagged("Trials", "blue", "kind:trial"),
		tagged("Knee", "purple", "kind:knee"),
		dashboard.NewAnnotationQueryBuilder().Name("Alerts").Datasource(datasource).Enable(true).IconColor("red").
			Expr(`ALERTS{alertname=~"Kneepoint.+", alertstate="firing", run="$run"}`).Step("10s").TitleFormat("{{alertname}}"),
	}
	for _, other := range []struct{ title, uid string }{{"Run", runUID}, {"Resources", resourcesUID}, {"Efficiency", efficiencyUID}} {
		if other.uid != b.uid {
			b.links = append(b.links, urlLink(other.title, "/d/"+other.uid).Icon("dashboard").IncludeVars(true).KeepTime(true))
		}
	}
	b.links = append(b.links,
		urlLink("Compare", "/d/"+compareUID+"?${datasource:queryparam}").Icon("dashboard"),
		urlLink("Workflow in Argo", "${argo:raw}").Icon("external link").TargetBlank(true),
		// Jaeger takes microseconds.
		urlLink("Traces in Jaeger", "${jaeger:raw}&lookback=custom&start=${__from}000&end=${__to}000").Icon("external link").TargetBlank(true),
	)
	return b
}

// tagged shows those of the run's annotations in Grafana that have a tag.
func tagged(name, colour, tag string) annotation {
	return dashboard.NewAnnotationQueryBuilder().Name(name).Enable(true).IconColor(colour).
		Datasource(common.DataSourceRef{Type: new("grafana"), Uid: new("-- Grafana --")}).
		Target(variants.NewUnknownDataqueryBuilderFromObject(variants.UnknownDataquery{
			"type": "tags", "tags": []string{"kneepoint", "run:$run", tag}, "matchAny": false, "limit": 1000,
		}))
}

func nodePicker() variable {
	return labelVariable("node", "Node", "node", saved("#run_node_info")).Multi(true).IncludeAll(true).Current(everything())
}
