package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/bargauge"
	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/table"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
	"github.com/grafana/grafana-foundation-sdk/go/trend"
)

const (
	notMeasured = "not measured"
	chartHeight = 9
)

var legendField = regexp.MustCompile(`\{\{(\w+)\}\}`)

type (
	object   = map[string]any
	property = dashboard.DynamicConfigValue
)

// about is what every panel has.
type about struct {
	title, description string
	// unit is one of Grafana's, such as reqps.
	unit  string
	width uint32
}

func instant(refID, expr string) *prometheus.DataqueryBuilder {
	return prometheus.NewDataqueryBuilder().RefId(refID).Datasource(datasource).Expr(expr).Instant()
}

func refID(index int) string { return string(rune('A' + index)) }

// figure shows one number, with its legend if it has one.
func figure(a about, expr, legend string) *stat.PanelBuilder {
	mode := common.BigValueTextModeValueAndName
	if legend == "" {
		mode = common.BigValueTextModeValue
	}
	return stat.NewPanelBuilder().Title(a.title).Description(a.description).Unit(a.unit).Span(a.width).Height(4).
		Datasource(datasource).WithTarget(instant("A", expr).LegendFormat(legend)).NoValue(notMeasured).
		ReduceOptions(lastValue()).TextMode(mode).WideLayout(false).Orientation(common.VizOrientationAuto).
		GraphMode(common.BigValueGraphModeNone).ColorMode(common.BigValueColorModeNone)
}

// bars shows a bar for each series, from zero.
func bars(a about, expr, legend string) *bargauge.PanelBuilder {
	return bargauge.NewPanelBuilder().Title(a.title).Description(a.description).Unit(a.unit).Span(a.width).Height(chartHeight).
		Datasource(datasource).WithTarget(instant("A", expr).LegendFormat(legend)).NoValue(notMeasured).Min(0).
		// A lone bar has no name unless one is set.
		DisplayName(legendField.ReplaceAllString(legend, "$${__field.labels.$1}")).
		ReduceOptions(lastValue()).Orientation(common.VizOrientationHorizontal).DisplayMode(common.BarGaugeDisplayModeBasic).
		ColorScheme(dashboard.NewFieldColorBuilder().Mode(dashboard.FieldColorModeIdFixed).FixedColor("blue"))
}

func lastValue() *common.ReduceDataOptionsBuilder {
	return common.NewReduceDataOptionsBuilder().Calcs([]string{"lastNotNull"})
}

// line is one query of a panel over time.
type line struct{ expr, legend string }

func overTime(a about, lines ...line) *timeseries.PanelBuilder {
	built := timeseries.NewPanelBuilder().Title(a.title).Description(a.description).Unit(a.unit).Span(a.width).Height(chartHeight).
		Datasource(datasource).NoValue(notMeasured).Min(0).Legend(legend()).Tooltip(tooltip())
	for i, l := range lines {
		// The step makes $__rate_interval at least 40 s, which holds two of a stock kubelet's readings.
		built.WithTarget(prometheus.NewDataqueryBuilder().RefId(refID(i)).Datasource(datasource).Expr(l.expr).LegendFormat(l.legend).Range().Interval("10s"))
	}
	return built
}

func legend() *common.VizLegendOptionsBuilder {
	return common.NewVizLegendOptionsBuilder().ShowLegend(true).DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom)
}

func tooltip() *common.VizTooltipOptionsBuilder {
	return common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderDescending)
}

// named gives every series of expr one name in a panel against rate.
func named(name, expr string) string { return labelled(expr, "curve", name) }

// namedBy names each series by its labels.
func namedBy(expr string, labels ...string) string {
	return fmt.Sprintf(`label_join(%s, "curve", ", ", "%s")`, expr, strings.Join(labels, `", "`))
}

// againstRate plots curves against their label rate. Each comes from named or namedBy, with one value a rate and name.
// A trend panel takes one frame with an ascending number for x, so the curves are one query, pivoted into columns.
func againstRate(a about, curves ...string) *trend.PanelBuilder {
	const pivoted, x = `rate\curve`, "Offered rate"
	// Without a column for x the panel shows an error in place of its text for no data. So an empty answer is replaced
	// by a point that makes the column, and the transformations then remove that point's row and curve.
	const placeholder = "(placeholder)"
	point := named(placeholder, labelled("vector(0)", "rate", placeholder))
	query := instant("A", firstOf(strings.Join(curves, "\nor "), point)).Format(prometheus.PromQueryFormatTable)
	return trend.NewPanelBuilder().Title(a.title).Description(a.description).Unit(a.unit).Span(a.width).Height(chartHeight).
		Datasource(datasource).WithTarget(query).NoValue(notMeasured).
		WithTransformation(transformation("groupingToMatrix", object{"rowField": "rate", "columnField": "curve", "valueField": "Value", "emptyValue": "null"})).
		WithTransformation(toNumber(pivoted)).WithTransformation(sortBy(pivoted)).
		WithTransformation(transformation("filterByValue", object{
			"type": "exclude", "match": "any", "filters": []object{{"fieldName": pivoted, "config": object{"id": "isNull", "options": object{}}}},
		})).
		WithTransformation(transformation("organize", object{"excludeByName": object{placeholder: true}, "indexByName": object{}, "renameByName": object{}})).
		// With no xField the panel takes the first number field.
		OverrideByName(pivoted, []property{{Id: "displayName", Value: x}, {Id: "unit", Value: "reqps"}, {Id: "custom.scaleDistribution", Value: object{"type": "linear"}}}).
		DrawStyle(common.GraphDrawStyleLine).ShowPoints(common.VisibilityModeAlways).PointSize(7).
		SpanNulls(common.BoolOrFloat64{Bool: new(true)}).Legend(legend()).Tooltip(tooltip())
}

func logarithmic() *common.ScaleDistributionConfigBuilder {
	return common.NewScaleDistributionConfigBuilder().Type(common.ScaleDistributionLog).Log(10)
}

func colour(name string) property {
	return property{Id: "color", Value: object{"mode": "fixed", "fixedColor": name}}
}

func dots(name string, size int) []property {
	return []property{colour(name), {Id: "custom.drawStyle", Value: "points"}, {Id: "custom.pointSize", Value: size}}
}

func dashed(name string) []property {
	return []property{
		colour(name), {Id: "custom.showPoints", Value: "never"}, {Id: "custom.lineStyle", Value: object{"fill": "dash", "dash": []int{10, 10}}},
	}
}

// numericLabels would sort as text, 1000 before 200, unless a table converted them.
var numericLabels = []string{"trial", "rate", "nodes"}

// column is a label, or the value of a query.
type column struct{ title, label, expr, unit string }

func labelColumn(title, label string) column { return column{title: title, label: label} }

func valueColumn(title, unit, expr string) column {
	return column{title: title, unit: unit, expr: expr}
}

// listing is a table. The query rows gives a row a series, and the labels that are shown.
// Each value column is joined to it on the labels that they share.
func listing(a about, rows string, columns ...column) *table.PanelBuilder {
	built := table.NewPanelBuilder().Title(a.title).Description(a.description).Unit("none").Span(a.width).Height(chartHeight).
		Datasource(datasource).WithTarget(instant("A", rows).Format(prometheus.PromQueryFormatTable)).NoValue(notMeasured)
	dashIfEmpty := property{Id: "noValue", Value: "-"}
	// A name such as 12e45 is not a number.
	built.OverrideByFieldType("string", []property{{Id: "unit", Value: "string"}, dashIfEmpty})
	order, titles, queries := object{}, object{}, 1
	for i, c := range columns {
		field := c.label
		if c.expr != "" {
			field = "Value #" + refID(queries)
			built.WithTarget(instant(refID(queries), c.expr).Format(prometheus.PromQueryFormatTable)).
				OverrideByName(c.title, []property{{Id: "unit", Value: c.unit}, dashIfEmpty})
			queries++
		}
		order[field], titles[field] = i, c.title
	}
	built.WithTransformation(transformation("merge", object{}))
	for _, c := range columns {
		if slices.Contains(numericLabels, c.label) {
			built.WithTransformation(toNumber(c.label))
		}
	}
	if first := columns[0].label; first == "trial" {
		built.WithTransformation(sortBy(first))
	}
	return built.WithTransformation(transformation("organize", object{
		"excludeByName": object{"Time": true, "Value": true, "Value #A": true}, "indexByName": order, "renameByName": titles,
	}))
}

func descending(title string) []cog.Builder[common.TableSortByFieldState] {
	return []cog.Builder[common.TableSortByFieldState]{common.NewTableSortByFieldStateBuilder().DisplayName(title).Desc(true)}
}

func transformation(id string, options object) dashboard.DataTransformerConfig {
	return dashboard.DataTransformerConfig{Id: id, Options: options}
}

func toNumber(field string) dashboard.DataTransformerConfig {
	return transformation("convertFieldType", object{"conversions": []object{{"targetField": field, "destinationType": "number"}}})
}

func sortBy(field string) dashboard.DataTransformerConfig {
	return transformation("sortBy", object{"sort": []object{{"field": field}}})
}
