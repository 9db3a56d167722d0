package main

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

const gridWidth = 24

var (
	fragmentName = regexp.MustCompile(`<[\w-]+>`)
	pushedSeries = regexp.MustCompile(`pushed:(\w+)(?:\{([^}]*)\})?`)
)

// builder turns a board into Grafana's JSON, and gathers the faults that it finds on the way.
type builder struct {
	board
	fixed     fixedJSON
	fragments map[string]string
	faults    []error
}

func (b *builder) require(holds bool, format string, args ...any) {
	if !holds {
		b.faults = append(b.faults, fmt.Errorf(b.UID+": "+format, args...))
	}
}

func (b *builder) dashboard() object {
	var variables, links, panels []any
	for _, v := range b.Variables {
		variables = append(variables, b.variable(v))
	}
	for _, l := range b.Links {
		if l.URL != "/d/"+b.UID {
			links = append(links, b.styled(l.Styles, b.fixed.Link, object{"title": l.Title, "url": l.URL, "tooltip": l.Tooltip}))
		}
	}
	var x, y, lineHeight int
	place := func(part object, width, height int) {
		panels = append(panels, merge(part, object{"id": len(panels) + 1, "gridPos": object{"x": x, "y": y, "w": width, "h": height}}))
		x, lineHeight = x+width, max(lineHeight, height)
		if x == gridWidth {
			x, y, lineHeight = 0, y+lineHeight, 0
		}
	}
	for _, row := range b.Rows {
		place(merge(b.fixed.Row, object{"title": row.Title}), gridWidth, 1)
		for _, p := range row.Panels {
			place(b.panel(p), p.Width, cmp.Or(p.Height, b.fixed.Kinds[p.Kind].Height))
		}
		b.require(x == 0, "the widths in the row %q must fill each line of %d", row.Title, gridWidth)
	}
	return b.styled(b.Styles, b.fixed.Dashboard, given(object{
		"uid": b.UID, "title": "Kneepoint / " + b.Title, "description": b.Description, "tags": []any{b.Workflow},
		"time": object{"from": b.From}, "templating": object{"list": variables}, "links": links, "panels": panels,
	}))
}

// variable uses query_result, which unlike label_values takes any PromQL.
func (b *builder) variable(v variable) object {
	own := given(object{"name": v.Name, "label": cmp.Or(v.Title, v.Name), "description": v.Description, "regex": v.Regex})
	if v.Label != "" {
		const alphabetical = 1
		v.Expr = "count by (" + v.Label + ") (" + v.Expr + ")"
		own["regex"], own["sort"] = "/"+v.Label+`="([^"]+)"/`, alphabetical
	}
	own["query"] = "query_result(" + b.promQL(v.Expr, cmp.Or(v.Pushed, b.Pushed)) + ")"
	return b.styled(v.Styles, b.fixed.Variable, own)
}

// text replaces each <name> by its fragment.
func (b *builder) text(text string) string {
	return fragmentName.ReplaceAllStringFunc(text, func(name string) string {
		fragment, known := b.fragments[strings.Trim(name, "<>")]
		b.require(known, "there is no fragment %s", name)
		return fragment
	})
}

// promQL replaces the fragments, and then each pushed:NAME{MATCHERS} by the PromQL that reads it.
func (b *builder) promQL(expr, pushed string) string {
	return pushedSeries.ReplaceAllStringFunc(b.text(expr), func(reference string) string {
		parts := pushedSeries.FindStringSubmatch(reference)
		reading := strings.Replace(b.text(pushed), "SERIES", "kneepoint_"+parts[1], 1)
		if matchers := parts[2]; matchers != "" {
			return strings.Replace(reading, "}", ", "+matchers+"}", 1)
		}
		return reading
	})
}

// styled merges the parts, and then the named styles.
func (b *builder) styled(styles []string, parts ...object) object {
	for _, name := range styles {
		b.require(b.fixed.Styles[name] != nil, "there is no style %q", name)
		parts = append(parts, b.fixed.Styles[name])
	}
	return merge(parts...)
}

// merge changes none of the parts. Objects are merged and lists are joined; of other values the last wins.
func merge(parts ...object) object {
	whole := object{}
	for _, part := range parts {
		for key, value := range part {
			switch earlier := whole[key].(type) {
			case object:
				value = merge(earlier, value.(object))
			case []any:
				value = append(slices.Clip(earlier), value.([]any)...)
			}
			whole[key] = value
		}
	}
	return whole
}

// given drops the empty texts and lists, which stand for keys that a file left out.
func given(keys object) object {
	maps.DeleteFunc(keys, func(_ string, value any) bool {
		list, isList := value.([]any)
		return value == "" || isList && len(list) == 0
	})
	return keys
}
