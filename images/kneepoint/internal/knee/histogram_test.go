package knee

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

func TestMergedPodsEqualOnePodThatSawEverything(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 1))
		pods := 1 + random.IntN(6)
		spec := record.TrialSpec{Rate: 100 * pods, DurationS: 10, Pods: pods, SLA: p99}
		var all []time.Duration
		var parts []record.Part
		whole := NewHistogram()
		for index := range pods {
			own, medianMS := NewHistogram(), math.Exp(6*random.Float64())
			for range 100 + random.IntN(3000) {
				latency := time.Duration(medianMS*math.Exp(random.NormFloat64())*1000+1) * time.Microsecond
				own.Record(latency, 1)
				whole.Record(latency, 1)
				all = append(all, latency)
			}
			parts = append(parts, record.Part{
				Index: index, Rate: 100, Start: epoch, End: epoch.Add(10 * time.Second), Replies: own.Count(),
				Counts: record.Counts{Due: own.Count(), Late: own.CountAbove(p99.Latency())}, Histogram: encode(t, own),
			})
		}
		o := Judge(spec, parts)
		if o.Histogram != encode(t, whole) || o.Due != int64(len(all)) || o.Late != whole.CountAbove(p99.Latency()) {
			t.Fatalf("seed %d: the merge differs from the whole", seed)
		}
		slices.Sort(all)
		for percentile, got := range map[int]*float64{500: o.P50MS, 900: o.P90MS, 990: o.P99MS, 999: o.P999MS, 1000: o.MaxMS} {
			exact := all[(len(all)*percentile+999)/1000-1].Seconds() * 1000
			if *got < exact-1e-9 || *got > exact*1.001+1e-9 {
				t.Errorf("seed %d: %d per mille is %g ms, want %g", seed, percentile, *got, exact)
			}
		}
		if (o.Verdict == record.Pass) != (*o.P99MS <= p99.LatencyMS) {
			t.Errorf("seed %d: the verdict and p99 disagree: %s", seed, o.Summary())
		}
		random.Shuffle(pods, func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		if !reflect.DeepEqual(o, Judge(spec, parts)) {
			t.Errorf("seed %d: the order of the parts matters", seed)
		}
	}
}

func TestTheWidestHistogramFitsAConfigMap(t *testing.T) {
	random, latencies := rand.New(rand.NewPCG(1, 1)), NewHistogram()
	for us := 1.0; us < 4e9; us *= 1.0004 {
		latencies.Record(time.Duration(us)*time.Microsecond, random.Int64N(100_000))
	}
	if data, err := json.Marshal(record.Part{Histogram: encode(t, latencies)}); err != nil || len(data) > 150_000 {
		t.Errorf("%d bytes, %v", len(data), err)
	}
}

func TestUnservedIsGrowthAndNotLatency(t *testing.T) {
	sla := spec.SLA{LatencyMS: 2000, Percentile: 99}
	steady, growing := NewHistogram(), NewHistogram()
	steady.Record(800*time.Millisecond, 1000)
	for ms := range 800 {
		growing.Record(time.Duration(ms)*time.Millisecond, 1)
	}
	if got := Unserved(800, 1000, steady, sla); got != 0 {
		t.Errorf("a slow server that keeps up has %d unserved", got)
	}
	if got := Unserved(800, 1000, growing, sla); got < 600 {
		t.Errorf("a growing queue has only %d unserved", got)
	}
}
