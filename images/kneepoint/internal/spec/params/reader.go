package params

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"kneepoint/images/kneepoint/internal/plumbing/endpoint"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/units"
)

// reader reads typed values from parameters' text, and gathers the problems.
type reader struct {
	values   map[string]string
	problems Problems
	// own is what the folder that app names holds, if it has been read.
	own *spec.Own
}

func newReader(parameters []Parameter, given map[string]string) *reader {
	values, problems := complete(parameters, given)
	return &reader{values: values, problems: problems}
}

func (r *reader) report(problems ...error) {
	for _, problem := range problems {
		if !slices.ContainsFunc(r.problems, func(known error) bool { return known.Error() == problem.Error() }) {
			r.problems = append(r.problems, problem)
		}
	}
}

// read parses one parameter. An empty one, which only an empty default allows, is the zero value.
// An unreadable one is reported and read as its default, so that it causes no further problems.
func read[T any](r *reader, name string, parse func(string) (T, error)) (value T) {
	if r.values[name] == "" {
		return value
	}
	parsed, err := parse(r.values[name])
	if err == nil {
		return parsed
	}
	r.report(fmt.Errorf("%s: %w", name, err))
	if fallback, err := parse(Defaults()[name]); err == nil {
		return fallback
	}
	return value
}

func (r *reader) flag(name string) bool { return r.values[name] == "true" }

func (r *reader) count(name string, least, most int) int {
	return read(r, name, within(units.ParseCount, least, most))
}

func (r *reader) rate(name string) int {
	return read(r, name, within(units.ParseRate, 1, spec.MaxRate))
}

func (r *reader) seconds(name string, least time.Duration) int {
	return read(r, name, func(text string) (int, error) {
		duration, err := within(units.ParseDuration, least, spec.MaxTime)(text)
		if err == nil && duration%time.Second != 0 {
			err = fmt.Errorf("%s is not a whole number of seconds", duration)
		}
		return int(duration / time.Second), err
	})
}

// parseLongDuration suggests minutes and hours for a bare number.
func parseLongDuration(text string) (time.Duration, error) {
	if _, err := units.ParseNumber(text); err == nil {
		return 0, fmt.Errorf("%.40q has no unit: write %[1]sm or %[1]sh", text)
	}
	return units.ParseDuration(text)
}

func (r *reader) selector(name string) string {
	return read(r, name, func(text string) (string, error) {
		if _, err := labels.Parse(text); err != nil {
			return "", fmt.Errorf("%q is not a label selector like key=value: %w", text, err)
		}
		return text, nil
	})
}

func within[T int | time.Duration](parse func(string) (T, error), least, most T) func(string) (T, error) {
	return func(text string) (T, error) {
		value, err := parse(text)
		if err == nil && (value < least || value > most) {
			err = fmt.Errorf("must be from %v to %v, not %v", least, most, value)
		}
		return value, err
	}
}

func (r *reader) server(name string) string { return read(r, name, endpoint.Server) }

// parseGraph never repeats the text, which may hold a password.
func parseGraph(text string) (string, error) {
	if name, isConfigMap := strings.CutPrefix(text, spec.ConfigMapPrefix); isConfigMap {
		_, err := objectName("ConfigMap")(name)
		return text, err
	}
	if _, err := endpoint.Download(text); err != nil && text != spec.SyntheticGraph {
		return "", fmt.Errorf("must be %s, %sNAME or a URL, and %w", spec.SyntheticGraph, spec.ConfigMapPrefix, err)
	}
	return text, nil
}

func objectName(kind string) func(string) (string, error) {
	return func(text string) (string, error) {
		if len(validation.IsDNS1123Subdomain(text)) > 0 {
			return "", fmt.Errorf("must be the name of a %s in the workflow's namespace", kind)
		}
		return text, nil
	}
}

// checked reads text that check accepts.
func (r *reader) checked(name string, check func(string) error) string {
	return read(r, name, func(text string) (string, error) { return text, check(text) })
}

func (r *reader) image(name string) string {
	return r.checked(name, func(text string) error { _, err := parseImage(text); return err })
}

// unless reads one word as the zero value.
func unless[T any](word string, parse func(string) (T, error)) func(string) (T, error) {
	return func(text string) (zero T, err error) {
		if strings.EqualFold(text, word) {
			return zero, nil
		}
		value, err := parse(text)
		if err != nil {
			err = fmt.Errorf("%w; it may also be %s", err, word)
		}
		return value, err
	}
}
