package main

import (
	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

// refreshInterval is that of the dashboards to which a run links while it goes.
const refreshInterval = "30s"

var datasource = common.DataSourceRef{Type: new("prometheus"), Uid: new("${datasource}")}

type (
	panel      = cog.Builder[dashboard.Panel]
	variable   = cog.Builder[dashboard.VariableModel]
	annotation = cog.Builder[dashboard.AnnotationQuery]
	link       = cog.Builder[dashboard.DashboardLink]
)

// board is what differs between dashboards.
type board struct {
	uid, title, description string
	// workflow is the WorkflowTemplate whose runs the dashboard shows. It becomes a tag.
	workflow string
	// from is the start of the default time range, such as now-3h.
	from string
	// refresh is how often an open dashboard is queried again, if it is.
	refresh     string
	variables   []variable
	annotations []annotation
	links       []link
	rows        []row
}

// row is a heading and its panels, whose widths must fill each line of 24.
type row struct {
	title  string
	panels []panel
}

//nolint:staticcheck // The successor of this model, schema v2, is unknown to Grafana before 12.
func (b board) build() (dashboard.Dashboard, error) {
	builder := dashboard.NewDashboardBuilder("Kneepoint / "+b.title).Uid(b.uid).Description(b.description).
		Tags([]string{"kneepoint", b.workflow}).Readonly().Timezone("utc").Time(b.from, "now").
		Tooltip(dashboard.DashboardCursorSyncCrosshair).
		Variables(b.allVariables()).Annotations(b.annotations).Links(b.links)
	if b.refresh != "" {
		builder.Refresh(b.refresh)
	}
	for _, r := range b.rows {
		builder.WithRow(dashboard.NewRowBuilder(r.title))
		for _, p := range r.panels {
			builder.WithPanel(p)
		}
	}
	model, err := builder.Build()
	for i, p := range model.Panels {
		if id := uint32(i + 1); p.Panel != nil {
			p.Panel.Id = &id
		} else {
			p.RowPanel.Id = id
		}
	}
	for i, v := range model.Templating.List {
		// A hidden value in a copied URL would outlive the run it was found for.
		model.Templating.List[i].SkipUrlSync = new(v.Hide != nil && *v.Hide == dashboard.VariableHideHideVariable)
	}
	// The SDK's default would hide these in a menu.
	for i := range model.Links {
		model.Links[i].Placement = nil
	}
	for i := range model.Annotations.List {
		model.Annotations.List[i].Placement = nil
	}
	return model, err
}

func (b board) allVariables() []variable {
	return append([]variable{dashboard.NewDatasourceVariableBuilder("datasource").Label("Data source").Type("prometheus")}, b.variables...)
}

// queryVariable has what a regex's group finds in each series of an expression's result, in the result's order.
func queryVariable(name, title, expr, regex string) *dashboard.QueryVariableBuilder {
	return dashboard.NewQueryVariableBuilder(name).Label(title).Datasource(datasource).
		Query(dashboard.StringOrMap{String: new("query_result(" + expr + ")")}).Regex(regex).
		Refresh(dashboard.VariableRefreshOnTimeRangeChanged).Sort(dashboard.VariableSortDisabled)
}

// labelVariable has the values of one label in an expression's result, by name. Unlike label_values, it takes any PromQL.
func labelVariable(name, title, label, expr string) *dashboard.QueryVariableBuilder {
	return queryVariable(name, title, "count by ("+label+") ("+expr+")", `/`+label+`="([^"]+)"/`).Sort(dashboard.VariableSortAlphabeticalAsc)
}

// runPicker has the runs of an info series that were seen in a window, the latest first. Grafana opens on the first.
func runPicker(title, info, window string) *dashboard.QueryVariableBuilder {
	return queryVariable("run", title, "sort_desc("+lastSeen(anyRun, window, byStart(info))+")", `/run="([^"]+)"/`)
}

func selected(value string) dashboard.VariableOption {
	text := dashboard.StringOrArrayOfString{String: &value}
	return dashboard.VariableOption{Text: text, Value: text}
}

func everything() dashboard.VariableOption {
	return dashboard.VariableOption{Text: selected("All").Text, Value: selected("$__all").Value}
}

func urlLink(title, address string) *dashboard.DashboardLinkBuilder {
	return dashboard.NewDashboardLinkBuilder(title).Type(dashboard.DashboardLinkTypeLink).Url(address)
}
