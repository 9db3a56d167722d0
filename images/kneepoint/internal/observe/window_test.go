package observe_test

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/prometheus/common/model"

	"kneepoint/images/kneepoint/internal/observe"
)

func lasting(seconds int64) observe.Window {
	return observe.Window{Start: time.Unix(0, 0), End: time.Unix(seconds, 0)}
}

// samples takes pairs of a second and a value.
func samples(pairs ...float64) []model.SamplePair {
	var all []model.SamplePair
	for i := 0; i < len(pairs); i += 2 {
		all = append(all, model.SamplePair{Timestamp: model.Time(pairs[i] * 1000), Value: model.SampleValue(pairs[i+1])})
	}
	return all
}

func TestStatistics(t *testing.T) {
	rate, mean := observe.Window.Rate, observe.Window.Mean
	for _, c := range []struct {
		name      string
		statistic observe.Statistic
		seconds   int64
		samples   []model.SamplePair
		want      float64
		err       error
	}{
		{"two readings are enough, with no extrapolation", rate, 15, samples(6, 1, 10, 9), 2, nil},
		{"samples outside don't count", rate, 15, samples(-5, 0, 0, 50, 3, 100, 13, 120, 16, 900), 2, nil},
		{"a wrap's interval is left out", rate, 20, samples(1, 700, 4, 1000, 7, 20, 10, 320), 100, nil},
		{"a wrap alone gives nothing", rate, 20, samples(4, 1000, 7, 20), 0, observe.ErrWrapped},
		{"a gap that could hide a wrap is left out", rate, 1000, samples(1, 0, 151, 150, 301, 300, 451, 450, 601, 600, 999, 601), 1, nil},
		{"a counter at rest is zero", rate, 20, samples(4, 7, 9, 7), 0, nil},
		{"one reading", rate, 15, samples(-4, 0, 9, 7), 0, observe.ErrTooShort},
		{"none", rate, 15, nil, 0, observe.ErrNoSamples},
		{"an exporter that died early", rate, 300, samples(5, 0, 60, 1, 140, 2), 0, observe.ErrGaps},
		{"one that lasted over half", rate, 300, samples(5, 0, 60, 55, 160, 155), 1, nil},
		{"a mean is over time, not over samples", mean, 20, samples(1, 100, 2, 100, 3, 100, 11, 200), 140, nil},
		{"NaN is no reading", mean, 20, samples(1, 100, 2, math.NaN(), 3, 100), 100, nil},
		{"a peak needs one reading", observe.Window.Highest, 20, samples(-1, 900, 5, 3), 3, nil},
		{"lowest", observe.Window.Lowest, 20, samples(2, 4, 5, 3, 9, 5, 21, 0), 3, nil},
	} {
		if got, err := c.statistic(lasting(c.seconds), c.samples); !errors.Is(err, c.err) || math.Abs(got-c.want) > 1e-9 {
			t.Errorf("%s: got %v, %v; want %v, %v", c.name, got, err, c.want, c.err)
		}
	}
}

func TestASumCountsEachThingOnceAndNeedsThemAll(t *testing.T) {
	series := observe.Series{
		{Metric: model.Metric{"device": "a", "job": "slow"}, Values: samples(1, 0)},
		{Metric: model.Metric{"device": "a", "job": "fast"}, Values: samples(1, 0, 2, 10)},
		{Metric: model.Metric{"device": "a", "job": "other"}, Values: samples(3, 20, 4, 30)},
		{Metric: model.Metric{"device": "b"}, Values: samples(1, 0, 2, 5)},
	}
	if got, err := lasting(10).Sum(series, observe.By("device"), observe.Window.Rate); err != nil || got != 15 {
		t.Error(got, err)
	}
	series = append(series, &model.SampleStream{Metric: model.Metric{"device": "c"}, Values: samples(1, 0)})
	if got, err := lasting(10).Sum(series, observe.By("device"), observe.Window.Rate); !errors.Is(err, observe.ErrTooShort) {
		t.Error(got, err)
	}
}

func TestAHostIsKnownByNameOrAddress(t *testing.T) {
	host := observe.Host{Name: "node1.lan", Addresses: []string{"10.0.0.1", "fd00::1"}}
	pattern, err := strconv.Unquote(observe.AnyOf([]observe.Host{host}))
	if err != nil {
		t.Fatal(err)
	}
	matches := regexp.MustCompile("^(?:" + pattern + ")$").MatchString
	for value, want := range map[string]bool{
		"node1.lan": true, "node1.lan:9100": true, "10.0.0.1:9100": true, "[fd00::1]:9100": true,
		"node1-lan": false, "10.0.0.11:9100": false, "node1": false, "": false,
	} {
		if host.Is(model.LabelValue(value)) != want || matches(value) != want {
			t.Errorf("%q should give %t", value, want)
		}
	}
}
