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
func (s Runs) Progress(ctx context.Context, saved record.Saved) (progress.Progress, error) {
	run := saved.Common()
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
	return progress.Of(saved, place, time.Now()), err
}

// Reread is Load for a caller that polls. It fetches the trials, which may be megabytes, only if there is a new one.
func (s Runs) Reread(ctx context.Context, earlier record.Result) (record.Saved, error) {
	saved, err := s.Header(ctx, earlier.Run)
	if err != nil {
		return nil, err
	}
	_, err = s.configMaps().Get(ctx, trialName(earlier.Run, len(earlier.Trials)+1), metav1.GetOptions{})
	if run, is := saved.(record.Result); is && apierrors.IsNotFound(err) && run.Status == record.Running && run.Started.Equal(earlier.Started) {
		run.Trials = earlier.Trials
		return run, nil
	}
	return s.Load(ctx, earlier.Run)
}
