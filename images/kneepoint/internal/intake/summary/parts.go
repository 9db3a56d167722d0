package summary

import (
	"encoding/json"
	"errors"
	"fmt"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// MaxParts is the most load pods in a trial that is read from files.
const MaxParts = 256

// ParsePart reads what `kneepoint load --out` writes. It returns nil for any other text.
func ParsePart(text string) (*record.Part, error) {
	var fields struct{ Generator, Due, Replies json.RawMessage }
	if len(text) > MaxJSONBytes || json.Unmarshal([]byte(text), &fields) != nil || fields.Generator == nil || fields.Due == nil || fields.Replies == nil {
		return nil, nil
	}
	var part record.Part
	if err := json.Unmarshal([]byte(text), &part); err != nil {
		return nil, fmt.Errorf("the load pod's part is damaged: %s", clip(err.Error()))
	}
	counts := part.Counts
	if min(counts.Late, counts.Failed, counts.Unanswered, part.Replies) < 0 || max(counts.Late, counts.Failed, counts.Unanswered, counts.Due) > 1e15 ||
		counts.Missed() > counts.Due || part.Spec.Pods > MaxParts {
		return nil, errors.New("the load pod's part is damaged: its counts are impossible")
	}
	return &part, nil
}

// JudgeParts gives the verdict that the workflow would on the parts of one trial, or on a single pod's part by itself.
// Parts record their SLA. One that doesn't is judged at the percentile and error budget of sla.
func JudgeParts(parts []record.Part, sla spec.SLA) (record.Outcome, error) {
	first := parts[0]
	trial, seen := first.Spec, map[int]bool{}
	for _, part := range parts {
		if seen[part.Index] || part.Spec != trial {
			return record.Outcome{}, errors.New("the parts are of more than one trial; name one file, or give each trial a folder")
		}
		seen[part.Index] = true
	}
	if trial == (record.TrialSpec{}) {
		trial = record.TrialSpec{Pods: len(parts), DurationS: first.End.Sub(first.Start).Seconds(), SLA: sla}
		trial.SLA.LatencyMS = limitBehind(first, sla.LatencyMS)
		for _, part := range parts {
			trial.Rate += part.Rate
		}
	}
	if len(parts) > 1 {
		return knee.Judge(trial, parts), nil
	}
	pod, pods := first.Index, max(trial.Pods, first.Index+1)
	first.Index, trial.Rate, trial.Pods = 0, first.Rate, 1
	outcome := knee.Judge(trial, []record.Part{first})
	if pods > 1 {
		outcome.Warnings = append(outcome.Warnings, fmt.Sprintf("this is load pod %d's share of a trial on several; give the folder of all their parts to judge the whole", pod))
	}
	return outcome, nil
}

// limitBehind is a latency limit that gives the part's own count of late requests: wantedMS if that does, or else its slowest timely reply.
func limitBehind(part record.Part, wantedMS float64) float64 {
	latencies, err := knee.DecodeHistogram(part.Histogram)
	if err != nil || latencies.Count() == 0 || latencies.CountAbove(spec.SLA{LatencyMS: wantedMS}.Latency()) == part.Late {
		return wantedMS
	}
	timely := 100 * (1 - float64(part.Late)/float64(latencies.Count()))
	return *latencies.PercentileMS(timely)
}
