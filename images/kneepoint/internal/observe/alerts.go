package observe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/prometheus/common/model"
)

// alerts/run.yaml records these.
const (
	// While an alert fires, this is the time of the oldest sample that it rests on.
	evidenceSeries = "kneepoint:alert_evidence_start:timestamp_seconds"
	watchedSeries  = "kneepoint:run_active"
)

// ErrNotWatched means that no alert could have fired, which is not the same as none firing.
var ErrNotWatched = errors.New("this Prometheus evaluated none of Kneepoint's rules for the run during the trial")

// FiredAlerts names the run's alerts that fired between start and end on the strength of samples taken since start.
// One that is still firing because of an earlier trial, a reset or the warm-up is left out.
func (c Client) FiredAlerts(ctx context.Context, run string, start, end time.Time) ([]string, error) {
	recorded, err := Window{start, end}.Read(ctx, c, fmt.Sprintf(`{__name__=~"%s|%s", run=%q}`, evidenceSeries, watchedSeries, run))
	if err != nil {
		return nil, err
	}
	if len(recorded) == 0 {
		return nil, ErrNotWatched
	}
	inside := func(sample model.SamplePair) bool { return float64(sample.Value) >= UnixSeconds(start) }
	firing := slices.DeleteFunc(recorded.Named(evidenceSeries), func(series *model.SampleStream) bool { return !slices.ContainsFunc(series.Values, inside) })
	return firing.labelValues(model.AlertNameLabel), nil
}
