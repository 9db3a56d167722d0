package cluster

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"kneepoint/images/kneepoint/internal/nodebench"
)

// SaveScores saves the scores of one test on one node.
func (s Runs) SaveScores(ctx context.Context, run string, scores []nodebench.Score) error {
	return s.save(ctx, RecordName(run)+".scores-"+nodebench.Key(scores[0].Test, scores[0].Node), scoreLabels(run), scores)
}

// Scores returns a run's scores, in order.
func (s Runs) Scores(ctx context.Context, run string) ([]nodebench.Score, error) {
	records, err := load[[]nodebench.Score](ctx, s, scoreLabels(run))
	scores := slices.Concat(records...)
	nodebench.Sort(scores)
	return scores, err
}

func scoreLabels(run string) labels.Set {
	return labels.Set{RecordLabel: "scores", RunLabel: run}
}
