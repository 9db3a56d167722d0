package workflow

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
)

// A step that loses its pod every time, as when it fills its node's disk, must not be repeated for ever.
const mostFruitlessResumptions = 3

// Reopen follows a failed measurement. The run goes on if it has been torn down since, which means `argo retry`, or if all
// that failed was a pod that the cluster took away. Otherwise Reopen fails too.
func (s Steps) Reopen(ctx context.Context, run record.Result) error {
	step, lost := s.Causes.FailedStep(ctx, run.Workflow, run.WorkflowUID)
	switch {
	case run.Status == record.Complete && !lost && (step == "knee" || step == "annotate"):
		return fmt.Errorf("the step %s failed, but the knee is saved: kneepoint runs get %s", step, run.Run)
	case run.Status == record.Complete:
		s.say("Run %s has its knee, and needs only its last steps again", run.Run)
		return nil
	case run.Status != record.Running:
	case !lost || resumptionsSinceLastTrial(run) >= mostFruitlessResumptions:
		return errors.New(s.whyEnded(ctx, run) + "\n" + howToGoOn(run))
	}
	_, err := s.takeOver(ctx, run, func(*record.Result) {})
	return err
}

func resumptionsSinceLastTrial(run record.Result) int {
	return lo.CountBy(run.Resumptions, func(r record.Resumption) bool { return r.BeforeTrial > len(run.Trials) })
}

// howToGoOn advises whoever reads of a run's failure.
func howToGoOn(run record.Result) string {
	advice := fmt.Sprintf("go on with `argo retry %s`, or submit with -p resume=%s", run.Workflow, run.Run)
	if strings.HasPrefix(run.Run, run.Workflow+sizeMark) {
		// A scale-out goes on past a failed size, which leaves Argo nothing to retry.
		advice = "submit benchmark with -p resume=" + run.Run
	}
	return fmt.Sprintf("%d trial(s) are saved. Once any fault is mended, %s", len(run.Trials), advice)
}
