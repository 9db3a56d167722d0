package dashboardquery

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"

	"kneepoint/dashboards"
)

// Dashboard is the part of Grafana's model that tests read.
type Dashboard struct {
	UID, Title, Refresh string
	Tags                []string
	Editable            *bool
	Panels              []Panel
	Links               []struct{ Title, URL string }
	Templating          struct{ List []Variable }
	Annotations         struct{ List []Annotation }
}

// Datasource is a reference to one.
type Datasource struct{ Type, UID string }

// Variable is a template variable.
type Variable struct {
	Type, Name, Label, Query, Regex, AllValue string
	Datasource                                Datasource
	Multi, IncludeAll                         bool
	Refresh, Sort                             int
}

// Annotation has an Expr for Prometheus, or a Target for Grafana.
type Annotation struct {
	Name, Expr string
	Target     struct{ Tags []string }
}

// Panel is a panel or a row.
type Panel struct {
	ID                       int
	Type, Title, Description string
	Datasource               Datasource
	GridPos                  struct{ X, Y, W, H int }
	Targets                  []Target
	FieldConfig              struct{ Defaults struct{ Unit string } }
	// JSON is the whole panel.
	JSON json.RawMessage `json:"-"`
}

// UnmarshalJSON keeps the text as well.
func (p *Panel) UnmarshalJSON(text []byte) error {
	type fields Panel
	p.JSON = slices.Clone(text)
	return json.Unmarshal(text, (*fields)(p))
}

// Target is one query of a panel.
type Target struct {
	RefID, Expr, LegendFormat string
	Instant                   bool
}

// Load returns the committed dashboards that have a tag.
func Load(tag string) ([]Dashboard, error) {
	names, err := fs.Glob(dashboards.Files, "*.json")
	if err != nil {
		return nil, err
	}
	var loaded []Dashboard
	for _, name := range names {
		var d Dashboard
		content, err := dashboards.Files.ReadFile(name)
		if err == nil {
			err = json.Unmarshal(content, &d)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if slices.Contains(d.Tags, tag) {
			loaded = append(loaded, d)
		}
	}
	if len(loaded) == 0 {
		return nil, fmt.Errorf("no dashboard has the tag %s", tag)
	}
	return loaded, nil
}
