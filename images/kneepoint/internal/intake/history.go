package intake

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
	"kneepoint/images/kneepoint/internal/spec/units"
)

const (
	historyExample = `{"start_rps":5000,"duration_s":300,"trials":[]}`
	// historyBytes leaves 400 bytes for each of HistoryLimit trials.
	historyBytes = 4 << 20
	// mostFields is far more than the settings or a trial have, with whatever a caller keeps beside them.
	mostFields = 200
)

// History is a search that someone else's script drives.
type History struct {
	Config spec.Search
	Trials []knee.Observation
	// Notes name the trials whose verdict was overruled.
	Notes []string
}

var (
	errorField = regexp.MustCompile(`(?i)(^|[^a-z])(err|fail|timeouts|dropped|[45]xx|non.?2xx)`)
	nothing    = regexp.MustCompile(`^(0(\.0*)?|"0?%?"|false|null|\[\s*\]|\{\s*\})$`)
)

// fieldNames gives the JSON field for each workflow parameter whose name differs.
var fieldNames = map[string]string{
	"search": "strategy", "start-rate": "start_rps", "max-rate": "max_rps", "duration": "duration_s",
	"probe-duration": "probe_duration_s", "bracket-trials": "max_trials", "invalid-repeats": "max_invalid",
}

// ParseHistory reads a JSON object with the fields of Config and a list of trials. Numbers may be strings with
// units, such as "5k" or "5m". An unknown setting is an error, since a misspelt cap would otherwise be no cap.
func ParseHistory(text string) (History, error) {
	switch {
	case strings.TrimSpace(text) == "":
		return History{}, fmt.Errorf("the input is empty: want JSON such as %s", historyExample)
	case len(text) > historyBytes:
		return History{}, fmt.Errorf("the history is larger than %d MiB, which is the limit", historyBytes>>20)
	}
	top := object{problems: new(spec.Problems), asked: map[string]bool{}}
	if err := json.Unmarshal([]byte(text), &top.fields); err != nil || len(top.fields) > mostFields {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line := 1 + strings.Count(text[:min(int(syntax.Offset), len(text))], "\n")
			return History{}, fmt.Errorf("line %d is not valid JSON: %w", line, err)
		}
		return History{}, fmt.Errorf("the input must be a JSON object such as %s", historyExample)
	}

	history := History{Config: top.config()}
	entries := top.entries()
	for _, name := range slices.Sorted(maps.Keys(top.fields)) {
		if !top.asked[name] {
			top.problems.Add("unknown field %.40q: the fields are %s", name, strings.Join(slices.Sorted(maps.Keys(top.asked)), ", "))
		}
	}
	if len(*top.problems) == 0 {
		for _, problem := range history.Config.Validate() {
			parameter, cause, _ := strings.Cut(problem.Error(), ": ")
			top.problems.Add("%s: %s", cmp.Or(fieldNames[parameter], strings.ReplaceAll(parameter, "-", "_")), cause)
		}
	}
	var overruled []int
	for i := 0; i < len(entries) && len(*top.problems) == 0; i++ {
		entry := object{fields: entries[i], where: fmt.Sprintf("trial %d: ", i+1), problems: top.problems, asked: map[string]bool{}}
		given := entry.trial(history.Config)
		checked := given.Checked(history.Config.SLA)
		if checked.Verdict != given.Verdict {
			overruled = append(overruled, i+1)
		}
		history.Trials = append(history.Trials, checked)
	}
	if len(overruled) > 0 {
		history.Notes = []string{fmt.Sprintf("%d trial(s) marked pass, first trial %d, count as failures: they were too slow, had too many errors or weren't served.",
			len(overruled), overruled[0])}
	}
	return history, errors.Join(*top.problems...)
}

// object reads the fields of a JSON object, gathering problems as it goes. A null field is an absent one.
type object struct {
	fields   map[string]json.RawMessage
	where    string
	problems *spec.Problems
	asked    map[string]bool
}

func (o object) config() spec.Search {
	config := spec.Search{
		Strategy:          spec.Strategy(o.word("strategy")),
		StartRPS:          o.rate("start_rps", math.Round),
		MaxRPS:            o.rate("max_rps", math.Floor),
		RateStep:          o.count("rate_step"),
		DurationS:         o.seconds("duration_s"),
		MaxInvalid:        spec.DefaultMaxInvalid,
		ProbeDurationS:    o.seconds("probe_duration_s"),
		DecidingTrials:    o.count("deciding_trials"),
		MaxTrials:         o.count("max_trials"),
		Rates:             o.rates("rates"),
		Repeats:           o.count("repeats"),
		Aggregate:         spec.Aggregate(o.word("aggregate")),
		Rule:              spec.Rule(o.word("rule")),
		StopAfterFailures: o.count("stop_after_failures"),
	}
	if o.has("max_invalid") {
		config.MaxInvalid = o.count("max_invalid")
	}
	o.decode("sla", &config.SLA, `an object such as {"latency_ms":2000}`)
	if p, budget := config.SLA.Percentile, config.SLA.ErrorBudget; (p != 0 && (p <= 1 || p > 100)) || budget < 0 || budget >= 1 {
		o.problems.Add("sla: percentile is out of 100, such as 99, and error_budget is a share, such as 0.001")
	}
	o.require("duration_s")
	if config.Strategy != spec.Sweep {
		o.require("start_rps")
	}
	return config
}

func (o object) trial(config spec.Search) knee.Observation {
	o.require("rate", "duration_s", "verdict")
	t := knee.Observation{
		Rate:      o.rate("rate", math.Round),
		DurationS: o.seconds("duration_s"),
		Verdict:   record.Verdict(o.word("verdict")),
		Phase:     record.Phase(o.word("phase")),
	}
	t.LatencyMS = o.figure("latency_ms", units.Notation.Number)
	t.AchievedRPS = o.figure("achieved_rps", units.Notation.Throughput)
	o.decode("lost", &t.Lost, "true or false")
	t.Lost = t.Lost || knee.TooManyLost(o.lostShare(t), config.SLA)
	if config.Strategy == spec.Sweep && config.SLA.LatencyMS > 0 && t.Verdict == record.Pass {
		o.require("latency_ms")
	}
	for _, name := range slices.Sorted(maps.Keys(o.fields)) {
		if t.Verdict == record.Pass && !o.asked[name] && errorField.MatchString(name) && !nothing.Match(o.fields[name]) {
			o.problems.Add("%s%.40q looks like errors, but isn't understood: give errors as a count or error_rate as a share, or leave it out", o.where, name)
		}
	}
	return t
}

// lostShare is the share of a trial's requests that its optional fields call failed or unanswered.
func (o object) lostShare(t knee.Observation) float64 {
	count := float64(max(o.count("errors"), o.count("failed"))) + float64(o.count("unanswered"))
	share := count / max(1, float64(t.Rate)*float64(t.DurationS))
	if o.has("error_rate") {
		given := 1.0 // A program writes all of them as 1, which ParseShare would take for a mistyped 1%.
		if text, _ := o.scalar("error_rate"); text != "1" && text != "1.0" {
			var err error
			given, err = units.ParseShare(text)
			o.check("error_rate", err)
		}
		share = max(share, given)
	}
	return share
}

// entries decodes the trials one by one, so that too many are refused before they take memory.
func (o object) entries() (entries []map[string]json.RawMessage) {
	if !o.has("trials") {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(o.fields["trials"]))
	opening, err := decoder.Token()
	for err == nil && opening == json.Delim('[') && decoder.More() && len(entries) <= spec.HistoryLimit {
		entries = append(entries, nil)
		err = decoder.Decode(&entries[len(entries)-1])
	}
	if err != nil || opening != json.Delim('[') {
		o.problems.Add("trials must be a list of objects")
	}
	o.check("trials", record.CheckHistory(len(entries)))
	return entries
}

func (o object) figure(name string, parse func(units.Notation, string) (float64, error)) *float64 {
	if !o.has(name) {
		return nil
	}
	text, notation := o.scalar(name)
	value, err := parse(notation, text)
	o.check(name, err)
	return &value
}

func (o object) has(name string) bool {
	o.asked[name] = true
	return o.fields[name] != nil && string(o.fields[name]) != "null"
}

func (o object) require(names ...string) {
	for _, name := range names {
		if !o.has(name) {
			o.problems.Add("%s%s is missing", o.where, name)
		}
	}
}

func (o object) decode(name string, into any, want string) {
	if o.has(name) && json.Unmarshal(o.fields[name], into) != nil {
		o.problems.Add("%s%s must be %s", o.where, name, want)
	}
}

func (o object) check(name string, err error) {
	if err != nil {
		o.problems.Add("%s%s: %w", o.where, name, err)
	}
}

func (o object) word(name string) string {
	var word string
	o.decode(name, &word, "a string")
	return strings.ToLower(strings.TrimSpace(word))
}

// scalar returns a field as text, with the notation of any number in it.
func (o object) scalar(name string) (string, units.Notation) {
	var text string
	if json.Unmarshal(o.fields[name], &text) == nil {
		return text, units.Either
	}
	return string(o.fields[name]), units.DecimalPoint
}

func (o object) count(name string) int {
	if !o.has(name) {
		return 0
	}
	text, notation := o.scalar(name)
	count, err := notation.Count(text)
	o.check(name, err)
	return count
}

func (o object) rate(name string, round func(float64) float64) int {
	if !o.has(name) {
		return 0
	}
	text, notation := o.scalar(name)
	if rate, err := notation.Rate(text); err == nil {
		return rate
	}
	rate, err := notation.Throughput(text)
	if err == nil && (rate > spec.RateLimit || (rate > 0 && rate < 1)) {
		err = fmt.Errorf("%s is not from 1 to %d", text, spec.RateLimit)
	}
	o.check(name, err)
	return int(round(min(rate, spec.RateLimit)))
}

func (o object) seconds(name string) int {
	if !o.has(name) {
		return 0
	}
	text, notation := o.scalar(name)
	seconds, err := notation.Number(text)
	if _, unit := units.SplitUnit(text); unit != "" && notation == units.Either {
		var duration time.Duration
		duration, err = units.ParseDuration(text)
		seconds = duration.Seconds()
	}
	if err == nil && (seconds < 1 || seconds > spec.DurationLimitS) {
		err = fmt.Errorf("%s is not from 1 to %d seconds", text, spec.DurationLimitS)
	}
	o.check(name, err)
	return int(math.Round(min(seconds, spec.DurationLimitS)))
}

func (o object) rates(name string) []int {
	var rates []int
	if text, notation := o.scalar(name); o.has(name) && notation == units.Either {
		var err error
		rates, err = params.ParseRates(text)
		o.check(name, err)
		return rates
	}
	o.decode(name, &rates, `a list of whole numbers, or a string such as "5000..18000/500"`)
	return rates
}
