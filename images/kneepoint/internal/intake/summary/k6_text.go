package summary

import (
	"cmp"
	"regexp"
	"strings"
	"time"
)

var (
	k6Metric = regexp.MustCompile(`(?:^| )([a-z_][\w-]*|\{[^{}]*\}) ?\.{2,}: ?(.*)`)
	k6Starts = regexp.MustCompile(`(?:[a-z_][\w-]*|\{[^{}]*\}) ?\.{2,}:`)
	// k6Wrapped is the rest of a metric's line, which a narrow terminal has broken.
	k6Wrapped = regexp.MustCompile(`^(?:avg|min|med|max|p\([\d.]+\))=`)
	// The marks in a check's line, and in an old share's, are often garbled by a Windows shell.
	k6Check  = regexp.MustCompile(`\d% \S+ \S+ \d+ / \S+ (\d{1,12})\b`)
	k6Micros = regexp.MustCompile(`[^\x00-\x3e\x40-\x7f]+s$`)
	// The full summary repeats the metrics for each scenario and group.
	k6Repeats = regexp.MustCompile(`(?:^|[^\x00-\x3e\x40-\x7f] )(?:scenario|group): `)

	k6ArrivalRate = regexp.MustCompile(`(\d{1,9}\.\d\d) iterations/s for (\S+)(?:[^()]*\([^()]*starttime: ([\w.]+))?`)
	k6ClosedLoop  = regexp.MustCompile(`\d+ (?:looping vus|iterations for each of \d+ vus|iterations shared among \d+ vus)|externally controlled execution`)
	// A progress bar ends with the rate of an arrival-rate scenario, and with these for any other.
	k6ClosedLoopBar = regexp.MustCompile(`\] ((?:\d+/)?\d+ vus) \S+(?: \d+/\d+ (?:shared iters|iters, \d+ per vu))?$`)
	k6Progress      = regexp.MustCompile(`complete and (\d{1,12}) interrupted iterations`)
)

// k6Counts are the forms of a counter, of a share (new and old) and of a gauge. Each value has the name that it has in JSON.
var k6Counts = []*regexp.Regexp{
	regexp.MustCompile(`^(?P<count>\d{1,12}) (?P<rate>\d{1,12}(?:\.\d+)?)/s`),
	regexp.MustCompile(`^[\d.]+% (?P<matches>\d{1,12}) out of (?P<total>\d{1,12})(?: |$)`),
	regexp.MustCompile(`^[\d.]+% \S+ (?P<passes>\d{1,12}) \S+ (?P<fails>\d{1,12})(?: |$)`),
	regexp.MustCompile(`^(?P<value>\d{1,12}) min=(?P<min>\d{1,12}) max=(?P<max>\d{1,12})`),
}

// k6Reader gathers the runs in a log.
type k6Reader struct {
	runs []run
	open *k6Run
	// metric is the last one read, and parent the last that wasn't a part of another.
	metric, parent string
	pastTotals     bool
}

func findK6Runs(lines []line) []run {
	reader, objects := k6Reader{open: newK6Run()}, findK6JSON(lines)
	for _, l := range lines {
		if object := objects[l.number]; object != nil {
			// handleSummary can print its data in place of the text.
			if !reader.open.isSummary() {
				object.k6Console = reader.open.k6Console
			}
			reader.finish()
			reader.open = object
			continue
		}
		text := l.plain
		reader.readConsole(text)
		if !strings.Contains(text, "..:") {
			reader.readSummary(l.number, text)
			continue
		}
		for _, piece := range unwrap(text, k6Starts) {
			reader.readSummary(l.number, piece)
		}
	}
	reader.finish()
	return reader.runs
}

func (k *k6Reader) finish() {
	if k.open.isSummary() {
		k.runs = append(k.runs, k.open)
	}
	*k = k6Reader{runs: k.runs, open: newK6Run()}
}

// endSummary is for a line that comes before a summary's metrics, and so belongs to the next run if they have been read.
func (k *k6Reader) endSummary() {
	if k.open.isSummary() {
		k.finish()
	}
}

func (k *k6Reader) readConsole(text string) {
	if strings.Contains(text, "max duration (incl") {
		k.finish()
	}
	if strings.Contains(text, "iterations/s for") {
		k.endSummary()
		for _, match := range k6ArrivalRate.FindAllStringSubmatch(text, 100) {
			length, _ := time.ParseDuration(match[2])
			start, _ := time.ParseDuration(match[3])
			k.open.scenarios = append(k.open.scenarios, k6Scenario{number(match[1]), start.Seconds(), length.Seconds()})
		}
	}
	if containsAny(text, " vus", "externally") {
		if words := k6ClosedLoop.FindString(text); words != "" {
			k.endSummary()
			k.open.closedLoop = words
		} else if match := k6ClosedLoopBar.FindStringSubmatch(text); match != nil {
			k.open.closedLoop = cmp.Or(k.open.closedLoop, match[1])
		}
	}
	if match := k6Progress.FindStringSubmatch(text); match != nil {
		k.open.interrupted = new(number(match[1]))
	}
	if strings.Contains(text, "source=stacktrace") {
		k.open.exceptions++
	}
}

func (k *k6Reader) readSummary(line int, text string) {
	switch {
	case strings.Contains(text, "total results"):
		k.endSummary()
	case k.open.has("http_reqs") && containsAny(text, "scenario: ", "group: ") && k6Repeats.MatchString(text):
		k.pastTotals = true
	}
	if k.pastTotals {
		return
	}
	if strings.Contains(text, "..:") {
		if match := k6Metric.FindStringSubmatch(text); match != nil {
			k.readMetric(line, strings.ReplaceAll(match[1], " ", ""), match[2])
		}
	} else if k.open.has(k.metric) && k6Wrapped.MatchString(text) {
		k.readValues(line, text)
	}
	if strings.Contains(text, " / ") {
		for _, match := range k6Check.FindAllStringSubmatch(text, -1) {
			k.endSummary()
			k.open.checkFails = append(k.open.checkFails, number(match[1]))
		}
	}
}

func (k *k6Reader) readMetric(line int, name, values string) {
	parent := name
	if strings.HasPrefix(name, "{") {
		parent, name = k.parent, k.parent+name
	}
	if k.open.has(name) || name == "checks" || name == "checks_total" {
		k.endSummary()
	}
	k.metric, k.parent = name, parent
	k.open.line = cmp.Or(k.open.line, line)
	k.open.metrics[name] = map[string]float64{}
	k.readValues(line, values)
}

func (k *k6Reader) readValues(line int, text string) {
	decides := strings.HasPrefix(k.metric, "http_req") || strings.HasPrefix(k.metric, "checks") || k.metric == "dropped_iterations" || k.metric == "iteration_duration"
	if !readK6Values(text, k.open.metrics[k.metric]) && decides {
		k.open.unreadable = cmp.Or(k.open.unreadable, line)
	}
}

// readK6Values adds a metric's values by the names that they have in JSON, and reports whether all could be read.
func readK6Values(text string, values map[string]float64) bool {
	for _, form := range k6Counts {
		if match := form.FindStringSubmatch(text); match != nil {
			for i, name := range form.SubexpNames()[1:] {
				values[name] = number(match[i+1])
			}
			return true
		}
	}
	for word := range strings.FieldsSeq(text) {
		name, value, found := strings.Cut(word, "=")
		if !found || name == "count" {
			continue
		}
		took, err := time.ParseDuration(k6Micros.ReplaceAllString(value, "us"))
		if err != nil {
			return false
		}
		// A step of the clock can make a minimum negative.
		values[name] = float64(max(0, took)) / float64(time.Millisecond)
	}
	return len(values) > 0
}
