package observe_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/common/model"

	"kneepoint/images/kneepoint/internal/observe"
)

type storedSamples struct {
	observe.Prometheus
	matrix model.Matrix
}

func (s storedSamples) Samples(context.Context, string, time.Time) (model.Matrix, error) {
	return s.matrix, nil
}

func TestOnlyANodeThatAnswersNoScrapeIsUnreachable(t *testing.T) {
	start := time.Unix(1000, 0)
	// A scrape every 5 s, from 10 s before the window.
	up := func(instance model.LabelValue, scrapes string) *model.SampleStream {
		stream := &model.SampleStream{Metric: model.Metric{"instance": instance}}
		for i, answered := range scrapes {
			stream.Values = append(stream.Values, model.SamplePair{Timestamp: model.TimeFromUnix(991 + 5*int64(i)), Value: model.SampleValue(answered - '0')})
		}
		return stream
	}
	prometheus := storedSamples{matrix: model.Matrix{
		up("cut", "111011"), up("10.0.0.1:10250", "111011"),
		up("slow", "111111"), up("slow:10250", "110011"),
		up("broken-exporter", "000000"),
		up("cut-earlier", "101111"),
	}}
	hosts := []observe.Host{{Name: "cut", Addresses: []string{"10.0.0.1"}}, {Name: "slow"}, {Name: "broken-exporter"}, {Name: "cut-earlier"}, {Name: "unscraped"}}
	got, err := observe.Unreachable(t.Context(), prometheus, hosts, observe.Window{Start: start, End: start.Add(20 * time.Second)})
	if err != nil || !slices.Equal(got, []string{"cut"}) {
		t.Error(got, err)
	}
}
