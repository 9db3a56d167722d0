package cluster

import (
	"context"
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"kneepoint/images/kneepoint/internal/nodebench/score"
	"kneepoint/images/kneepoint/internal/record"
)

// SaveScores saves the scores of one test on one node.
func (s Runs) SaveScores(ctx context.Context, run string, scores []score.Score) error {
	content, err := json.Marshal(scores)
	if err != nil {
		return err
	}
	return s.save(ctx, RecordName(run)+".scores-"+score.Key(scores[0].Test, scores[0].Node), scoreLabels(run), content)
}

// Scores returns a run's scores, in order.
func (s Runs) Scores(ctx context.Context, run string) ([]score.Score, error) {
	records, err := load[[]score.Score](ctx, s, scoreLabels(run))
	scores := slices.Concat(records...)
	score.Sort(scores)
	return scores, err
}

func scoreLabels(run string) labels.Set {
	return labels.Set{RecordLabel: "scores", RunLabel: run}
}

// addJobs gives each test a key of the run's record, which reaches its pods as an environment variable.
func addJobs(run record.Result, keys map[string]string) error {
	for _, job := range run.Jobs() {
		encoded, err := json.Marshal(job)
		if err != nil {
			return err
		}
		keys["test-"+job.Test.Name+".json"] = string(encoded)
	}
	return nil
}
