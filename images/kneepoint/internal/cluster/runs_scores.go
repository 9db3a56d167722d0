package cluster

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"kneepoint/images/kneepoint/internal/nodebench"
)

// SaveScores saves the scores of one test on one node. A step can't delete those of a try that failed, so each
// resumption has names of its own.
func (s Runs) SaveScores(ctx context.Context, run string, scores []nodebench.Score) error {
	name := RecordName(run) + ".scores-" + nodebench.Key(scores[0].Test, scores[0].Node)
	if resumption := scores[0].Resumption; resumption > 0 {
		name += fmt.Sprint("-", resumption)
	}
	return s.save(ctx, name, scoreLabels(run), scores)
}

// Scores returns a run's scores, in order.
func (s Runs) Scores(ctx context.Context, run string) ([]nodebench.Score, error) {
	records, err := load[[]nodebench.Score](ctx, s, scoreLabels(run))
	return nodebench.Standing(slices.Concat(records...)), err
}

func scoreLabels(run string) labels.Set {
	return labels.Set{RecordLabel: "scores", RunLabel: run}
}
