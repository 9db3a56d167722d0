package params

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"kneepoint/images/kneepoint/internal/plumbing/endpoint"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/units"
)

const (
	maxTracesPerTrial = 10_000
	longestSystemName = 80
)

func (r *reader) monitoring() spec.Monitoring {
	return spec.Monitoring{
		PrometheusURL:    r.server("prometheus-url"),
		PrometheusSecret: read(r, "prometheus-secret", objectName("Secret")),
		PushgatewayURL:   r.server("pushgateway-url"),
		GrafanaURL:       r.server("grafana-url"),
		GrafanaSecret:    read(r, "grafana-secret", objectName("Secret")),
		GrafanaLink:      r.server("grafana-link"),
		JaegerURL:        read(r, "jaeger-url", unless("none", endpoint.Server)),
		JaegerLink:       r.server("jaeger-link"),
		ArgoLink:         r.server("argo-link"),
		TracesPerTrial:   r.count("traces-per-trial", 1, maxTracesPerTrial),
	}
}

func (r *reader) power() spec.Power {
	p := spec.Power{
		Source:    r.values["power"],
		IdleS:     r.seconds("idle-duration", 0),
		IdleWatts: r.quantity("idle-watts", "", "W"),
		PeakWatts: r.quantity("peak-watts", "", "W"),
	}
	switch {
	case (r.values["idle-watts"] == "") != (r.values["peak-watts"] == ""):
		r.report(errors.New("idle-watts: an estimate needs both idle-watts and peak-watts"))
	case p.PeakWatts > 0 && p.PeakWatts <= p.IdleWatts:
		r.report(fmt.Errorf("peak-watts: must be above idle-watts (%g), not %g", p.IdleWatts, p.PeakWatts))
	}
	return p
}

func (r *reader) system() spec.System {
	return spec.System{
		Name:           read(r, "system-name", parseSystemName),
		PricePerHour:   r.quantity("price-per-hour", "$", ""),
		UnitsPerServer: r.quantity("units-per-server", "", "U"),
	}
}

// quantity reads a number above zero, which may carry its usual sign or unit.
func (r *reader) quantity(name, sign, unit string) float64 {
	parse := units.ParseNumber
	if sign != "" {
		parse = units.ParsePrice
	}
	return read(r, name, func(text string) (float64, error) {
		number, given := units.SplitUnit(strings.TrimPrefix(text, sign))
		value, err := parse(number)
		switch {
		case errors.Is(err, units.ErrAmbiguous):
			return 0, err
		case err != nil || (given != "" && !strings.EqualFold(given, unit)):
			return 0, fmt.Errorf("%.40q is not a number like %s2.5%s", text, sign, unit)
		case value <= 0:
			return 0, fmt.Errorf("must be above 0, not %.40s; leave it empty if it is unknown", text)
		}
		return value, nil
	})
}

func parseSystemName(text string) (string, error) {
	if utf8.RuneCountInString(text) > longestSystemName || strings.ContainsFunc(text, unicode.IsControl) {
		return "", fmt.Errorf("must be one line of at most %d characters", longestSystemName)
	}
	return text, nil
}
