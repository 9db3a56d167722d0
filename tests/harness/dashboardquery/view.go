package dashboardquery

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// View is what a dashboard's address decides: the time range, and the chosen variables.
type View struct {
	From, To time.Time
	Chosen   map[string][]string
}

// ParseLink reads the view from a dashboard's address, whose times are epoch milliseconds or now.
func ParseLink(link string) (View, error) {
	address, err := url.Parse(strings.TrimSpace(link))
	if err != nil {
		return View{}, err
	}
	view := View{Chosen: map[string][]string{}}
	for name, values := range address.Query() {
		if variable, isVariable := strings.CutPrefix(name, "var-"); isVariable {
			view.Chosen[variable] = values
		}
	}
	for name, moment := range map[string]*time.Time{"from": &view.From, "to": &view.To} {
		text := address.Query().Get(name)
		if *moment = time.Now(); text == "now" {
			continue
		}
		millis, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return View{}, fmt.Errorf("the link's %s is %q, not epoch milliseconds or now", name, text)
		}
		*moment = time.UnixMilli(millis)
	}
	return view, nil
}

// step is that of a panel 1,000 points wide with the dashboards' minimum interval.
func (v View) step() time.Duration { return max(minStep, (v.To.Sub(v.From) / 1000).Round(time.Second)) }

// values holds each variable's text as Grafana puts it into PromQL.
type values map[string]string

var reference = regexp.MustCompile(`\$([a-z_]\w*)|\$\{(\w+)(?::\w+)?\}`)

func (v View) builtIns() values {
	seconds := func(d time.Duration) string { return fmt.Sprintf("%.0fs", d.Seconds()) }
	from, to := fmt.Sprint(v.From.UnixMilli()), fmt.Sprint(v.To.UnixMilli())
	return values{
		"__range": seconds(v.To.Sub(v.From)), "__rate_interval": seconds(max(4*minStep, v.step()+minStep)),
		"__from": from, "__to": to, "__url_time_range": "from=" + from + "&to=" + to,
		// Only links use it, as ${datasource:queryparam}.
		"datasource": "var-datasource=prometheus",
	}
}

func (v values) choose(variable Variable, chosen []string) {
	if !variable.Multi && !variable.IncludeAll {
		v[variable.Name] = chosen[0]
		return
	}
	escaped := make([]string, len(chosen))
	for i, value := range chosen {
		escaped[i] = strings.ReplaceAll(regexp.QuoteMeta(value), `\`, `\\`)
	}
	v[variable.Name] = "(" + strings.Join(escaped, "|") + ")"
}

func (v values) fill(text string) (filled string, err error) {
	filled = reference.ReplaceAllStringFunc(text, func(found string) string {
		parts := reference.FindStringSubmatch(found)
		value, known := v[cmp.Or(parts[1], parts[2])]
		if !known {
			err = fmt.Errorf("the variable %s has no value", found)
		}
		return value
	})
	return filled, err
}
