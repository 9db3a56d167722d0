package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Without a column for x, a trend panel shows an error in place of its text for no data. So an empty answer is replaced
// by this point, which makes the column.
const placeholder = `label_replace(label_replace(vector(0), "rate", "(placeholder)", "", ""), "curve", "(placeholder)", "", "")`

var (
	legendLabel = regexp.MustCompile(`\{\{(\w+)\}\}`)
	onlyLabels  = regexp.MustCompile(`^\{\{\w+\}\}(, \{\{\w+\}\})*$`)
	// numericLabels would sort as text, 1000 before 200, unless a table converted them.
	numericLabels = []string{"trial", "rate", "nodes"}
)

func (b *builder) panel(p panel) object {
	kind, known := b.fixed.Kinds[p.Kind]
	b.require(known, "%s: there is no kind %q", p.Title, p.Kind)
	b.require((p.Kind == "table") == (len(p.Columns) > 0), "%s: a table needs columns, and no other kind has them", p.Title)
	if len(p.Queries) == 0 {
		b.require(false, "%s has no queries", p.Title)
		return nil
	}
	own, defaults := object{}, given(object{"unit": p.Unit, "noValue": p.Empty})
	switch legend := b.text(p.Queries[0].Legend); {
	case p.Kind == "figure" && legend == "":
		own["options"] = object{"textMode": "value"}
	case p.Kind == "bars":
		// A lone bar has no name unless one is set.
		defaults["displayName"] = legendLabel.ReplaceAllString(legend, "$${__field.labels.$1}")
	case p.Kind == "against-rate":
		p.Queries = []query{b.curves(p.Queries)}
	case p.Kind == "table":
		own, p.Queries = table(p)
	}
	var targets []any
	for i, q := range p.Queries {
		target := merge(kind.Query, object{"refId": refID(i), "expr": b.promQL(q.Expr, b.Pushed)})
		if target["format"] != "table" {
			target["legendFormat"] = b.text(q.Legend)
		}
		targets = append(targets, target)
	}
	return b.styled(p.Styles, b.fixed.Panel, kind.Panel, own, object{
		"title": p.Title, "description": b.text(p.Description), "targets": targets, "fieldConfig": object{"defaults": defaults},
	})
}

func refID(index int) string { return string(rune('A' + index)) }

// curves joins queries into one, with their legends in the label curve. A query with no legend sets that label itself.
func (b *builder) curves(queries []query) query {
	var exprs []string
	for _, q := range queries {
		switch legend := b.text(q.Legend); {
		case onlyLabels.MatchString(legend):
			q.Expr = fmt.Sprintf(`label_join(%s, "curve", ", ", %s)`, q.Expr, legendLabel.ReplaceAllString(legend, `"$1"`))
		case legend != "":
			b.require(!legendLabel.MatchString(legend), "the legend %q must be plain text, or labels with commas between", legend)
			q.Expr = fmt.Sprintf(`label_replace(%s, "curve", %q, "", "")`, q.Expr, legend)
		}
		exprs = append(exprs, q.Expr)
	}
	return query{Expr: strings.Join(exprs, "\nor ") + "\nor on () " + placeholder}
}

// table returns the JSON that arranges a table's columns, and its queries with one more for each column of values.
// Grafana joins those to the rows on the labels that they share.
func table(p panel) (object, []query) {
	var overrides, transformations []any
	transform := func(id string, options object) {
		transformations = append(transformations, object{"id": id, "options": options})
	}
	order, titles, options := object{}, object{}, object{}
	for i, column := range p.Columns {
		field := column.Label
		if column.Expr != "" {
			field = "Value #" + refID(len(p.Queries))
			p.Queries = append(p.Queries, query{Expr: column.Expr})
			overrides = append(overrides, object{
				"matcher":    object{"id": "byName", "options": column.Title},
				"properties": []object{{"id": "unit", "value": column.Unit}, {"id": "noValue", "value": "-"}},
			})
		}
		if slices.Contains(numericLabels, field) {
			transform("convertFieldType", object{"conversions": []object{{"targetField": field, "destinationType": "number"}}})
		}
		order[field], titles[field] = i, column.Title
	}
	if order["trial"] == 0 {
		transform("sortBy", object{"sort": []object{{"field": "trial"}}})
	}
	hidden := object{"Time": true, "Value": true, "Value #A": true}
	transform("organize", object{"excludeByName": hidden, "indexByName": order, "renameByName": titles})
	if p.Ascending != "" {
		transform("sortBy", object{"sort": []object{{"field": p.Ascending}}})
	}
	if p.Descending != "" {
		options["sortBy"] = []object{{"displayName": p.Descending, "desc": true}}
	}
	return object{"transformations": transformations, "options": options, "fieldConfig": object{"overrides": overrides}}, p.Queries
}
