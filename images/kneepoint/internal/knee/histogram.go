package knee

import (
	"errors"
	"fmt"
	"math"
	"time"

	hdrhistogram "github.com/HdrHistogram/hdrhistogram-go"

	"kneepoint/images/kneepoint/internal/spec"
)

const (
	// Three digits of microseconds gives the same buckets as wrk2's own histogram.
	significantDigits = 3
	// maxEncodedBytes is more than a histogram with every bucket in use takes. A longer text could unpack to gigabytes.
	maxEncodedBytes = 192 << 10
)

// Histogram holds latencies from a microsecond to an hour, to three significant digits.
type Histogram struct{ hdr *hdrhistogram.Histogram }

// NewHistogram returns an empty histogram.
func NewHistogram() *Histogram {
	return &Histogram{hdrhistogram.New(1, spec.LongestLatency.Microseconds(), significantDigits)}
}

// DecodeHistogram reverses Encode. The empty string is the empty histogram.
func DecodeHistogram(encoded string) (histogram *Histogram, err error) {
	histogram = NewHistogram()
	if encoded == "" {
		return histogram, nil
	}
	if len(encoded) > maxEncodedBytes {
		return nil, fmt.Errorf("the histogram is damaged: it is over %d KiB", maxEncodedBytes>>10)
	}
	defer func() {
		// The library indexes by what it reads, so a damaged record can make it panic.
		if cause := recover(); cause != nil {
			histogram, err = nil, fmt.Errorf("the histogram is damaged: %v", cause)
		}
	}()
	hdr, err := hdrhistogram.Decode([]byte(encoded))
	if err != nil {
		return nil, fmt.Errorf("the histogram is damaged: %w", err)
	}
	if histogram.hdr.Merge(hdr) > 0 {
		return nil, errors.New("the histogram holds latencies of over an hour")
	}
	return histogram, nil
}

// Encode gives HdrHistogram's compressed V2 form in base64, in microseconds.
func (h *Histogram) Encode() (string, error) {
	if h.Count() == 0 {
		return "", nil
	}
	encoded, err := h.hdr.Encode(hdrhistogram.V2CompressedEncodingCookieBase)
	if err != nil {
		return "", fmt.Errorf("encoding the histogram: %w", err)
	}
	return string(encoded), nil
}

// Record adds count requests of one latency.
func (h *Histogram) Record(latency time.Duration, count int64) {
	// The only error is a value out of range, which the clamp rules out.
	_ = h.hdr.RecordValues(min(max(latency, time.Microsecond), spec.LongestLatency).Microseconds(), count)
}

// Merge adds every latency of other.
func (h *Histogram) Merge(other *Histogram) { h.hdr.Merge(other.hdr) }

// Count is the number of latencies held.
func (h *Histogram) Count() int64 { return h.hdr.TotalCount() }

// CountAbove is the number of latencies over limit. The bucket that straddles it counts as over.
func (h *Histogram) CountAbove(limit time.Duration) int64 {
	var count int64
	for _, bar := range h.hdr.Distribution() {
		if bar.To > limit.Microseconds() {
			count += bar.Count
		}
	}
	return count
}

// PercentileMS is the lowest latency that at least this percentage of requests
// stayed within, or nil if the histogram is empty.
func (h *Histogram) PercentileMS(percentile float64) *float64 {
	// The rank comes from the verdict's own rounding, so the two never disagree.
	rank := max(1, h.Count()-spec.SLA{Percentile: percentile}.Allowed(h.Count()))
	for _, bar := range h.hdr.Distribution() {
		if rank -= bar.Count; rank <= 0 {
			return new(float64(bar.To) / 1000)
		}
	}
	return nil
}

func (h *Histogram) meanAndDeviationMS() (mean, deviation *float64) {
	if h.Count() == 0 {
		return nil, nil
	}
	return new(math.Round(h.hdr.Mean()) / 1000), new(math.Round(h.hdr.StdDev()) / 1000)
}

func mergeEncoded(first, second string) (string, error) {
	merged, err := DecodeHistogram(first)
	if err != nil {
		return "", err
	}
	other, err := DecodeHistogram(second)
	if err != nil {
		return "", err
	}
	merged.Merge(other)
	return merged.Encode()
}
