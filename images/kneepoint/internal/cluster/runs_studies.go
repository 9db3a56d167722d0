package cluster

import (
	"context"
	"slices"

	"kneepoint/images/kneepoint/internal/record"
)

// Study returns the saved runs of a study with their trials, in the order of its variants. There are none if id is no study's.
func (s Runs) Study(ctx context.Context, id string) ([]record.Result, error) {
	return s.variants(ctx, "", id)
}

// WithPeers returns the runs that a run's workflow measures: the run itself, or the variants of its study.
func (s Runs) WithPeers(ctx context.Context, run record.Result) ([]record.Result, error) {
	if !run.InStudy() {
		return []record.Result{run}, nil
	}
	return s.InLane(0).variants(ctx, run.WorkflowUID, run.Study.ID)
}

func (s Runs) variants(ctx context.Context, workflowUID, study string) (runs []record.Result, err error) {
	listed, _, err := s.List(ctx, workflowUID)
	if err != nil {
		return nil, err
	}
	for _, saved := range listed {
		if run := saved.Common(); run.Study != nil && run.Study.ID == study {
			if err := s.addTrials(ctx, &run); err != nil {
				return nil, err
			}
			runs = append(runs, run)
		}
	}
	place := func(run record.Result) int { return slices.Index(run.Study.Variants, run.Study.Variant) }
	slices.SortFunc(runs, func(a, b record.Result) int { return place(a) - place(b) })
	return runs, nil
}
