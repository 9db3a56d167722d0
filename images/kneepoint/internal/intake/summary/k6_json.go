package summary

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// MaxJSONBytes is the size of the largest summary in JSON, which takes far more memory once decoded.
const MaxJSONBytes = 4 << 20

// k6JSON covers handleSummary's data, --summary-export and the machine-readable summary.
type k6JSON struct {
	Metrics   map[string]map[string]any `json:"metrics"`
	RootGroup any                       `json:"root_group"`
	State     struct {
		DurationMS json.Number `json:"testRunDurationMs"`
	} `json:"state"`
	Config struct {
		DurationS json.Number `json:"duration"`
	} `json:"config"`
	Results struct {
		Metrics []map[string]any `json:"metrics"`
		Checks  struct {
			Metrics []map[string]any `json:"metrics"`
			Results any              `json:"results"`
		} `json:"checks"`
	} `json:"results"`
}

func joined(lines []line) string {
	var text strings.Builder
	for _, l := range lines {
		text.WriteString(l.text)
		text.WriteByte('\n')
	}
	return text.String()
}

// findK6JSON looks for an object at the start of each line, as one may sit among other output. It gives them by that line's number.
func findK6JSON(lines []line) map[int]*k6Run {
	if !slices.ContainsFunc(lines, func(l line) bool { return strings.Contains(l.text, `"metrics"`) }) {
		return nil
	}
	text, runs := joined(lines), map[int]*k6Run{}
	// Each false start may read far ahead, so the reading has a budget.
	offset, skipTo, budget := 0, 0, int64(2*MaxBytes)
	for _, l := range lines {
		if strings.HasPrefix(l.text, "{") && offset >= skipTo && budget > 0 {
			rest := &io.LimitedReader{R: strings.NewReader(text[offset:]), N: MaxJSONBytes}
			decoder := json.NewDecoder(rest)
			var summary k6JSON
			if decoder.Decode(&summary) != nil {
				budget -= MaxJSONBytes - rest.N
			} else if r := summary.run(l.number); r.isSummary() {
				runs[l.number] = r
			}
			skipTo = offset + int(decoder.InputOffset())
		}
		offset += len(l.text) + 1
	}
	return runs
}

func (s k6JSON) run(line int) *k6Run {
	r := newK6Run()
	r.line, r.machineReadable = line, s.Results.Metrics != nil
	durationMS, _ := figureOf(s.State.DurationMS)
	durationS, _ := figureOf(s.Config.DurationS)
	r.durationS = max(durationMS/1000, durationS)
	add := func(name string, metric map[string]any) {
		if nested, ok := metric["values"].(map[string]any); ok {
			metric = nested
		}
		name = strings.ToLower(strings.ReplaceAll(name, " ", ""))
		r.metrics[name] = map[string]float64{}
		for key, value := range metric {
			if figure, ok := figureOf(value); ok {
				r.metrics[name][key] = figure
			}
		}
	}
	for name, metric := range s.Metrics {
		add(name, metric)
	}
	for _, metric := range slices.Concat(s.Results.Metrics, s.Results.Checks.Metrics) {
		if name, ok := metric["name"].(string); ok {
			add(name, metric)
		}
	}
	r.checkFails = appendCheckFails(nil, []any{s.RootGroup, s.Results.Checks.Results})
	return r
}

// figureOf also takes a number in quotes, as some tools that pass JSON on write it.
func figureOf(value any) (float64, bool) {
	figure, err := strconv.ParseFloat(fmt.Sprint(value), 64)
	if err != nil || !(figure >= 0 && figure < 1e12) {
		return 0, false
	}
	return figure, true
}

// appendCheckFails walks groups and their checks, which one form keeps in lists and another by name.
func appendCheckFails(fails []float64, node any) []float64 {
	switch node := node.(type) {
	case []any:
		for _, child := range node {
			fails = appendCheckFails(fails, child)
		}
	case map[string]any:
		for key, child := range node {
			if key == "fails" {
				if count, ok := figureOf(child); ok {
					return append(fails, count)
				}
			}
			fails = appendCheckFails(fails, child)
		}
	}
	return fails
}

func whyNotK6JSON(text string, lines []line) string {
	err := json.NewDecoder(io.LimitReader(strings.NewReader(strings.TrimSuffix(text, "\n")), MaxJSONBytes)).Decode(new(struct{}))
	syntax, broken := errors.AsType[*json.SyntaxError](err)
	switch {
	case broken:
		return fmt.Sprintf("the JSON is broken at line %d: %v", lines[strings.Count(text[:max(0, syntax.Offset-1)], "\n")].number, err)
	case err != nil && len(text) > MaxJSONBytes:
		return fmt.Sprintf("the JSON is larger than %d MiB, which is the limit for a k6 summary", MaxJSONBytes>>20)
	case err != nil:
		return "the JSON is cut short"
	default:
		return "the JSON is not a k6 summary: it has no metrics of HTTP requests"
	}
}
