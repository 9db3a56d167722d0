package workflow

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/record"
)

// A step that loses its pod every time, as when it fills its node's disk, must not be repeated for ever.
const mostFruitlessResumptions = 3

// Reopen follows a failed measurement. The runs go on if they have been torn down since, which means `argo retry`, or if all
// that failed was a pod that the cluster took away. Otherwise Reopen fails too.
func (s Steps) Reopen(ctx context.Context, saved record.Saved) error {
	if nodes, is := saved.(nodebench.Result); is {
		return s.reopenNodes(ctx, nodes)
	}
	return withPeers(method(Steps.reopenSearches))(ctx, s, saved.Common())
}

func (s Steps) reopenSearches(ctx context.Context, runs []record.Result) error {
	byStatus := lo.GroupBy(runs, func(run record.Result) record.Status { return run.Status })
	going, first := byStatus[record.Running], runs[0]
	step, lost := s.Causes.FailedStep(ctx, first.Workflow, first.WorkflowUID)
	reopened := lo.Filter(runs, func(run record.Result, _ int) bool {
		return run.Status == record.Incomplete || run.NoteOf(record.NoteCutShort) != ""
	})
	switch {
	case len(going) > 0 && (!lost || lo.EveryBy(going, resumesInVain)):
		return errors.New(s.whyEnded(ctx, going[0]) + "\n" + howToGoOn(going[0]))
	case len(going) > 0:
		reopened = going
	case len(byStatus[record.Complete]) > 0 && !lost && slices.Contains([]string{"knee", "annotate", "compare"}, step):
		return fmt.Errorf("the step %s failed, but the knee is saved: kneepoint runs get %s", step, cluster.ClaimOf(first).Run)
	case len(reopened) == 0:
		s.say("Run %s has its knee, and needs only its last steps again", cluster.ClaimOf(first).Run)
	}
	for _, run := range reopened {
		lanes, _ := s.lanesToResume(ctx, run)
		if _, err := s.takeOver(ctx, run, func(saved *record.Result) { saved.Lanes = lanes }); err != nil {
			return err
		}
	}
	return nil
}

func resumesInVain(run record.Result) bool {
	return lo.CountBy(run.Resumptions, func(r record.Resumption) bool { return r.BeforeTrial > len(run.Trials) }) >= mostFruitlessResumptions
}

// howToGoOn advises whoever reads of a run's failure.
func howToGoOn(run record.Result) string {
	advice := fmt.Sprintf("go on with `argo retry %s`, or submit with -p resume=%s", run.Workflow, run.Run)
	if run.InStudy() {
		// A study goes on past a failed variant, which may leave Argo nothing to retry.
		advice = fmt.Sprintf("submit %s with -p resume=%s", templateOf(*run.Study), run.Study.ID)
	}
	return fmt.Sprintf("%d trial(s) are saved. Once any fault is mended, %s", len(run.Trials), advice)
}
