package knee

import (
	"fmt"
	"math"
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// addRequests returns the sum of two lists of request types, by name.
func addRequests(first, second []record.RequestFigures) (sum []record.RequestFigures, err error) {
	sum = slices.Clone(first)
	for _, request := range second {
		i := slices.IndexFunc(sum, func(known record.RequestFigures) bool { return known.Name == request.Name })
		if i < 0 {
			sum = append(sum, request)
			continue
		}
		sum[i].Due, sum[i].Late, sum[i].Lost = sum[i].Due+request.Due, sum[i].Late+request.Late, sum[i].Lost+request.Lost
		if sum[i].Histogram, err = mergeEncoded(sum[i].Histogram, request.Histogram); err != nil {
			return nil, err
		}
	}
	return sum, nil
}

// describeRequests fills in each type's percentiles from its histogram.
func describeRequests(o *record.Outcome) error {
	o.Requests = slices.Clone(o.Requests)
	for i := range o.Requests {
		request := &o.Requests[i]
		latencies, err := DecodeHistogram(request.Histogram)
		if err != nil {
			return err
		}
		request.P50MS, request.P99MS, request.MaxMS = latencies.PercentileMS(50), latencies.PercentileMS(99), latencies.PercentileMS(100)
		request.SLAPercentileMS = latencies.PercentileMS(o.Spec.SLA.Percentile)
	}
	return nil
}

func ownSLAReason(request record.RequestFigures, sla spec.SLA) string {
	sla.LatencyMS = request.LatencyMS
	return fmt.Sprintf("%s of the %d requests of %s missed their own SLA (%d late, %d lost); %s allows %d",
		percent(request.Missed(), request.Due), request.Due, request.Name, request.Late, request.Lost, sla, sla.Allowed(request.Due))
}

// addTimelines returns the sum of two pods' or processes' timelines, over the steps that both have.
func addTimelines(first, second *record.Timeline) *record.Timeline {
	if first == nil || second == nil {
		return lo.CoalesceOrEmpty(first, second)
	}
	sum, steps := &record.Timeline{StepS: first.StepS}, min(first.Steps(), second.Steps())
	for i := range steps {
		sum.Sent = append(sum.Sent, first.Sent[i]+second.Sent[i])
		sum.Served = append(sum.Served, first.Served[i]+second.Served[i])
		sum.Failed = append(sum.Failed, first.Failed[i]+second.Failed[i])
		if min(len(first.MeanMS), len(second.MeanMS)) >= steps {
			sum.MeanMS = append(sum.MeanMS, meanOfBoth(first, second, i))
		}
		if min(len(first.MaxMS), len(second.MaxMS)) >= steps {
			sum.MaxMS = append(sum.MaxMS, lo.Ternary(lo.FromPtr(first.MaxMS[i]) >= lo.FromPtr(second.MaxMS[i]), first, second).MaxMS[i])
		}
	}
	return sum
}

// meanOfBoth is nil if neither had a reply in the step, or if one had replies of unknown latency.
func meanOfBoth(first, second *record.Timeline, step int) *float64 {
	var totalMS, replies float64
	for _, t := range []*record.Timeline{first, second} {
		count := float64(t.Served[step] + t.Failed[step])
		if count > 0 && t.MeanMS[step] == nil {
			return nil
		}
		totalMS, replies = totalMS+count*lo.FromPtr(t.MeanMS[step]), replies+count
	}
	if replies == 0 {
		return nil
	}
	return new(math.Round(1000*totalMS/replies) / 1000)
}
