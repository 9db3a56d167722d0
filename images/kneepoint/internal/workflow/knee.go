package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/observe"
	"kneepoint/images/kneepoint/internal/observe/diagnosis"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report"
	"kneepoint/images/kneepoint/internal/report/page"
	"kneepoint/images/kneepoint/internal/report/publish"
)

// Knee computes the knee from Prometheus, or else from the saved trials, and makes it the workflow's output.
func (s Steps) Knee(ctx context.Context, run record.Result) error {
	found, err := knee.Estimate(run.Plan.Search, knee.History(run))
	if err != nil {
		return err
	}
	switch queried, err := s.queryKnee(ctx, run); {
	case err == nil:
		run.Unconfirmed = ""
		found, run.Queries = queried, observe.Queries(run.Run, run.Plan.Search)
	case errors.Is(err, observe.ErrDisagreement) || errors.Is(ctx.Err(), context.Canceled):
		return fmt.Errorf("%w\n%s", err, howToGoOn(run))
	default:
		run.Unconfirmed = err.Error()
		run.Notef(record.NoteUnconfirmed, "The knee is from the saved trials, and PromQL did not confirm it: %v.", err)
	}

	run.Knee = new(run.InOwnUnit(found))
	lane := run.LiveLanes()[0]
	deployed := run.Status == record.Running && len(lane.Pods) > 0 && lane.State != record.Parked
	if run.Status != record.Complete {
		run.Status, run.Finished, run.Interruption = record.Complete, time.Now().UTC(), ""
	}
	run.Note(record.NoteSlowLane, slowLaneNotes(run)...)
	run.Note(record.NoteGeneratorLimit, generatorLimit(run)...)
	run.Diagnosis = cmp.Or(diagnosis.Of(run), &record.Diagnosis{
		Cause: record.CauseUnclear, Sentence: "The bottleneck is unclear: the trials have no CPU figures or traces.",
	})
	if deployed {
		s.countData(ctx, &lane)
		run.Data = lane.Data
	}
	if err := s.Runs.Replace(ctx, run); err != nil {
		return err
	}
	s.publish(ctx, run)
	s.say("%s", report.Table(run))
	if doubt := run.Diagnosis.Doubt; doubt != "" {
		s.say("Note: %s", doubt)
	}
	rateOutput := page.NumberCell('f', -1)
	return s.output(map[string]any{"run": run.Run,
		"knee-rps":   rateOutput(&found.RPS),
		"knee-low":   rateOutput(found.Low),
		"knee-high":  rateOutput(found.High),
		"knee-bound": string(found.Bound),
		"summary":    run.Summary(),
		"diagnosis":  run.Diagnosis.Sentence,
		"dashboard":  publish.RunLink(run),
	})
}

// generatorLimit gives the reason, with its remedy, of the trial that kept a search from going higher.
func generatorLimit(run record.Result) []string {
	for i, t := range slices.Backward(run.Trials) {
		if run.Knee.Bound == record.AtLeast && t.Verdict == record.Invalid && run.Steers(i) && float64(t.Rate) >= run.Knee.RPS {
			return []string{fmt.Sprintf("The generator ran out at %d %ss/s: %s.", t.Rate, run.Plan.Load.Unit(), strings.Join(t.Reasons, "; "))}
		}
	}
	return nil
}

// queryKnee pushes the saved trials again first, as the Pushgateway may have lost them.
func (s Steps) queryKnee(ctx context.Context, run record.Result) (record.Knee, error) {
	prometheus, err := s.prometheus(ctx, run.Plan.Monitoring)
	if err == nil {
		err = s.publishAndAwait(ctx, run)
	}
	if err != nil {
		return record.Knee{}, err
	}
	return prometheus.Knee(ctx, run)
}
