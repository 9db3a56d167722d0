package observe

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/prometheus/common/model"
	"github.com/samber/lo"
)

// Series is a set of series, as a range selector gives them.
type Series []*model.SampleStream

// Read returns the samples of a selector that are inside the window.
func (w Window) Read(ctx context.Context, prometheus Prometheus, selector string) (Series, error) {
	matrix, err := prometheus.Samples(ctx, selector+"["+w.Range()+"]", w.End)
	return Series(matrix), err
}

// Where keeps the series whose label has the value.
func (s Series) Where(label model.LabelName, value string) Series {
	return s.Keep(func(labels model.Metric) bool { return string(labels[label]) == value })
}

// Named keeps the series of one metric.
func (s Series) Named(name string) Series { return s.Where(model.MetricNameLabel, name) }

// Keep keeps the wanted series.
func (s Series) Keep(wanted func(model.Metric) bool) Series {
	return lo.Filter(s, func(series *model.SampleStream, _ int) bool { return wanted(series.Metric) })
}

// labelValues returns the different values of a label, in order.
func (s Series) labelValues(label model.LabelName) (values []string) {
	for _, series := range s {
		values = append(values, string(series.Metric[label]))
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// Identity says which thing a series measures. Series of one identity are copies, from several scrapes or exporters.
type Identity func(model.Metric) string

// By tells things apart by labels.
func By(names ...model.LabelName) Identity {
	return func(labels model.Metric) string {
		identity := ""
		for _, name := range names {
			identity += string(labels[name]) + "\x00"
		}
		return identity
	}
}

// Each gives one figure for each thing, from its copy with the most samples that has one.
// It fails unless there is a thing and each has a figure, as a part must not pass for the whole.
func (w Window) Each(s Series, identity Identity, statistic Statistic) ([]float64, error) {
	if len(s) == 0 {
		return nil, ErrNoSamples
	}
	copies := lo.GroupBy(s, func(series *model.SampleStream) string { return identity(series.Metric) })
	var figures []float64
	for _, thing := range slices.Sorted(maps.Keys(copies)) {
		figure, err := w.best(copies[thing], statistic)
		if err != nil {
			return nil, err
		}
		figures = append(figures, figure)
	}
	return figures, nil
}

// Sum adds up Each.
func (w Window) Sum(s Series, identity Identity, statistic Statistic) (float64, error) {
	figures, err := w.Each(s, identity, statistic)
	return lo.Sum(figures), err
}

func (w Window) best(copies Series, statistic Statistic) (float64, error) {
	slices.SortStableFunc(copies, func(a, b *model.SampleStream) int { return cmp.Compare(len(b.Values), len(a.Values)) })
	var firstErr error
	for _, series := range copies {
		figure, err := statistic(w, series.Values)
		if err == nil {
			return figure, nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return 0, firstErr
}
