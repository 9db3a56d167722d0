package intake

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// History is a search that someone else's script drives.
type History struct {
	Config spec.Search
	Trials []knee.Observation
	// Notes name the trials whose verdict was overruled.
	Notes []string
}

// historyFile is the input of `search next`.
type historyFile struct {
	spec.Search
	Trials  []historyTrial            `json:"trials"`
	Unknown map[string]jsontext.Value `json:",unknown"`
}

type historyTrial struct {
	knee.Observation
	Errors     int                       `json:"errors"`
	Failed     int                       `json:"failed"`
	Unanswered int                       `json:"unanswered"`
	ErrorRate  float64                   `json:"error_rate"`
	Unknown    map[string]jsontext.Value `json:",unknown"`
}

var (
	errorField = regexp.MustCompile(`(?i)(^|[^a-z])(err|fail|timeouts|dropped|[45]xx|non.?2xx)`)
	zeroValue  = regexp.MustCompile(`^(0(\.0*)?|"0?%?"|false|null|\[\s*\]|\{\s*\})$`)
)

// fieldNames gives the JSON field for each workflow parameter whose name differs.
var fieldNames = map[string]string{
	"search": "strategy", "start-rate": "start_rps", "max-rate": "max_rps", "duration": "duration_s",
	"probe-duration": "probe_duration_s", "bracket-trials": "max_trials", "invalid-repeats": "max_invalid",
}

// ParseHistory reads a search's settings and trials from JSON. Numbers may be strings with units, such as "5k" or "5m".
func ParseHistory(text string) (History, error) {
	file := historyFile{Search: spec.Search{MaxInvalid: spec.DefaultMaxInvalid}}
	if err := decodeHistory(text, &file); err != nil {
		return History{}, err
	}
	if err := errors.Join(file.problems()...); err != nil {
		return History{}, err
	}
	history := History{Config: file.Search}
	var overruled []int
	for i, entry := range file.Trials {
		given, err := entry.observation(file.Search)
		if err != nil {
			return History{}, fmt.Errorf("trial %d: %w", i+1, err)
		}
		checked := given.Checked(file.SLA)
		if checked.Verdict != given.Verdict {
			overruled = append(overruled, i+1)
		}
		history.Trials = append(history.Trials, checked)
	}
	if len(overruled) > 0 {
		history.Notes = []string{fmt.Sprintf("%d trial(s) marked pass, first trial %d, count as failures: they were too slow, had too many errors or weren't served.",
			len(overruled), overruled[0])}
	}
	return history, nil
}

func (f historyFile) problems() (problems []error) {
	if p, budget := f.SLA.Percentile, f.SLA.ErrorBudget; (p != 0 && (p <= 1 || p > 100)) || budget < 0 || budget >= 1 {
		problems = append(problems, errors.New("sla: percentile is out of 100, such as 99, and error_budget is a share, such as 0.001"))
	}
	if f.DurationS == 0 {
		problems = append(problems, errors.New("duration_s is missing"))
	}
	if f.StartRPS == 0 && f.Strategy != spec.Sweep {
		problems = append(problems, errors.New("start_rps is missing or zero"))
	}
	// An unknown setting is an error, since a misspelt cap would otherwise be no cap.
	for _, name := range slices.Sorted(maps.Keys(f.Unknown)) {
		problems = append(problems, fmt.Errorf("unknown field %.40q: the fields are %s", name, historyFields()))
	}
	if len(problems) > 0 {
		return problems
	}
	problems = f.Validate()
	for _, problem := range problems {
		if bad, ok := errors.AsType[*spec.ParameterError](problem); ok {
			bad.Name = cmp.Or(fieldNames[bad.Name], strings.ReplaceAll(bad.Name, "-", "_"))
		}
	}
	return problems
}

func historyFields() string {
	names := []string{"trials"}
	for field := range reflect.TypeFor[spec.Search]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names = append(names, name)
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}

func (t historyTrial) observation(search spec.Search) (given knee.Observation, err error) {
	switch {
	case t.Rate == 0:
		return given, errors.New("rate is missing or zero")
	case t.DurationS == 0:
		return given, errors.New("duration_s is missing")
	case t.Verdict == "":
		return given, errors.New("verdict is missing")
	case t.LatencyMS == nil && t.Verdict == record.Pass && search.Strategy == spec.Sweep && search.SLA.LatencyMS > 0:
		return given, errors.New("latency_ms is missing")
	}
	for _, name := range slices.Sorted(maps.Keys(t.Unknown)) {
		if t.Verdict == record.Pass && errorField.MatchString(name) && !zeroValue.Match(t.Unknown[name]) {
			return given, fmt.Errorf("%.40q looks like errors, but isn't understood: give errors as a count or error_rate as a share, or leave it out", name)
		}
	}
	lost := float64(max(t.Errors, t.Failed)) + float64(t.Unanswered)
	lostShare := max(lost/(float64(t.Rate)*float64(t.DurationS)), t.ErrorRate)
	t.Lost = t.Lost || knee.TooManyLost(lostShare, search.SLA)
	return t.Observation, nil
}
