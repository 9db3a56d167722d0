// Package dashboardquery opens the committed dashboards as Grafana would, since its server can't run in tests.
// It executes their queries, and has Grafana's own library turn the answers into what each panel shows.
package dashboardquery

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/api"
	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
)

const minStep = 10 * time.Second

var queryResult = regexp.MustCompile(`^query_result\((.+)\)$`)

// Servers are those that are asked. Without a GrafanaURL, annotations that Grafana holds are skipped.
type Servers struct{ PrometheusURL, GrafanaURL, GrafanaToken string }

// Run gives the variables, links, annotations, queries and panels of the dashboards that have a tag.
// A variable that the view doesn't choose takes all its values if it can, and otherwise the first.
func Run(ctx context.Context, servers Servers, tag string, view View) ([]Answer, error) {
	boards, err := Load(tag)
	if err != nil {
		return nil, err
	}
	client, err := api.NewClient(api.Config{Address: servers.PrometheusURL})
	if err != nil {
		return nil, err
	}
	var answers []Answer
	var panels []queriedPanel
	for _, board := range boards {
		s := session{Servers: servers, prometheus: v1.NewAPI(client), view: view, values: view.builtIns(), uid: board.UID}
		s.open(ctx, board)
		answers, panels = append(answers, s.answers...), append(panels, s.panels...)
	}
	shown, err := show(ctx, panels)
	return append(answers, shown...), err
}

// session is one dashboard, open.
type session struct {
	Servers
	prometheus v1.API
	view       View
	values     values
	uid        string
	answers    []Answer
	panels     []queriedPanel
}

func (s *session) open(ctx context.Context, board Dashboard) {
	for _, variable := range board.Templating.List {
		if variable.Type == "query" {
			s.ask("variable "+variable.Name, variable.Query, func(query string) ([]string, error) { return s.resolve(ctx, variable, query) })
		}
	}
	for _, link := range board.Links {
		s.ask("link "+link.Title, link.URL, func(address string) ([]string, error) { return []string{address}, nil })
	}
	for _, a := range board.Annotations.List {
		switch {
		case a.Expr != "":
			s.query(ctx, "annotation "+a.Name, Target{Expr: a.Expr})
		case s.GrafanaURL != "":
			s.ask("annotation "+a.Name, strings.Join(a.Target.Tags, " "), func(tags string) ([]string, error) { return nil, s.findTagged(ctx, tags) })
		}
	}
	for _, panel := range board.Panels {
		if panel.Type != "row" {
			s.queryPanel(ctx, panel)
		}
	}
}

func (s *session) queryPanel(ctx context.Context, panel Panel) {
	queried := queriedPanel{name: s.uid + ": " + panel.Title, Panel: panel.JSON}
	for _, target := range panel.Targets {
		name := fmt.Sprintf("%s [%s]", panel.Title, target.RefID)
		queried.Results = append(queried.Results, s.query(ctx, name, target))
		// A query that joins several curves, or has a fallback, would hide an empty part.
		if preferred, _, _ := strings.Cut(target.Expr, "\nor on () "); strings.Contains(target.Expr, "\nor ") {
			for i, part := range strings.Split(preferred, "\nor ") {
				s.query(ctx, fmt.Sprintf("%s part %d", name, i+1), Target{Expr: part, Instant: target.Instant})
			}
		}
	}
	s.panels = append(s.panels, queried)
}

func (s *session) ask(name, template string, execute func(query string) (shown []string, err error)) {
	answer := Answer{Name: s.uid + ": " + name}
	if answer.Query, answer.Err = s.values.fill(template); answer.Err == nil {
		answer.Shown, answer.Err = execute(answer.Query)
	}
	s.answers = append(s.answers, answer)
}

// query returns an empty result if it fails, and leaves the error in its answer.
func (s *session) query(ctx context.Context, name string, target Target) model.Value {
	var result model.Value = model.Vector{}
	s.ask(name, target.Expr, func(query string) (_ []string, err error) {
		var value model.Value
		if target.Instant {
			value, _, _, err = s.prometheus.Query(ctx, query, s.view.To)
		} else {
			value, _, _, err = s.prometheus.QueryRange(ctx, query, v1.Range{Start: s.view.From, End: s.view.To, Step: s.view.step()})
		}
		if err != nil {
			return nil, err
		}
		if value.String() == "" {
			return nil, ErrNoData
		}
		result = value
		return nil, nil
	})
	return result
}

func (s *session) resolve(ctx context.Context, variable Variable, query string) ([]string, error) {
	// As in Grafana, later queries run with an empty value if this one finds none.
	s.values[variable.Name] = ""
	options, err := s.options(ctx, variable, query)
	if err != nil {
		return nil, err
	}
	if len(options) == 0 {
		return nil, ErrNoData
	}
	if variable.Sort != 0 {
		slices.Sort(options)
	}
	chosen := s.view.Chosen[variable.Name]
	for _, value := range chosen {
		if !slices.Contains(options, value) {
			err = fmt.Errorf("%s is not among %v", value, options)
		}
	}
	if len(chosen) == 0 {
		chosen = options
	}
	s.values.choose(variable, chosen)
	return options, err
}

func (s *session) options(ctx context.Context, variable Variable, query string) (options []string, err error) {
	parts := queryResult.FindStringSubmatch(query)
	pattern, err := regexp.Compile(strings.Trim(variable.Regex, "/"))
	if parts == nil || err != nil || pattern.NumSubexp() != 1 {
		return nil, errors.New("want query_result() with a regex that has one group")
	}
	value, _, _, err := s.prometheus.Query(ctx, parts[1], s.view.To)
	samples, _ := value.(model.Vector)
	for _, sample := range samples {
		var labels []string
		for name, value := range sample.Metric {
			labels = append(labels, string(name)+`="`+string(value)+`"`)
		}
		text := fmt.Sprintf("{%s} %s %d", strings.Join(labels, ","), sample.Value, sample.Timestamp)
		if match := pattern.FindStringSubmatch(text); match != nil {
			options = append(options, match[1])
		}
	}
	return options, err
}

func (s *session) findTagged(ctx context.Context, tags string) error {
	query := url.Values{"tags": strings.Fields(tags), "limit": {"1000"}}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.GrafanaURL+"/api/annotations?"+query.Encode(), nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+s.GrafanaToken)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	var found []struct{ Time, TimeEnd int64 }
	if err := json.NewDecoder(response.Body).Decode(&found); err != nil {
		return fmt.Errorf("%s: %w", response.Status, err)
	}
	for _, mark := range found {
		if mark.Time < s.view.From.UnixMilli() || mark.TimeEnd > s.view.To.UnixMilli() {
			return fmt.Errorf("an annotation from %d to %d is outside the time range", mark.Time, mark.TimeEnd)
		}
	}
	if len(found) == 0 {
		return ErrNoData
	}
	return nil
}
