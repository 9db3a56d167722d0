package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/labels"

	"kneepoint/images/kneepoint/internal/record"
)

// SaveTrial saves a judged trial for good.
func (s Runs) SaveTrial(ctx context.Context, run string, t record.Trial) error {
	return s.save(ctx, trialName(run, t.Number), labels.Set{RecordLabel: "trial", RunLabel: run}, t)
}

// A run's id has no dot, so a trial's name can't be that of another run's record.
func trialName(run string, number int) string {
	return fmt.Sprintf("%s.trial-%d", RecordName(run), number)
}

// addTrials completes a run's header with its trials, and with the stacks of its profiled one.
func (s Runs) addTrials(ctx context.Context, run *record.Result) error {
	trials, err := load[record.Trial](ctx, s, labels.Set{RecordLabel: "trial", RunLabel: run.Run})
	for i := range trials {
		trials[i].Migrate()
	}
	slices.SortFunc(trials, func(a, b record.Trial) int { return a.Number - b.Number })
	run.Trials = trials
	return errors.Join(err, s.addNodeProfiles(ctx, run))
}

// SavePart saves what one load pod saw. Parts live in the run's own namespace, and go with it.
func (s Runs) SavePart(ctx context.Context, trialNumber, part int, content []byte) error {
	return s.save(ctx, fmt.Sprintf("trial-%d-part-%d", trialNumber, part), partLabels(trialNumber), json.RawMessage(content))
}

// Parts returns what a trial's load pods saved.
func (s Runs) Parts(ctx context.Context, trialNumber int) ([]record.Part, error) {
	return load[record.Part](ctx, s, partLabels(trialNumber))
}

func partLabels(trialNumber int) labels.Set {
	return labels.Set{RecordLabel: "part", TrialLabel: strconv.Itoa(trialNumber)}
}
