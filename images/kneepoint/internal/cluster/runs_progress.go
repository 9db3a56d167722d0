package cluster

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/progress"
)

// Progress returns how far a run that is going has got. It changes nothing, not even the queue.
func (s Runs) Progress(ctx context.Context, run record.Result) (progress.Progress, error) {
	var place progress.Place
	var err error
	if deployed := len(run.Pods) > 0; !deployed {
		claim := ClaimOf(run)
		err = s.changeQueue(ctx, func(queue []Claim) []Claim {
			place.Queued = slices.ContainsFunc(queue, claim.is)
			for _, earlier := range claim.ahead(queue) {
				place.Behind = append(place.Behind, earlier.Run)
			}
			return queue
		})
	}
	return progress.Of(run, place, time.Now()), err
}

// Reread is Get for a caller that polls. It fetches the trials, which may be megabytes, only if there is a new one.
func (s Runs) Reread(ctx context.Context, earlier record.Result) (record.Result, error) {
	run, err := s.Header(ctx, earlier.Run)
	if err != nil {
		return run, err
	}
	_, err = s.configMaps().Get(ctx, trialName(run.Run, len(earlier.Trials)+1), metav1.GetOptions{})
	if apierrors.IsNotFound(err) && run.Status == record.Running && run.Started.Equal(earlier.Started) && !run.IsNodeBenchmarks() {
		run.Trials = earlier.Trials
		return run, nil
	}
	return s.Get(ctx, run.Run)
}
