package observe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/prometheus/common/model"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
)

// ErrDisagreement means that Prometheus answered, with other trials than those that are saved.
var ErrDisagreement = errors.New("PromQL and the saved trials disagree, so no knee is given")

// Knee computes a run's knee from its series in Prometheus, and fails unless the saved trials give the same one.
func (c Client) Knee(ctx context.Context, run record.Result) (record.Knee, error) {
	answers := map[string]model.Vector{}
	for name, query := range Queries(run.Run, run.Plan.Search) {
		vector, err := c.At(ctx, query, present)
		if err != nil {
			return record.Knee{}, err
		}
		answers[name] = vector
	}

	queried := observations(answers)
	if len(queried) != len(run.Trials) {
		return record.Knee{}, disagreement("Prometheus has %d trials, and %d are saved", len(queried), len(run.Trials))
	}
	var history []knee.Observation
	for i, t := range run.Trials {
		if saved := knee.Observed(t); !sameTrial(queried[i], saved) {
			return record.Knee{}, disagreement("trial %d is %s in Prometheus, and saved as %s", i+1, describe(queried[i]), describe(saved))
		}
		if run.Steers(i) {
			queried[i].Phase, queried[i].Lane = t.Phase, t.Lane
			history = append(history, queried[i])
		}
	}
	estimate, err := knee.Estimate(run.Plan.Search, history)
	if err != nil {
		return estimate, err
	}
	if whole, hasQuery := answers[kneeQuery]; hasQuery && (len(whole) != 1 || float64(whole[0].Value) != estimate.RPS) {
		return record.Knee{}, disagreement("the knee query gives %v, and the trials give %g", whole, estimate.RPS)
	}
	return estimate, nil
}

// observations rebuilds the trials from the queries' answers, up to the first number that is missing.
func observations(answers map[string]model.Vector) []knee.Observation {
	type key struct{ query, trial string }
	samples := map[key]*model.Sample{}
	for query, vector := range answers {
		for _, sample := range vector {
			samples[key{query, string(sample.Metric["trial"])}] = sample
		}
	}

	var trials []knee.Observation
	for {
		number := strconv.Itoa(len(trials) + 1)
		value := func(query string, scale float64) *float64 {
			if sample := samples[key{query, number}]; sample != nil {
				return new(float64(sample.Value) * scale)
			}
			return nil
		}
		valid, duration := samples[key{validQuery, number}], value(durationQuery, 1)
		if valid == nil || duration == nil {
			return trials
		}
		rate, _ := strconv.Atoi(string(valid.Metric["rate"])) // a bad label shows as a disagreement
		observed := knee.Observation{Rate: rate, DurationS: int(*duration), Verdict: record.Invalid}
		if passed := value(passedQuery, 1); valid.Value == 1 && passed != nil {
			observed.Verdict = map[float64]record.Verdict{0: record.Fail, 1: record.Pass}[*passed]
			observed.LatencyMS, observed.AchievedRPS = value(latencyQuery, 1000), value(achievedQuery, 1)
			observed.Lost = value(lostQuery, 1) != nil
		}
		trials = append(trials, observed)
	}
}

func sameTrial(a, b knee.Observation) bool {
	if a.Rate != b.Rate || a.DurationS != b.DurationS || a.Verdict != b.Verdict {
		return false
	}
	return a.Verdict == record.Invalid || (a.Lost == b.Lost && sameFigure(a.LatencyMS, b.LatencyMS) && sameFigure(a.AchievedRPS, b.AchievedRPS))
}

// sameFigure allows for the trip from milliseconds to seconds and back.
func sameFigure(a, b *float64) bool {
	if a == nil || b == nil {
		return a == b
	}
	return math.Abs(*a-*b) <= 1e-12*math.Abs(*b)
}

func describe(t knee.Observation) string {
	text, _ := json.Marshal(t) // plain numbers and strings
	return string(text)
}

func disagreement(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDisagreement, fmt.Sprintf(format, args...))
}
