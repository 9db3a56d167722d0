package intake

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
	"kneepoint/images/kneepoint/internal/spec/units"
)

const (
	historyExample = `{"start_rps":5000,"duration_s":300,"trials":[]}`
	// MaxHistoryBytes leaves 400 bytes for each of spec.HistoryLimit trials.
	MaxHistoryBytes = 4 << 20
)

var historyValues = json.WithUnmarshalers(json.JoinUnmarshalers(
	json.UnmarshalFromFunc(unmarshalNumber[int]),
	json.UnmarshalFromFunc(unmarshalNumber[float64]),
	json.UnmarshalFunc(unmarshalWord[spec.Strategy]),
	json.UnmarshalFunc(unmarshalWord[spec.Aggregate]),
	json.UnmarshalFunc(unmarshalWord[spec.Rule]),
	json.UnmarshalFunc(unmarshalWord[record.Verdict]),
	json.UnmarshalFunc(unmarshalWord[record.Phase]),
	json.UnmarshalFunc(unmarshalRates),
	// A limit in another letter case must not be passed over as unknown.
	json.UnmarshalFunc(func(raw []byte, sla *spec.SLA) error {
		*sla = spec.SLA{} // As with any field that is given twice, the last one counts.
		if json.Unmarshal(raw, sla, json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true)) != nil {
			return errors.New(`must be an object such as {"latency_ms":2000}`)
		}
		return nil
	}),
))

// decodeHistory says where bad JSON is, by its line or else by its trial and field.
func decodeHistory(text string, file *historyFile) error {
	switch {
	case strings.TrimSpace(text) == "":
		return fmt.Errorf("the input is empty: want JSON such as %s", historyExample)
	case len(text) > MaxHistoryBytes:
		return fmt.Errorf("the history is larger than %d MiB, which is the limit", MaxHistoryBytes>>20)
	}
	if err := new(record.Size).Add([]byte(text)); err != nil {
		return err
	}
	err := json.Unmarshal([]byte(text), file, historyValues, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("line %d is not valid JSON: %w", 1+strings.Count(text[:syntax.ByteOffset], "\n"), syntax.Err)
	}
	bad, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	// Only a bool has no function of ours to give a cause.
	path, cause := slices.Collect(bad.JSONPointer.Tokens()), cmp.Or(bad.Err, errors.New("must be true or false"))
	switch {
	case len(path) == 0:
		return fmt.Errorf("the input must be a JSON object such as %s", historyExample)
	case path[0] != "trials":
		return fmt.Errorf("%s: %w", path[0], cause)
	case len(path) < 3:
		return errors.New("trials must be a list of objects")
	}
	index, _ := strconv.Atoi(path[1]) // It is a place in a list.
	return fmt.Errorf("trial %d: %s: %w", index+1, path[2], cause)
}

func unmarshalWord[T ~string](raw []byte, field *T) error {
	var word string
	if json.Unmarshal(raw, &word) != nil {
		return errors.New("must be a string")
	}
	*field = T(strings.ToLower(strings.TrimSpace(word)))
	return nil
}

// unmarshalNumber takes a JSON number, or a string as people type it. A null field is an absent one.
func unmarshalNumber[T int | float64](decoder *jsontext.Decoder, field *T) error {
	raw, err := decoder.ReadValue()
	if err != nil || raw.Kind() == 'n' {
		return err
	}
	text, notation := "", units.Either
	if json.Unmarshal(raw, &text) != nil {
		text, notation = string(raw), units.DecimalPoint
	}
	value, err := parseField(decoder.StackPointer().LastToken(), notation, text)
	*field = T(value)
	return err
}

func parseField(name string, notation units.Notation, text string) (float64, error) {
	switch name {
	case "rate", "start_rps":
		return parseRate(notation, text, math.Round)
	case "max_rps":
		return parseRate(notation, text, math.Floor)
	case "duration_s", "probe_duration_s":
		return parseSeconds(notation, text)
	case "latency_ms":
		return notation.Number(text)
	case "achieved_rps":
		return notation.Throughput(text)
	case "precision":
		return units.ParseShare(text)
	case "error_rate":
		// A program writes 1 if every request failed, which ParseShare would take for a mistyped 1%.
		if text == "1" || text == "1.0" {
			return 1, nil
		}
		return units.ParseShare(text)
	}
	count, err := notation.Count(text)
	return float64(count), err
}

func parseRate(notation units.Notation, text string, round func(float64) float64) (float64, error) {
	if rate, err := notation.Rate(text); err == nil {
		return float64(rate), nil
	}
	rate, err := notation.Throughput(text)
	if err == nil && (rate > spec.RateLimit || (rate > 0 && rate < 1)) {
		return 0, fmt.Errorf("%s is not from 1 to %d", text, spec.RateLimit)
	}
	return round(rate), err
}

func parseSeconds(notation units.Notation, text string) (float64, error) {
	length, err := notation.Number(text)
	if _, unit := units.SplitUnit(text); unit != "" && notation == units.Either {
		var duration time.Duration
		duration, err = units.ParseDuration(text)
		length = duration.Seconds()
	}
	if err == nil && (length < 1 || length > spec.DurationLimitS) {
		return 0, fmt.Errorf("%s is not from 1 to %d seconds", text, spec.DurationLimitS)
	}
	return math.Round(length), err
}

func unmarshalRates(raw []byte, rates *[]int) (err error) {
	var text string
	switch {
	case json.Unmarshal(raw, rates) == nil:
	case json.Unmarshal(raw, &text) == nil:
		*rates, err = params.ParseRates(text)
	default:
		err = errors.New(`must be a list of whole numbers, or a string such as "5000..18000/500"`)
	}
	return err
}
